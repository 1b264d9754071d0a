"""Each case's evidence, with the originals of its pictures."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import bindparam, select

from upstander.domain.case import Case, CaseKind, Evidence, EvidenceContent, Purpose, State
from upstander.domain.message import Member, Sender
from upstander.storage.queries.base import Queries
from upstander.storage.tables import cases, evidence, uploads

e = evidence.c
_OF_CASE = select(evidence).where(e.case_id == bindparam("case_id")).order_by(e.at, e.id)


class EvidenceQueries(Queries):
    def add(self, case: Case, item: Evidence, upload_ids: Sequence[str] = ()) -> None:
        evidence_id = self._add(
            evidence,
            community_id=case.community_id,
            case_id=case.id,
            purpose=item.purpose,
            author=item.author.id,
            author_kind=item.author.kind,
            channel=item.channel,
            message=item.message,
            digest=item.digest,
            at=item.at,
            sealed=item.statement and self._cipher.encrypt(item.statement),
        )
        if upload_ids:
            self._change(uploads.update().where(uploads.c.id.in_(upload_ids)).values(evidence_id=evidence_id))

    def remove(self, item: Evidence) -> None:
        self._change(evidence.delete().where(e.id == item.id))

    def of(self, case: Case) -> list[Evidence]:
        """Lists a case's evidence, the oldest first."""
        return [self._evidence(row) for row in self._rows(_OF_CASE, case_id=case.id)]

    def accusing(self, case: Case) -> list[Evidence]:
        return [item for item in self.of(case) if item.purpose is Purpose.ACCUSING]

    def holds(self, case: Case, channel: str, message: str) -> bool:
        return bool(self._count(evidence, e.case_id == case.id, e.channel == channel, e.message == message))

    def last_added(self, case: Case) -> float:
        accusing = select(e.at).where(e.case_id == case.id, e.purpose == Purpose.ACCUSING)
        times = self._scalars(accusing.order_by(e.id.desc()).limit(1))
        return float(times[0]) if times else case.opened_at

    def authors(self, case: Case) -> list[str]:
        """Lists who wrote each accusing item."""
        return self._scalars(select(e.author).where(e.case_id == case.id, e.purpose == Purpose.ACCUSING))

    def originals(self, case: Case) -> list[bytes]:
        query = select(uploads.c.sealed).join(evidence).where(e.case_id == case.id).order_by(uploads.c.at)
        return [self._cipher.decrypt(sealed, bytes) for sealed in self._scalars(query.limit(10))]

    def kept_of(self, community_id: int, author: str) -> int:
        """Counts a member's items, but not in undecided or rejected reports, which would give those away."""
        c = cases.c
        hidden = select(c.id).where(c.id == e.case_id, c.kind == CaseKind.REPORT, c.state != State.UPHELD)
        shown = (e.purpose == Purpose.NOTE) | ~hidden.exists()
        return self._count(
            evidence, e.community_id == community_id, e.author == author, e.sealed.is_not(None), shown
        )

    def _evidence(self, row: Any) -> Evidence:
        statement = row.sealed and self._cipher.decrypt(row.sealed, EvidenceContent)
        return Evidence(
            purpose=Purpose(row.purpose),
            author=Member(row.author, statement.author_name if statement else "", Sender(row.author_kind)),
            at=row.at,
            statement=statement,
            channel=row.channel,
            message=row.message,
            digest=row.digest,
            id=row.id,
        )

"""Cases."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, case, func, literal_column, select

from upstander.domain.case import URGENT as URGENT_CATEGORIES
from upstander.domain.case import Attention, Case, CaseKind, Parties, State
from upstander.storage.queries.base import Queries
from upstander.storage.tables import cases, evidence

c = cases.c
_HERE = c.community_id == bindparam("community")
_BY_ID = select(cases).where(_HERE, c.id == bindparam("id"))
_BY_KEY = select(cases).where(_HERE, c.key == bindparam("key"))
_AMONG = select(cases).where(c.id.in_(bindparam("ids", expanding=True)))
_OPEN_INCIDENTS = (
    select(cases)
    .where(_HERE, c.state == State.OPEN, c.kind == CaseKind.INCIDENT)
    .where(c.target.in_(bindparam("people", expanding=True)))
    .order_by(c.id.desc())
)
_GIVEN = select(func.count()).where(
    _HERE, c.attention == bindparam("attention"), c.opened_at >= bindparam("since")
)
_SAVE = cases.update().where(c.id == bindparam("case_id"))
# An incident speaks for its messages; an appeal is a case of its own.
STANDS_ALONE = c.parent_id.is_(None) | (c.kind == CaseKind.APPEAL)
# Spelt as its partial index is.
DECIDED = c.moderator != literal_column("''")
URGENT = (c.kind == CaseKind.CONCERN) | c.category.in_(URGENT_CATEGORIES)
_WORST_FIRST = (
    case((URGENT, 0), (c.kind.in_([CaseKind.INCIDENT, CaseKind.APPEAL, CaseKind.REPORT]), 1), else_=2),
    c.score.desc(),
    c.id,
)


class Cases(Queries):
    def add(self, new: Case) -> Case:
        return replace(new, id=self._add(cases, **self._row(new)))

    def save(self, changed: Case) -> Case:
        self._change(_SAVE, case_id=changed.id, **self._row(changed))
        return changed

    def resolve(self, decided: Case) -> bool:
        """Save a decision, unless the case has been decided already."""
        return bool(
            self._change(_SAVE.where(c.state == State.OPEN), case_id=decided.id, **self._row(decided))
        )

    def drop_cards(self, community_id: int, mod_channel: str) -> list[int]:
        """Stop keeping the cards in a mod channel up to date. Returns their cases."""
        theirs = cases.update().where(c.community_id == community_id, c.card_channel == mod_channel)
        return sorted(self._scalars(theirs.values(card_channel="", card_message="").returning(c.id)))

    def get(self, community_id: int, case_id: int) -> Case | None:
        if case_id.bit_length() > 63:  # People type these, and no column holds such a number.
            return None
        return next(map(self._case, self._rows(_BY_ID, community=community_id, id=case_id)), None)

    def with_key(self, community_id: int, key: str) -> Case | None:
        return next(map(self._case, self._rows(_BY_KEY, community=community_id, key=key)), None)

    def among(self, ids: Collection[int]) -> list[Case]:
        return self._cases(_AMONG, ids=list(ids)) if ids else []

    def holding(self, community_id: int, author: str, messages: Collection[tuple[str, str]]) -> list[Case]:
        """The cases about any of a member's messages, each given by its channel and its id."""
        e = evidence.c
        theirs = select(e.case_id, e.channel, e.message).where(
            e.community_id == community_id, e.author == author
        )
        return self.among({row[0] for row in self._rows(theirs) if (row[1], row[2]) in messages})

    def children(self, parent: Case) -> list[Case]:
        return self._cases(select(cases).where(c.parent_id == parent.id).order_by(c.id))

    def queue(self, community_id: int, limit: int | None = None, offset: int = 0) -> list[Case]:
        """Open cases, the worst first."""
        page = select(c.id).where(*_queued(community_id)).order_by(*_WORST_FIRST).limit(limit).offset(offset)
        return self._cases(select(cases).where(c.id.in_(page.correlate(None))).order_by(*_WORST_FIRST))

    def queue_length(self, community_id: int) -> int:
        return self._count(cases, *_queued(community_id))

    def open_incidents(self, community_id: int, people: Sequence[str]) -> list[Case]:
        """Those whose target is one of these people, the latest first."""
        return self._cases(_OPEN_INCIDENTS, community=community_id, people=people)

    def of_member(self, community_id: int, member: str, limit: int | None = None) -> list[Case]:
        """The latest first, with the incidents that they joined."""
        e = evidence.c
        wrote = select(e.case_id).where(e.community_id == community_id, e.author == member)
        joined = select(c.id).where(c.id.in_(wrote), c.kind == CaseKind.INCIDENT, c.target != member)
        about = select(c.id).where(c.community_id == community_id, c.member == member)
        query = select(cases).where(c.id.in_(about.union(joined)))
        return self._cases(query.order_by(c.id.desc()).limit(limit))

    def last_decided_by(self, community_id: int, moderator: str) -> Case | None:
        query = select(cases).where(c.community_id == community_id, c.moderator == moderator, STANDS_ALONE)
        return next(iter(self._cases(query.where(DECIDED).order_by(c.decided_at.desc()).limit(1))), None)

    def latest(self, community_id: int, limit: int) -> list[Case]:
        query = select(cases).where(c.community_id == community_id).order_by(c.opened_at.desc())
        return self._cases(query.limit(limit))

    def automatic_removals(self, community_id: int, since: float, limit: int) -> list[State]:
        """What became of the latest of them."""
        query = select(c.state).where(c.community_id == community_id, c.automatic, c.opened_at >= since)
        return [State(state) for state in self._scalars(query.order_by(c.opened_at.desc()).limit(limit))]

    def given(self, community_id: int, attention: Attention, since: float) -> int:
        """How many cases got a card, or a place in the digest."""
        return int(self._rows(_GIVEN, community=community_id, attention=attention, since=since)[0][0])

    def awaiting_digest(self, community_id: int) -> list[Case]:
        query = select(cases).where(*_queued(community_id), c.attention == Attention.DIGEST)
        return self._cases(query.order_by(*_WORST_FIRST).limit(5))

    def lesser(self, community_id: int, up_to: int | None, moderator: str, limit: int) -> list[Case]:
        """The oldest open cases, up to an id, about single messages and names: not urgent, nor one's own."""
        single = c.kind.in_([CaseKind.MESSAGE, CaseKind.NAME])
        own = select(c.id).where(c.community_id == community_id, c.member == moderator).correlate(None)
        query = select(c.id).where(*_queued(community_id), single, ~URGENT, c.id.not_in(own))
        ids = self._scalars(query.where(*([c.id <= up_to] if up_to else [])).order_by(c.id).limit(limit))
        return sorted(self.among(ids), key=lambda one: one.id)

    def _cases(self, query: Select[Any], **parameters: object) -> list[Case]:
        return [self._case(row) for row in self._rows(query, **parameters)]

    def _row(self, case: Case) -> dict[str, object]:
        parties = case.parties
        return {
            "community_id": case.community_id,
            "kind": case.kind,
            "key": case.key,
            "state": case.state,
            "member": parties.member.id,
            "target": parties.target.id if parties.target else "",
            "moderator": parties.moderator.id if parties.moderator else "",
            "channel": parties.channel.parent or parties.channel.id if parties.channel else "",
            "sealed": self._cipher.encrypt(parties),
            "score": case.score,
            "category": case.category,
            "opened_at": case.opened_at,
            "decided_at": case.decided_at,
            "automatic": case.automatic,
            "parent_id": case.parent_id,
            "attention": case.attention,
            "ping": case.ping,
            "card_channel": case.card_channel,
            "card_message": case.card_message,
        }

    def _case(self, row: Any) -> Case:
        return Case(
            community_id=row.community_id,
            kind=CaseKind(row.kind),
            key=row.key,
            parties=self._cipher.decrypt(row.sealed, Parties),
            opened_at=row.opened_at,
            score=row.score,
            category=row.category,
            state=State(row.state),
            decided_at=row.decided_at,
            automatic=row.automatic,
            parent_id=row.parent_id,
            attention=Attention(row.attention),
            ping=row.ping,
            card_channel=row.card_channel,
            card_message=row.card_message,
            id=row.id,
        )


def _queued(community_id: int) -> list[ColumnElement[bool]]:
    return [c.community_id == community_id, c.state == State.OPEN, STANDS_ALONE]

"""Everything that is stored about one member of one community, for answering a privacy request."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Table, select

from upstander.domain.case import Case, Evidence, Statement
from upstander.domain.label import Content
from upstander.domain.message import Source
from upstander.storage.cases import Cases
from upstander.storage.queries import Queries
from upstander.storage.strikes import Strikes
from upstander.storage.tables import evidence, labels, remarks, uploads, verdicts


@dataclass(frozen=True, slots=True)
class Words:
    at: float
    kept_as: str
    text: str


@dataclass(frozen=True, slots=True)
class Holding:
    verdicts: int
    labels: int
    pictures: int
    cases: list[Case]
    strikes: dict[int, float]
    words: list[Words]

    def __bool__(self) -> bool:
        return bool(self.verdicts or self.labels or self.cases or self.words)


class Holdings(Queries):
    def of(self, community_id: int, member: str, now: float) -> Holding:
        def theirs(table: Table) -> ColumnElement[bool]:
            return (table.c.community_id == community_id) & (table.c.author == member)

        def sealed(table: Table) -> Sequence[Any]:
            return self._rows(
                select(table.c.at, table.c.sealed).where(theirs(table), table.c.sealed.is_not(None))
            )

        unseal = self._cipher.unseal
        words = [Words(at, "evidence", _own(unseal(one, Statement))) for at, one in sealed(evidence)]
        words += [Words(at, "remark", _own(unseal(one, Evidence).statement)) for at, one in sealed(remarks)]
        words += [Words(at, "label", unseal(one, Content).text) for at, one in sealed(labels)]
        return Holding(
            verdicts=self._count(verdicts, theirs(verdicts)),
            labels=self._count(labels, theirs(labels)),
            pictures=self._count(
                uploads, uploads.c.evidence_id.in_(select(evidence.c.id).where(theirs(evidence)))
            ),
            cases=Cases(self._connection, self._cipher).of_member(community_id, member),
            strikes=Strikes(self._connection, self._cipher).live(community_id, member, now),
            words=sorted(words, key=lambda one: one.at),
        )


def _own(statement: Statement | None) -> str:
    """What it quotes is someone else's."""
    if statement is None:
        return ""
    texts = [part.text for part in statement.parts if part.source is not Source.QUOTE]
    return "\n".join(texts + [found.text for found in statement.findings if found.source is Source.PICTURE])

"""The throwaway database of a scan, which sorts a history by time and holds the cases found in it."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text, select

from upstander.domain.assessment import Assessment
from upstander.domain.case import Case, CaseKind
from upstander.storage.queries.base import Queries
from upstander.storage.queries.cases import STANDS_ALONE, Cases
from upstander.storage.tables import cases

_AT_ONCE = 500

# No part of the schema, since only a scan's database has it.
_unsorted = Table(
    "unsorted",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("chat", Text),
    Column("at", Double),
    Column("sealed", LargeBinary),
    Index("ix_unsorted", "chat", "at"),
)
u = _unsorted.c


class Scratch(Queries):
    def prepare(self) -> None:
        _unsorted.create(self._connection)

    def put_aside(self, assessments: Sequence[Assessment]) -> None:
        rows = [
            {"chat": one.message.chat.id, "at": one.message.sent_at, "sealed": self._cipher.encrypt(one)}
            for one in assessments
        ]
        if rows:
            self._connection.execute(_unsorted.insert(), rows)

    def in_order(self, newest_first: bool) -> Iterator[list[Assessment]]:
        """Gives what was put aside, in batches: chat by chat, and the earliest first."""
        query = select(u.sealed).order_by(u.chat, u.at, u.id.desc() if newest_first else u.id)
        for batch in self._connection.scalars(query).partitions(_AT_ONCE):
            yield [self._cipher.decrypt(sealed, Assessment) for sealed in batch]

    def names(self, most: int) -> tuple[int, list[Case]]:
        """Gives how many names have made a case, and the worst of them."""
        is_name = cases.c.kind == CaseKind.NAME
        worst = self._scalars(select(cases.c.id).where(is_name).order_by(cases.c.score.desc()).limit(most))
        return self._count(cases, is_name), sorted(self._cases(worst), key=lambda case: -case.score)

    def cases(self) -> Iterator[Case]:
        """Gives every case that is not part of another, the first opened first."""
        query = select(cases.c.id).where(STANDS_ALONE).order_by(cases.c.id)
        for ids in self._connection.scalars(query).partitions(_AT_ONCE):
            yield from sorted(self._cases(ids), key=lambda case: case.id)

    def _cases(self, ids: Sequence[int]) -> list[Case]:
        return Cases(self._connection, self._cipher).among(ids)

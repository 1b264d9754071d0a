"""The throwaway database of a scan: it sorts a history's hostile messages by time, and stays small."""

from collections.abc import Sequence

from sqlalchemy import (
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    func,
    select,
    true,
)

from upstander.domain.assessment import Assessment
from upstander.domain.case import Case, CaseKind
from upstander.domain.incidents import WINDOW
from upstander.storage.queries.base import Queries
from upstander.storage.queries.cases import Cases
from upstander.storage.tables import cases, evidence, remarks

_INCIDENT, _NAME = cases.c.kind == CaseKind.INCIDENT, cases.c.kind == CaseKind.NAME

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

    def take_earliest(self, most: int) -> list[Assessment]:
        """Of those that were put aside, chat by chat."""
        rows = self._rows(select(u.id, u.sealed).order_by(u.chat, u.at, u.id).limit(most))
        self._change(_unsorted.delete().where(u.id.in_([row.id for row in rows])))
        return [self._cipher.decrypt(row.sealed, Assessment) for row in rows]

    def take_names(self, most: int) -> tuple[int, list[Case]]:
        """How many names have made a case, and the worst of them."""
        worst = self._scalars(select(cases.c.id).where(_NAME).order_by(cases.c.score.desc()).limit(most))
        found = sorted(self._cases(worst), key=lambda case: -case.score)
        return self._change(cases.delete().where(_NAME)), found

    def ended_incidents(self, now: float | None) -> list[Case]:
        """Those that no message near this time can join. With no time, all of them."""
        ended = select(cases.c.id).where(_INCIDENT, true() if now is None else ~_lively(now))
        return self._cases(self._scalars(ended))

    def sweep(self, now: float) -> None:
        """Delete all that can play no further part in finding an incident, in every community."""
        self._change(cases.delete().where(_INCIDENT, ~_lively(now)))
        self._change(remarks.delete().where(func.abs(remarks.c.at - now) > WINDOW))

    def _cases(self, ids: Sequence[int]) -> list[Case]:
        return Cases(self._connection, self._cipher).among(ids)


def _lively(now: float) -> ColumnElement[bool]:
    near = func.abs(evidence.c.at - now) <= WINDOW
    return select(evidence.c.id).where(evidence.c.case_id == cases.c.id, near).exists()

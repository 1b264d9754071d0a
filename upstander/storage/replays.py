"""Keeping the throwaway database of a scan small, however long the history that goes through it."""

from sqlalchemy import ColumnElement, func, select, true

from upstander.domain.case import Case, CaseKind
from upstander.domain.patterns import WINDOW
from upstander.storage.cases import Cases
from upstander.storage.queries import Queries
from upstander.storage.tables import cases, evidence, outbox, remarks, verdicts

_INCIDENT = cases.c.kind == CaseKind.INCIDENT


class Replays(Queries):
    def ended_incidents(self, now: float | None) -> list[Case]:
        """Those that no message near this time can join. With no time, all of them."""
        ended = select(cases.c.id).where(_INCIDENT, true() if now is None else ~_lively(now))
        return Cases(self._connection, self._cipher).among(self._scalars(ended))

    def sweep(self, now: float) -> None:
        """Delete all that can play no further part in finding an incident, in every community."""
        self._change(verdicts.delete())
        self._change(outbox.delete())
        self._change(cases.delete().where(~(_INCIDENT & _lively(now))))
        self._change(remarks.delete().where(func.abs(remarks.c.at - now) > WINDOW))


def _lively(now: float) -> ColumnElement[bool]:
    near = func.abs(evidence.c.at - now) <= WINDOW
    return select(evidence.c.id).where(evidence.c.case_id == cases.c.id, near).exists()

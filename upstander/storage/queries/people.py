"""Who was targeted, who keeps offending and what is still open, for the weekly report."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select

from upstander.config.units import WEEK
from upstander.domain.case import Case, CaseKind, State
from upstander.domain.people import Offender, People, Target
from upstander.domain.verdict import SERIOUS_CATEGORIES
from upstander.storage.queries.base import Queries
from upstander.storage.queries.cases import STANDS_ALONE, URGENT, Cases
from upstander.storage.queries.hostile import HostileMessages
from upstander.storage.tables import cases

c = cases.c
MOST_LISTED = 5
_EARLIER_WEEKS, _MOST_CASES = 3, 10_000
_ABOUT_A_MESSAGE = (CaseKind.MESSAGE, CaseKind.REPORT)


class PeopleQueries(Queries):
    def since(self, community_id: int, start: float) -> People:
        """Gives the people of the week that began at `start`, up to this moment."""
        here = c.community_id == community_id
        waiting = here, c.state == State.OPEN, STANDS_ALONE, URGENT | c.category.in_(SERIOUS_CATEGORIES)
        serious_total = self._count(cases, *waiting)
        # The queue begins with these.
        serious = self._cases.queue(community_id, min(serious_total, MOST_LISTED)) if serious_total else []
        return People(
            *self._targets(community_id, start), *self._offenders(here, start), serious, serious_total
        )

    @property
    def _cases(self) -> Cases:
        return Cases(self._connection, self._cipher)

    def _targets(self, community_id: int, start: float) -> tuple[list[Target], int]:
        standing = (
            c.community_id == community_id,
            c.opened_at >= start,
            c.kind.in_((*_ABOUT_A_MESSAGE, CaseKind.INCIDENT)),
            c.state != State.OVERTURNED,
            c.target != "",
        )
        repeatedly = (func.count() > 1) | (func.count().filter(c.kind == CaseKind.INCIDENT) > 0)
        ranked = select(c.target).where(*standing).group_by(c.target).having(repeatedly)
        members = self._scalars(ranked.order_by(func.count().desc(), c.target))
        targets = [
            self._target(self._among(*standing, c.target == member), start)
            for member in members[:MOST_LISTED]
        ]
        return sorted(targets, key=lambda one: (not one.needs_help, -len(one.attacks))), len(members)

    def _target(self, about: Sequence[Case], start: float) -> Target:
        """Counts attacks by the conversations' memory, which has those too mild for a case, or by cases."""
        member = about[0].parties.target
        assert member
        remembered = HostileMessages(self._connection, self._cipher).aimed_at(
            about[0].community_id, member.id, start
        )
        attacks = max(
            [(one.opened_at, one.parties.member.id) for one in about if one.kind in _ABOUT_A_MESSAGE],
            [(one.at, one.author.id) for one in remembered],
            key=len,
        )
        shown = sorted(about, key=lambda one: one.kind is not CaseKind.INCIDENT)
        upheld = [one for one in about if one.state is State.UPHELD and one.parties.moderator]
        return Target(
            member,
            [one.id for one in shown if not one.parent_id] or [one.id for one in shown],
            [at for at, _ in attacks],
            len({author for _, author in attacks}),
            sorted(one.decided_at for one in upheld if one.decided_at),
        )

    def _offenders(self, here: ColumnElement[bool], start: float) -> tuple[list[Offender], int]:
        """Lists those with two offences this week, or with one that is their third in four weeks."""
        offences = (
            here,
            c.opened_at >= start - _EARLIER_WEEKS * WEEK,
            c.kind.in_((*_ABOUT_A_MESSAGE, CaseKind.NAME)),
            (c.state == State.UPHELD) | (c.automatic & (c.state != State.OVERTURNED)),
            c.member != "",
        )
        this_week = func.count().filter(c.opened_at >= start)
        repeatedly = (this_week > 1) | ((this_week > 0) & (func.count() > 2))
        ranked = (
            select(c.member, func.count() - this_week).where(*offences).group_by(c.member).having(repeatedly)
        )
        members, offenders = self._rows(ranked.order_by(this_week.desc(), func.count().desc(), c.member)), []
        for member, earlier in members[:MOST_LISTED]:
            theirs = self._among(*offences, c.member == member, c.opened_at >= start)
            offenders.append(Offender(theirs[0].parties.member, [one.id for one in theirs], earlier))
        return offenders, len(members)

    def _among(self, *conditions: ColumnElement[bool]) -> list[Case]:
        """Reads cases, the latest first."""
        ids = self._scalars(select(c.id).where(*conditions).order_by(c.id.desc()).limit(_MOST_CASES))
        return sorted(self._cases.among(ids), key=lambda one: -one.id)

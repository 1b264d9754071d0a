"""Repairs the stored times after the machine's clock has stepped back."""

from sqlalchemy import case, func, select, text

from upstander.config.units import MINUTE
from upstander.domain.action import ActionKind
from upstander.storage import tables
from upstander.storage.queries.base import Queries
from upstander.storage.queries.jobs import JobKind
from upstander.storage.queries.kv import KeyValues
from upstander.storage.tables import cases, jobs, outbox, strikes, tickets, verdicts

LATEST = "latest time"
# The clocks of a cluster's machines may differ by this much.
TOLERANCE = 2 * MINUTE
# What has happened cannot lie ahead. If it did, it would count against limits, and outlive its retention.
_PAST = (
    *(table.c.at for table in tables.metadata.sorted_tables if "at" in table.c),
    *(cases.c.opened_at, cases.c.decided_at, tables.communities.c.left_at, tables.models.c.created_at),
)
# These are due when something ends, and not as soon as they can be.
_TIMED = (ActionKind.UNSLOW, ActionKind.RESTORE)


class Clock(Queries):
    def follow(self, now: float) -> float:
        """Notes the time. Returns how far it has gone back, and brings back whatever lay ahead."""
        values = KeyValues(self._connection, self._cipher)
        latest = max(float(values.get(LATEST) or 0), self._scalars(select(func.max(verdicts.c.at)))[0] or 0)
        values.set(LATEST, str(now))
        if (step := latest - now) < TOLERANCE:
            return 0
        self._bring_back_deadlines(now, step)
        self._bring_back_actions(now)
        # Its turns hold times of their own, and the next few messages make up for it.
        self._change(tables.conversations.delete())
        for column in _PAST:
            self._change(column.table.update().where(column > now).values({column: now}))
        return step

    def _bring_back_deadlines(self, now: float, step: float) -> None:
        for deadline in (tickets.c.expires_at, jobs.c.claimed_until):
            self._change(deadline.table.update().where(deadline > now).values({deadline: deadline - step}))
        self._change(
            jobs.update().where(jobs.c.kind != JobKind.WEEKLY, jobs.c.due_at > now).values(due_at=now)
        )
        given = func.coalesce(cases.c.decided_at, cases.c.opened_at)
        ahead = select(given - now).where(cases.c.id == strikes.c.case_id).scalar_subquery()
        self._change(strikes.update().where(ahead > 0).values(expires_at=strikes.c.expires_at - ahead))

    def _bring_back_actions(self, now: float) -> None:
        o, pending = outbox.c, outbox.update().where(text(tables.PENDING))
        ahead = o.created_at - now
        # An action that has been tried keeps its end, since the platform may know it by that.
        until = case(((o.attempts == 0) & (o.until > now), o.until - ahead), else_=o.until)
        self._change(pending.where(ahead > 0).values(created_at=now, due_at=o.due_at - ahead, until=until))
        self._change(pending.where(o.due_at > now + MINUTE, o.kind.not_in(_TIMED)).values(due_at=now))
        # The next digest and the next notice are spaced from the last.
        self._change(outbox.update().where(o.kind == ActionKind.DIGEST, o.until > now).values(until=now))
        self._change(outbox.update().where(o.kind == ActionKind.NOTICE, ahead > 0).values(created_at=now))

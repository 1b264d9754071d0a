"""Each channel's counts by day, and the weekly report's figures, which never come from the verdicts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, Executable, Row, bindparam, case, func, select

from upstander.domain.case import CaseKind, State
from upstander.domain.community import Community
from upstander.domain.message import Channel
from upstander.domain.week import DAYS, Activity, Backlog, Decisions, Fortnight, Mood, Week
from upstander.storage.queries.base import Queries, Upsert
from upstander.storage.queries.cases import DECIDED, STANDS_ALONE, URGENT
from upstander.storage.tables import COUNTERS, cases, totals

t = totals.c


class Totals(Queries):
    def add(self, counts: Mapping[tuple[int, date, Channel], Counter[str]]) -> None:
        """Adds to the daily totals. The counts are by community, day and channel."""
        rows = [
            {
                "community_id": community_id,
                "day": day.toordinal(),
                "channel": channel.parent or channel.id,
                # A thread's name is not its parent's, and is a member's own words.
                "channel_name": "" if channel.parent else channel.name,
                **{name: counted[name] for name in COUNTERS},
            }
            for (community_id, day, channel), counted in counts.items()
        ]
        if rows:
            self._connection.execute(self._prepared(totals, _adding_up), rows)

    def since(self, community_id: int, day: date) -> Counter[str]:
        """Sums each counter over all channels, from a day on."""
        sums = select(*(func.coalesce(func.sum(t[name]), 0) for name in COUNTERS))
        (row,) = self._rows(sums.where(t.community_id == community_id, t.day >= day.toordinal()))
        return Counter(dict(zip(COUNTERS, row, strict=True)))


def _adding_up(insert: Upsert) -> Executable:
    new = insert.excluded
    sums = {name: t[name] + new[name] for name in COUNTERS}
    name = case((new.channel_name == "", t.channel_name), else_=new.channel_name)
    return insert.on_conflict_do_update(
        index_elements=[t.community_id, t.day, t.channel], set_={**sums, "channel_name": name}
    )


c, t = cases.c, totals.c
_MODERATORS_OWN = (CaseKind.SANCTION, CaseKind.NOTE)
_RAISED_BY_THE_BOT = (CaseKind.MESSAGE, CaseKind.NAME, CaseKind.INCIDENT)
_OPENED_BY_KIND = (
    select(c.kind, func.count())
    .where(c.community_id == bindparam("community"), c.kind.not_in(_MODERATORS_OWN))
    .where(c.opened_at >= bindparam("start"), c.opened_at < bindparam("end"))
    .group_by(c.kind)
)


class Weeks(Queries):
    def latest(self, community: Community, now: float, *, so_far: bool, brief: bool = False) -> Week:
        """Sums up the seven days to yesterday in the community's time zone or, if `so_far`, to this moment.

        A `brief` week is quick however large: it has no cases by channel or category, nor earlier decisions.
        """
        zone = ZoneInfo(community.policy.timezone)
        last_day = datetime.fromtimestamp(now, zone).date() - timedelta(0 if so_far else 1)
        first_day = last_day - timedelta(2 * DAYS - 1)
        midnights = [
            datetime.combine(first_day + timedelta(day), time(), zone).timestamp()
            for day in range(2 * DAYS + 1)
        ]
        opened = (self._opened_in_all if brief else self._opened)(community.id, midnights)
        channels = self._channels(community, first_day, opened)
        days = [Activity.of_all(channel.days[day] for channel in channels) for day in range(2 * DAYS)]
        began = self._connection.scalar(select(func.min(t.day)).where(t.community_id == community.id))
        return Week(
            last_day=last_day,
            so_far=so_far,
            counted_since=date.fromordinal(began) if began else None,
            whole=Fortnight(str(community.chat), days),
            channels=sorted(channels, key=lambda one: (-one.now.cases, -one.now.messages, one.name)),
            decisions=self._decisions(community.id, midnights[DAYS], midnights[-1]),
            decisions_before=Decisions()
            if brief
            else self._decisions(community.id, midnights[0], midnights[DAYS]),
            backlog=self._backlog(community.id, now),
            start=midnights[DAYS],
        )

    def _channels(self, community: Community, first_day: date, opened: Sequence[Any]) -> list[Fortnight]:
        days: defaultdict[str, list[Activity]] = defaultdict(lambda: [Activity() for _ in range(2 * DAYS)])
        names = {"": "no channel"} | {key: own.name for key, own in community.policy.channels.items()}
        first = first_day.toordinal()
        within = select(totals).where(
            t.community_id == community.id, t.day.between(first, first + 2 * DAYS - 1)
        )
        for row in self._rows(within.order_by(t.day)):
            mood = Mood(row.negative, row.neutral, row.positive)
            days[row.channel][row.day - first] = Activity(row.messages, row.hurried, row.unread, mood)
            if row.channel_name:
                names[row.channel] = row.channel_name
        for channel, day, kind, category, number in opened:
            activity = days[channel][day]
            match kind:
                case CaseKind.INCIDENT:
                    activity.patterns[category] += number
                case CaseKind.CONCERN:
                    activity.concerns += number
                case CaseKind.APPEAL:
                    activity.appeals += number
                case _:
                    activity.categories[category] += number
        return [Fortnight(names.get(key) or f"channel {key}", own) for key, own in days.items()]

    def _opened(self, community_id: int, midnights: Sequence[float]) -> Sequence[Row[Any]]:
        """Days are told by their midnights, since not every day has 24 hours."""
        day = case(*((c.opened_at < end, index) for index, end in enumerate(midnights[1:]))).label("day")
        opened = (
            select(c.channel, day, c.kind, c.category)
            .where(c.community_id == community_id, c.kind.not_in(_MODERATORS_OWN))
            .where(c.opened_at >= midnights[0], c.opened_at < midnights[-1])
            .subquery()
        )
        return self._rows(select(opened, func.count()).group_by(*opened.c))

    def _opened_in_all(self, community_id: int, midnights: Sequence[float]) -> Sequence[Any]:
        return [
            ("", day, kind, "", number)
            for day, (start, end) in enumerate(pairwise(midnights))
            for kind, number in self._rows(_OPENED_BY_KIND, community=community_id, start=start, end=end)
        ]

    def _decisions(self, community_id: int, start: float, end: float) -> Decisions:
        decided = [
            c.community_id == community_id,
            c.state != State.OPEN,
            c.kind.not_in(_MODERATORS_OWN),
            DECIDED,
            c.decided_at >= start,
            c.decided_at < end,
            STANDS_ALONE,
        ]
        raised, upheld, overturned = (
            c.kind.in_(_RAISED_BY_THE_BOT),
            c.state == State.UPHELD,
            c.state == State.OVERTURNED,
        )
        which = (
            raised & upheld,
            raised & overturned,
            c.automatic & overturned,
            (c.kind == CaseKind.REPORT) & upheld,
        )
        counts = select(func.count(), *(func.count().filter(condition) for condition in which))
        ((made, *of_which),) = self._rows(counts.where(*decided))
        return Decisions(made, self._median_wait(decided), *of_which)

    def _median_wait(self, decided: Sequence[ColumnElement[bool]]) -> float | None:
        """Finds the typical wait for a decision, without flagged messages, for which nobody waited."""
        waited = [*decided, c.decided_at > c.opened_at]
        wait = c.decided_at - c.opened_at
        middle = max(self._count(cases, *waited) - 1, 0) // 2
        return next(
            iter(self._scalars(select(wait).where(*waited).order_by(wait).offset(middle).limit(1))), None
        )

    def _backlog(self, community_id: int, now: float) -> Backlog:
        figures = select(func.count(), func.count().filter(URGENT), func.min(c.opened_at))
        ((waiting, urgent, oldest),) = self._rows(
            figures.where(c.community_id == community_id, c.state == State.OPEN, STANDS_ALONE)
        )
        return Backlog(waiting, urgent, now - oldest) if waiting else Backlog()

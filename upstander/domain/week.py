"""A community's week in numbers, beside the week before. It holds nothing about any one member."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Self

from upstander.domain.mood import Fall, Mood, sharp_fall

DAYS = 7


@dataclass(slots=True)
class Activity:
    """What happened in some channels on some days."""

    messages: int = 0
    hurried: int = 0
    unread: int = 0
    mood: Mood = field(default_factory=Mood)
    categories: Counter[str] = field(default_factory=Counter)
    """Cases about a message or a name, whether the bot or a member raised them."""
    patterns: Counter[str] = field(default_factory=Counter)
    """Incidents."""
    concerns: int = 0
    appeals: int = 0

    @classmethod
    def of_all(cls, parts: Iterable["Activity"]) -> Self:
        whole = cls()
        for part in parts:
            whole.messages += part.messages
            whole.hurried += part.hurried
            whole.unread += part.unread
            whole.mood = Mood.of_all((whole.mood, part.mood))
            if part.categories or part.patterns:
                whole.categories.update(part.categories)
                whole.patterns.update(part.patterns)
            whole.concerns += part.concerns
            whole.appeals += part.appeals
        return whole

    @property
    def cases(self) -> int:
        return self.categories.total()

    @property
    def incidents(self) -> int:
        return self.patterns.total()


class Fortnight:
    """Fourteen days of one channel or of all: last week, then this week."""

    def __init__(self, name: str, days: Sequence[Activity]) -> None:
        self.name, self.days = name, days
        self.before, self.now = Activity.of_all(days[:DAYS]), Activity.of_all(days[DAYS:])
        self.fall: Fall | None = sharp_fall([day.mood for day in days], DAYS)


@dataclass(frozen=True, slots=True)
class Decisions:
    """What moderators decided in one week. An incident counts once."""

    made: int = 0
    median_wait: float | None = None
    upheld: int = 0
    overturned: int = 0
    """With `upheld`, the cases that the bot raised."""
    removals_overturned: int = 0
    missed: int = 0
    """Abusive messages that a member or a moderator had to report."""

    @property
    def judged(self) -> int:
        return self.upheld + self.overturned


@dataclass(frozen=True, slots=True)
class Backlog:
    """What is open at this moment, however old."""

    open: int = 0
    urgent: int = 0
    longest_wait: float = 0.0


@dataclass(frozen=True, slots=True)
class Week:
    last_day: date
    so_far: bool
    """The last day is today, and is not over."""
    counted_since: date | None
    whole: Fortnight
    channels: Sequence[Fortnight]
    """The most troubled first."""
    decisions: Decisions
    decisions_before: Decisions
    backlog: Backlog

    def day(self, index: int) -> date:
        """The date of one of a fortnight's days."""
        return self.last_day - timedelta(2 * DAYS - 1 - index)

    @property
    def dates(self) -> list[date]:
        return [self.day(index) for index in range(DAYS, 2 * DAYS)]

    @property
    def comparable(self) -> bool:
        """The bot was already there in the week before."""
        return self.counted_since is not None and self.counted_since < self.day(DAYS)

    @property
    def falls(self) -> list[tuple[str, Fall]]:
        """Each channel whose mood fell sharply, the steepest first."""
        found = [(channel.name, channel.fall) for channel in self.channels if channel.fall]
        return sorted(found, key=lambda named: -named[1].points)

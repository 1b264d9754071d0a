"""A community's week in numbers, beside the week before. It holds nothing about any one member."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Self

# Fewer sampled messages than this say nothing about a mood.
FEWEST_TO_SHOW = 10
FEWEST_TO_WARN = 30
SHARP_FALL = 25
# Every day of every channel is a chance of a false warning, so a fall must be far beyond chance.
STANDARD_ERRORS = 3.5


@dataclass(frozen=True, slots=True)
class Mood:
    negative: int = 0
    neutral: int = 0
    positive: int = 0

    @classmethod
    def of_all(cls, moods: Iterable[Mood]) -> Self:
        return cls(*map(sum, zip(*((m.negative, m.neutral, m.positive) for m in moods), strict=True)))

    @property
    def sampled(self) -> int:
        return self.negative + self.neutral + self.positive

    @property
    def known(self) -> bool:
        return self.sampled >= FEWEST_TO_SHOW

    @property
    def balance(self) -> float:
        """From -100, when every message is negative, to 100, when every one is positive."""
        return 100 * (self.positive - self.negative) / max(self.sampled, 1)

    def __str__(self) -> str:
        return f"{points:+d}".replace("-", "−") if (points := round(self.balance)) else "0"


@dataclass(frozen=True, slots=True)
class Fall:
    day: int
    """The first of the worse days, as an index into the days given."""
    before: Mood
    since: Mood

    @property
    def points(self) -> float:
        return self.before.balance - self.since.balance

    @property
    def certainty(self) -> float:
        """The fall in standard errors, if both samples had come from one mood."""
        both = Mood.of_all((self.before, self.since))
        variance = 100**2 * (both.positive + both.negative) / both.sampled - both.balance**2
        return self.points / math.sqrt(variance * (1 / self.before.sampled + 1 / self.since.sampled))


def sharp_fall(days: Sequence[Mood], first: int) -> Fall | None:
    """Finds the clearest fall that began on day `first` or later and has lasted, on average, to the end."""
    splits = (Fall(day, Mood.of_all(days[:day]), Mood.of_all(days[day:])) for day in range(first, len(days)))
    sharp = [
        fall
        for fall in splits
        if days[fall.day].sampled
        and min(fall.before.sampled, fall.since.sampled) >= FEWEST_TO_WARN
        and fall.points >= SHARP_FALL
        and fall.certainty >= STANDARD_ERRORS
    ]
    return max(sharp, key=lambda fall: fall.certainty, default=None)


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
    def of_all(cls, parts: Iterable[Activity]) -> Self:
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
    start: float
    """The midnight at which its seven days began."""

    def day(self, index: int) -> date:
        """Gives the date of one of a fortnight's days."""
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

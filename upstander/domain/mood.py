"""A channel's mood, from counts of sampled messages, and when it has fallen sharply."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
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
    def of_all(cls, moods: Iterable["Mood"]) -> Self:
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
    """The clearest fall that began on day `first` or later and has lasted, on average, to the last day."""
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

"""Finds flagged messages that belong in one case: a raid of the same words, or one member's run."""

import re
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from upstander.config.units import MINUTE
from upstander.domain.case import Pattern

WITHIN = 10 * MINUTE
RAID_MEMBERS = RUN_MESSAGES = 3
# The share of their words that two messages of a raid have in common.
ALIKE = 0.6
_KEPT, _WORDS_KEPT = 40, 24
_WORD = re.compile(r"(?<![@\w])[^\W\d_]+")


class Flagged(NamedTuple):
    """A message with an open case, with hashes in place of its words."""

    case: int
    author: str
    at: float
    words: frozenset[int]
    serious: bool = False
    target: str = ""
    parent: int = 0
    """The raid or run that it is part of."""


def hashed_words(text: str) -> frozenset[int]:
    """Hashes a text's words, without the numbers and handles that raiders add to vary it."""
    words = _WORD.findall(text[:1000].casefold())[:_WORDS_KEPT] or [text]
    return frozenset(zlib.crc32(word.encode()) for word in words)


@dataclass(slots=True)
class RecentFlags:
    """A community's latest flagged messages."""

    flagged: list[Flagged] = field(default_factory=list)

    def add(self, new: Flagged) -> None:
        recent = [one for one in self.flagged if abs(new.at - one.at) < WITHIN and one.case != new.case]
        self.flagged = [*recent, new][-_KEPT:]

    def flood(self) -> tuple[Pattern, list[Flagged]] | None:
        """Gives the raid or run that the latest message is part of."""
        new = self.flagged[-1]
        alike = [
            one for one in self.flagged if len(one.words & new.words) >= ALIKE * len(one.words | new.words)
        ]
        # A member's run becomes a raid as soon as another takes up its words.
        if len({one.author for one in alike}) >= (2 if any(one.parent for one in alike) else RAID_MEMBERS):
            return Pattern.RAID, alike
        theirs = [one for one in self.flagged if one.author == new.author]
        # More at the same target makes an incident, and not a run. A serious harm may not fit in that.
        if len({one.case if one.serious else one.target or one.case for one in theirs}) < RUN_MESSAGES:
            return None
        return Pattern.SERIOUS_RUN if any(one.serious for one in theirs) else Pattern.RUN, theirs

    def gather(self, members: Sequence[Flagged], parent: int) -> None:
        self.flagged = [one._replace(parent=parent) if one in members else one for one in self.flagged]

    def drop(self, cases: Collection[int]) -> None:
        """Forgets messages that have been decided, alone or with their parent."""
        self.flagged = [one for one in self.flagged if one.case not in cases and one.parent not in cases]

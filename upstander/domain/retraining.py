"""What came of refitting a community's model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from upstander.config.settings import Settings
from upstander.domain.community import Community

# The platform of a community that exists only on the command line.
LOCAL = "local"
# With fewer labels than these, a gain cannot be told from luck.
FEWEST_LABELS, FEWEST_OF_EACH = 40, 5


class Level(StrEnum):
    """What a community's model may learn from, beside moderators' own examples."""

    SCORES = "scores"
    CONTENT = "content"


def level_of(community: Community, settings: Settings) -> Level:
    return Level.CONTENT if community.chat.platform in settings.train_on_content else Level.SCORES


@dataclass(frozen=True, slots=True)
class Confusion:
    """A model's decisions against moderators' labels."""

    caught: int
    missed: int
    false_alarms: int
    passed: int

    @property
    def errors(self) -> int:
        return self.missed + self.false_alarms

    @property
    def total(self) -> int:
        return self.caught + self.passed + self.errors


@dataclass(frozen=True, slots=True)
class Metrics:
    reason: str
    """Why the new model went live or did not, and what to do next, in plain words. It quotes no member."""
    abusive: int = 0
    harmless: int = 0
    """The labels that could be learnt from."""
    old: Confusion | None = None
    new: Confusion | None = None
    """Both on the same labels, which neither was fitted on. None if there were too few to measure."""
    learnt: tuple[str, ...] = ()
    """What the new model learnt, in sentences that quote no member."""


@dataclass(frozen=True, slots=True)
class Retraining:
    at: float
    base_version: str
    level: Level
    last_label_id: int
    """It was fitted on the labels up to this one."""
    figures: Metrics
    words: Mapping[str, float] = field(default_factory=dict)
    """What it learnt, in log-odds: above zero towards abuse. Only words that three or more people used."""
    number: int | None = None
    """Its version, counted from 1 in each community. None if it did not go live."""
    kept: bool = False
    """Its weights are still stored: it has been neither withdrawn nor outlived by many newer ones."""
    id: int = 0

    @property
    def promoted(self) -> bool:
        return self.number is not None

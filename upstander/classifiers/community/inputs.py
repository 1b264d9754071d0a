"""What a community's model is given about a text or an image, and the samples that it learns from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.images.verdict import TextClassifier
from upstander.classifiers.odds import logit
from upstander.config.thresholds import DEFAULT_THRESHOLDS
from upstander.domain.label import Origin

Array = NDArray[Any]
Embed = Callable[[Sequence[str]], Array]

# The log-odds of the default review threshold. Every part puts there what moderators uphold half the time.
LINE = float(logit(np.array(DEFAULT_THRESHOLDS.review)))


class BaseModel(TextClassifier, Protocol):
    def embed(self, texts: Sequence[str], /) -> Array: ...


@dataclass(frozen=True, slots=True)
class Reading:
    """A text and what the base model made of it."""

    plain: str
    """Normalised. Empty where only the scores were kept."""
    score: float
    scorers: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Sight:
    """A picture apart from its words."""

    score: float
    """What the base model gives it for its pixels alone."""
    features: bytes
    """Empty where only the scores were kept."""


def base_odds(readings: Sequence[Reading] | Sequence[Sight]) -> Array:
    return logit(np.array([reading.score for reading in readings]))


@dataclass(frozen=True, slots=True)
class Lesson:
    reading: Reading
    """Of a picture, only its words' score."""
    abusive: bool
    origin: Origin | None
    """None for a stand-in, which no moderator labelled."""
    sight: Sight | None = None
    label_id: int = 0
    voice: str = ""
    """Who wrote it."""
    weight: float = 1.0
    family: int = 0
    """Shared by near-duplicates, which are always fitted on or held out together."""


def truths(lessons: Sequence[Lesson]) -> Array:
    return np.array([lesson.abusive for lesson in lessons], bool)


def weights(lessons: Sequence[Lesson]) -> Array:
    return np.array([lesson.weight for lesson in lessons], float)


def readings(lessons: Sequence[Lesson]) -> list[Reading]:
    return [lesson.reading for lesson in lessons]


def tally(lessons: Sequence[Lesson]) -> Mapping[bool, int]:
    """How many moderators' labels say abusive, and how many harmless."""
    said = [lesson.abusive for lesson in lessons if lesson.origin]
    return {True: sum(said), False: len(said) - sum(said)}

"""A label, in the form in which it is learnt from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from upstander.classifiers.community.reading import Array, Reading, Sight
from upstander.domain.label import Origin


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

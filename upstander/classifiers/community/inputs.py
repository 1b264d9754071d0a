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

type Array = NDArray[Any]
type Embed = Callable[[Sequence[str]], Array]

# The log-odds of the default review threshold. Every part puts there what moderators uphold half the time.
LINE = float(logit(np.array(DEFAULT_THRESHOLDS.review)))


class EmbeddingClassifier(TextClassifier, Protocol):
    def embed(self, texts: Sequence[str], /) -> Array: ...


@dataclass(frozen=True, slots=True)
class TextInput:
    """A text and what the base model made of it."""

    plain: str
    """Normalised. Empty where only the scores were kept."""
    score: float
    scorers: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class ImageInput:
    """A picture apart from its words."""

    score: float
    """What the base model gives it for its pixels alone."""
    features: bytes
    """Empty where only the scores were kept."""


def base_odds(text_inputs: Sequence[TextInput] | Sequence[ImageInput]) -> Array:
    return logit(np.array([text_input.score for text_input in text_inputs]))


@dataclass(frozen=True, slots=True)
class Sample:
    text_input: TextInput
    """Of a picture, only its words' score."""
    abusive: bool
    origin: Origin | None
    """None for a pseudo-negative, which no moderator labelled."""
    image_input: ImageInput | None = None
    label_id: int = 0
    author: str = ""
    """Who wrote it."""
    weight: float = 1.0
    duplicate_group: int = 0
    """Shared by near-duplicates, which are always fitted on or held out together."""


def truths(samples: Sequence[Sample]) -> Array:
    return np.array([sample.abusive for sample in samples], bool)


def weights(samples: Sequence[Sample]) -> Array:
    return np.array([sample.weight for sample in samples], float)


def text_inputs(samples: Sequence[Sample]) -> list[TextInput]:
    return [sample.text_input for sample in samples]


def label_counts(samples: Sequence[Sample]) -> Mapping[bool, int]:
    """How many moderators' labels say abusive, and how many harmless."""
    said = [sample.abusive for sample in samples if sample.origin]
    return {True: sum(said), False: len(said) - sum(said)}

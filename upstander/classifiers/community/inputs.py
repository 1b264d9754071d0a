"""What a community's model is given about a text or an image, and the samples that it learns from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.images.verdict import TextClassifier
from upstander.classifiers.odds import logit
from upstander.config.thresholds import DEFAULT_THRESHOLDS
from upstander.domain.label import Origin, signals_of
from upstander.domain.verdict import Verdict

type Array = NDArray[Any]
type Embed = Callable[[Sequence[str]], Array]

# The log-odds of the default review threshold. Every part puts there what moderators uphold half the time.
LINE = float(logit(np.array(DEFAULT_THRESHOLDS.review)))
# Under this base score the encoder's vector seldom changes a decision, so it is not worked out.
ENCODED_FROM = 0.1


class EmbeddingClassifier(TextClassifier, Protocol):
    def embed(self, texts: Sequence[str], /) -> Array: ...


@dataclass(frozen=True, slots=True)
class TextInput:
    """A text and what the base model made of it."""

    plain: str
    """Normalised. Empty where only the scores were kept."""
    score: float
    signals: Mapping[str, float] | None = None
    """The categories, signals and reading, in steps. None for a label from before they were kept."""
    encoded: bool = False
    """The encoder has read it, so its vector is cheap to have."""

    @classmethod
    def of(cls, plain: str, verdict: Verdict) -> Self:
        encoded = len(verdict.scorers) > 1 and verdict.score >= ENCODED_FROM
        return cls(plain, verdict.score, signals_of(verdict), encoded)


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
    """None for what no moderator labelled, and is taken to be harmless."""
    image_input: ImageInput | None = None
    label_id: int = 0
    author: str = ""
    """Who wrote it."""
    weight: float = 1.0
    duplicate_group: int = 0
    """Shared by near-duplicates, which are always fitted on or held out together."""
    kind: str = ""
    """As `Content.kind`."""

    @property
    def is_traffic(self) -> bool:
        """It stands for messages that the bot let pass, and has no words."""
        return not self.origin and not self.text_input.plain


def truths(samples: Sequence[Sample]) -> Array:
    return np.array([sample.abusive for sample in samples], bool)


def weights(samples: Sequence[Sample]) -> Array:
    return np.array([sample.weight for sample in samples], float)


def text_inputs(samples: Sequence[Sample]) -> list[TextInput]:
    return [sample.text_input for sample in samples]


def label_counts(samples: Sequence[Sample]) -> Mapping[bool, int]:
    """Counts how many moderators' labels say abusive, and how many harmless."""
    said = [sample.abusive for sample in samples if sample.origin]
    return {True: sum(said), False: len(said) - sum(said)}

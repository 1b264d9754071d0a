"""What a community's model is given about a text or a picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.images.verdict import TextClassifier
from upstander.classifiers.odds import logit
from upstander.config.thresholds import DEFAULT_THRESHOLDS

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

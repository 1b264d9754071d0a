"""What labelled pictures can teach: that those like them are abusive, or harmless."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from upstander.classifiers.community.inputs import LINE, Array, Lesson, Sight, base_odds, truths, weights
from upstander.classifiers.community.regression import regress
from upstander.classifiers.images.network import decode_features

# Likeness to a labelled picture falls by a factor of e for each such step in cosine.
_LIKENESS_STEP = 0.2
_FREEDOM = 3.0
_MOST_PICTURES = 1000
# However sure the network was that a picture is harmless, a few labels can outweigh it.
_FLOOR = -3.0


@dataclass(frozen=True, eq=False)
class Pixels:
    pictures: Array = field(default_factory=lambda: np.zeros((0, 0), np.float16))
    """The features of labelled pictures."""
    pulls: Array = field(default_factory=lambda: np.zeros(0))
    """A weight on the likeness to each."""
    leniency: float = 0.0
    """Taken off every picture. Never added: labels say nothing of the pictures that nobody looked at."""

    def log_odds(self, sights: Sequence[Sight]) -> Array:
        shift = _likeness(sights, self.pictures) @ self.pulls - self.leniency
        odds: Array = np.maximum(base_odds(sights), _FLOOR) + shift
        return odds

    @classmethod
    def fit(cls, lessons: Sequence[Lesson]) -> Self:
        """Kernel logistic regression, on lessons that are all pictures."""
        sights = [lesson.sight for lesson in lessons if lesson.sight]
        kept = [sight for sight in sights if sight.features][-_MOST_PICTURES:]
        kept = [sight for sight in kept if len(sight.features) == len(kept[-1].features)]
        vectors = [decode_features(sight.features) for sight in kept]
        pictures = np.array(vectors, np.float16).reshape(len(kept), -1 if kept else 0)
        sizes, axes = np.linalg.eigh(_likeness(kept, pictures))
        whitening = axes * _FREEDOM / np.sqrt(np.maximum(sizes, 0.01))
        inputs = _likeness(sights, pictures) @ whitening
        start = np.maximum(base_odds(sights), _FLOOR) - LINE
        known = truths(lessons), weights(lessons), start
        found = regress(np.column_stack([inputs, np.ones(len(sights))]), *known)
        if found[-1] > 0:
            found = np.append(regress(inputs, *known) if kept else [], 0.0)
        return cls(pictures, whitening @ found[:-1], float(-found[-1]))


def _likeness(sights: Sequence[Sight], pictures: Array) -> Array:
    """Near nothing for a picture unlike any labelled one, or whose features come from another network."""
    alike = np.zeros((len(sights), len(pictures)), np.float32)
    known = pictures.astype(np.float32)
    for row, sight in enumerate(sights):
        vector = decode_features(sight.features)
        if len(known) and len(vector) == known.shape[1]:
            alike[row] = np.exp((known @ vector - 1) / _LIKENESS_STEP)
    return alike

"""What labelled pictures can teach: that those like them are abusive, or harmless."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from upstander.classifiers.community.inputs import LINE, Array, ImageInput, Sample, base_odds, truths, weights
from upstander.classifiers.images.network import decode_features
from upstander.classifiers.regression import regress

# Likeness to a labelled picture falls by a factor of e for each such step in cosine.
_LIKENESS_STEP = 0.2
_FREEDOM = 3.0
_MOST_PICTURES = 1000
# However sure the network was that a picture is harmless, a few labels can outweigh it.
_FLOOR = -3.0


@dataclass(frozen=True, eq=False)
class ImageHead:
    pictures: Array = field(default_factory=lambda: np.zeros((0, 0), np.float16))
    """The features of labelled pictures."""
    pulls: Array = field(default_factory=lambda: np.zeros(0))
    """A weight on the likeness to each."""
    leniency: float = 0.0
    """Taken off every picture. Never added: labels say nothing of the pictures that nobody looked at."""

    def log_odds(self, image_inputs: Sequence[ImageInput]) -> Array:
        shift = _likeness(image_inputs, self.pictures) @ self.pulls - self.leniency
        odds: Array = np.maximum(base_odds(image_inputs), _FLOOR) + shift
        return odds

    @classmethod
    def fit(cls, samples: Sequence[Sample]) -> Self:
        """Fits a kernel logistic regression on samples that are all pictures."""
        image_inputs = [sample.image_input for sample in samples if sample.image_input]
        kept = [image_input for image_input in image_inputs if image_input.features][-_MOST_PICTURES:]
        kept = [image_input for image_input in kept if len(image_input.features) == len(kept[-1].features)]
        vectors = [decode_features(image_input.features) for image_input in kept]
        pictures = np.array(vectors, np.float16).reshape(len(kept), -1 if kept else 0)
        sizes, axes = np.linalg.eigh(_likeness(kept, pictures))
        whitening = axes * _FREEDOM / np.sqrt(np.maximum(sizes, 0.01))
        inputs = _likeness(image_inputs, pictures) @ whitening
        start = np.maximum(base_odds(image_inputs), _FLOOR) - LINE
        known = truths(samples), weights(samples), start
        found = regress(np.column_stack([inputs, np.ones(len(image_inputs))]), *known)
        if found[-1] > 0:
            found = np.append(regress(inputs, *known) if kept else [], 0.0)
        return cls(pictures, whitening @ found[:-1], float(-found[-1]))


def _likeness(image_inputs: Sequence[ImageInput], pictures: Array) -> Array:
    """Measures each picture's likeness to the labelled ones. Features from another network give none."""
    alike = np.zeros((len(image_inputs), len(pictures)), np.float32)
    known = pictures.astype(np.float32)
    for row, image_input in enumerate(image_inputs):
        vector = decode_features(image_input.features)
        if len(known) and len(vector) == known.shape[1]:
            alike[row] = np.exp((known @ vector - 1) / _LIKENESS_STEP)
    return alike

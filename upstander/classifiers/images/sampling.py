"""The few frames of an animation that differ most from each other."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from upstander.classifiers.images.limits import SAMPLED_FRAMES

FRAME_PIXELS = 1_000_000
_GLANCE = 192
_CELLS = 24
# In grey levels: more than dithering and compression change, less than one changed word does.
_VISIBLE_CHANGE = 32


@dataclass(frozen=True, slots=True, eq=False)
class _Frame:
    image: Image.Image
    glance: NDArray[np.int16]
    detail: NDArray[np.float64]
    """How much contrast each cell of a grid holds. Writing changes this far more than movement does."""

    @classmethod
    def of(cls, image: Image.Image) -> "_Frame":
        glance = np.asarray(image.convert("L").resize((_GLANCE, _GLANCE), Image.Resampling.BOX), np.int16)
        edges = abs(np.diff(glance, axis=1, prepend=glance[:, :1]))
        side = _GLANCE // _CELLS
        return cls(image, glance, edges.reshape(_CELLS, side, _CELLS, side).mean(axis=(1, 3)))

    def repeats(self, other: "_Frame") -> bool:
        return bool(abs(self.glance - other.glance).max() < _VISIBLE_CHANGE)

    def distance(self, other: "_Frame") -> float:
        return float(np.linalg.norm(self.detail - other.detail))


def sample(frames: Iterable[Image.Image]) -> list[Image.Image]:
    """Look at every frame and keep the most distinct, in order, so that an insult shown once is read."""
    kept: list[_Frame] = []
    for frame in map(_Frame.of, frames):
        if not any(frame.repeats(other) for other in kept):
            kept.append(frame)
        if len(kept) > SAMPLED_FRAMES:
            closest = min(combinations(kept, 2), key=lambda pair: pair[0].distance(pair[1]))
            kept.remove(min(closest, key=lambda frame: frame.detail.sum()))
    return [frame.image for frame in kept]

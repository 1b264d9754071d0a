"""Frames as a member sees them: opaque RGB of a bounded size, and an animation's most distinct few."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from upstander.classifiers.images.limits import SAMPLED_FRAMES

# A phone's screenshot keeps its full size.
WORKING_PIXELS = 3_200_000
_STRIP_PIXELS = 500_000
_BACKDROPS = (255, 0, 128)
_LEGIBLE_CONTRAST = 64


def fitted_size(size: tuple[int, int], pixels: int) -> tuple[int, int]:
    """Fits a size into this many pixels. Limiting area, not side, keeps a long screenshot legible."""
    width, height = size
    scale = min(1.0, math.sqrt(pixels / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def shrink(frame: Image.Image, pixels: int) -> Image.Image:
    """Shrinks a frame to RGB or RGBA, a strip at a time, since converting would copy the whole."""
    shrunk = Image.new("RGBA" if frame.has_transparency_data else "RGB", fitted_size(frame.size, pixels))
    scale = frame.height / shrunk.height
    step = max(1, int(_STRIP_PIXELS / frame.width / scale))
    for row in range(0, shrunk.height, step):
        rows = min(step, shrunk.height - row)
        top, bottom = row * scale, min((row + rows) * scale, frame.height)
        # The filter reaches one row of the result past each edge.
        first, last = max(0, math.floor(top - scale)), min(frame.height, math.ceil(bottom + scale))
        strip = _converted(frame.crop((0, first, frame.width, last)), shrunk.mode)
        own = (0, top - first, frame.width, bottom - first)
        shrunk.paste(strip.resize((shrunk.width, rows), Image.Resampling.HAMMING, own), (0, row))
    return shrunk


def _converted(strip: Image.Image, mode: str) -> Image.Image:
    if strip.mode.startswith("I"):
        # Pillow clips 16-bit grey to white where it should scale it.
        strip = strip.point(lambda value: value / 257).convert("L")
    return strip if strip.mode == mode else strip.convert(mode)


def opaque(frame: Image.Image) -> Image.Image:
    """Lay a frame on the grey that hides least of its outline, since chat themes are both light and dark."""
    if frame.mode == "RGB":
        return frame
    alpha = frame.getchannel("A")
    outline = np.array(frame.convert("L").histogram(mask=alpha.filter(ImageFilter.FIND_EDGES)))
    grey = min(_BACKDROPS, key=lambda grey: outline[abs(np.arange(256) - grey) < _LEGIBLE_CONTRAST].sum())
    backdrop = Image.new("RGB", frame.size, (grey, grey, grey))
    backdrop.paste(frame, mask=alpha)
    return backdrop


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
    def of(cls, image: Image.Image) -> _Frame:
        glance = np.asarray(image.convert("L").resize((_GLANCE, _GLANCE), Image.Resampling.BOX), np.int16)
        edges = abs(np.diff(glance, axis=1, prepend=glance[:, :1]))
        side = _GLANCE // _CELLS
        return cls(image, glance, edges.reshape(_CELLS, side, _CELLS, side).mean(axis=(1, 3)))

    def repeats(self, other: _Frame) -> bool:
        return bool(abs(self.glance - other.glance).max() < _VISIBLE_CHANGE)

    def distance(self, other: _Frame) -> float:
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

"""Perceptual hashes: the signs of a picture's 256 lowest frequencies, as in pHash and PDQ.

Such a hash survives rescaling and recompression but not a crop. So a picture is remembered by the hash of
its middle, and a newcomer is looked up by the hashes of many views, one of which frames that same middle.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from upstander.classifiers.images.pixels import fitted_size

HASH_BYTES = 32
_FREQUENCIES = 16
_SIDE = 96
_SEEN_PIXELS = 200_000

# Where a view may start and end, as shares of a side. The middle is off centre, because half the frequencies
# of a symmetrical picture are zero, and their signs noise.
_MARGINS = np.arange(6) / 30
_VIEWS = list(product(_MARGINS, repeat=2))
_MIDDLE = _VIEWS.index((_MARGINS[3], _MARGINS[4]))

# In grey levels.
_BORDER_NOISE = 9
_FLAT = 0.04

# Lowest frequencies first, since they are the steadiest.
_ORDER = np.argsort(np.hypot(*np.indices((_FREQUENCIES, _FREQUENCIES))).ravel(), kind="stable")
# A mirror changes the sign of every odd horizontal frequency.
MIRROR = np.packbits(_ORDER % 2 == 0)


def _cosines(start: float, end: float) -> NDArray[np.float32]:
    """The cosine transform of one stretch of a side, its ends faded so that they count for little."""
    place = ((np.arange(_SIDE) + 0.5) / _SIDE - start) / (1 - start - end)
    fade = np.clip(np.minimum(place, 1 - place) / 0.1, 0, 1)
    waves = np.cos(np.pi * np.arange(1, _FREQUENCIES + 1)[:, None] * place) * fade
    waves -= waves.sum(axis=1, keepdims=True) * fade / fade.sum()
    return np.asarray(waves / fade.sum(), np.float32)


_COSINES = np.concatenate([_cosines(*view) for view in _VIEWS])


def hash_views(frame: Image.Image) -> tuple[bytes, bytes]:
    """The hash of the middle, and the hashes of all the views. Both are empty for a flat picture."""
    grey = _without_borders(frame.convert("L"))
    small = np.asarray(grey.resize((_SIDE, _SIDE), Image.Resampling.HAMMING), np.float32)
    shape = (len(_VIEWS), _FREQUENCIES) * 2
    spectra = (_COSINES @ small @ _COSINES.T).reshape(shape).transpose(0, 2, 1, 3)
    if np.median(abs(spectra[_MIDDLE, _MIDDLE])) < _FLAT:
        return b"", b""
    hashes = np.packbits(spectra.reshape(len(_VIEWS), len(_VIEWS), -1)[..., _ORDER] > 0, axis=-1)
    return hashes[_MIDDLE, _MIDDLE].tobytes(), hashes.tobytes()


def _without_borders(grey: Image.Image) -> Image.Image:
    pixels = np.asarray(grey.resize(fitted_size(grey.size, _SEEN_PIXELS), Image.Resampling.BOX))
    # Taking off one border may lay bare another, of a different colour.
    while True:
        rows, columns = (np.flatnonzero(pixels.std(axis, np.float32) > _BORDER_NOISE) for axis in (1, 0))
        if not len(rows) or not len(columns):
            return Image.fromarray(pixels)
        inner = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        if inner.shape == pixels.shape:
            return Image.fromarray(pixels)
        pixels = inner

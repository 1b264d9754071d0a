"""Finding reposts of the images that a community's moderators have judged.

A perceptual hash is the signs of an image's 256 lowest frequencies, as in pHash and PDQ. It survives
rescaling and recompression but not a crop. So an image is remembered by the hash of its middle, and a
newcomer is looked up by the hashes of many views, one of which frames that same middle.

Sketches of the words tell apart two memes on one template. Each sets one bit of 1,024 for each run of three
letters, in no order and with no spaces, so the words cannot be read back from it.
"""

import struct
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from upstander.classifiers.images.frames import fitted_size
from upstander.classifiers.images.ocr.layout import Line, is_centred
from upstander.domain.picture import Picture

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


_SKETCH_BYTES = 128
_STORED = struct.Struct(f"<I{_SKETCH_BYTES}s{_SKETCH_BYTES}s{_SKETCH_BYTES}s")
FINGERPRINT_BYTES = HASH_BYTES + _STORED.size

_SURE = 0.9
_PLAIN = 0.97
_PLAIN_LETTER_PIXELS = 5
_MOST_SIGNS = 3

# A misread letter changes up to three runs, and another word at least four.
_MISREAD_RUNS = 2
_MISREAD_SHARE = 0.04
_MOST_MISREAD_RUNS = 8
# Small print, such as a watermark, is read in one copy and garbled or missed in the next.
_SMALL_PRINT_RUNS = 12
_SMALL_PRINT_SHARE = 0.15
# A copy that was shrunk or cropped may lose lines, but not most of them.
_SMALLER = 0.96
_LOST_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class TextSketch:
    pixels: int
    """How large the picture was."""
    plain: int
    """The lines that any copy as good as this one should show."""
    sure: int
    """Those, and the small print that was read surely."""
    whole: int
    """Everything read, guesses too."""

    @classmethod
    def of(cls, lines: Sequence[Line], passages: Iterable[str], size: tuple[int, int]) -> TextSketch:
        width, height = size
        read = [line for line in lines if line.confidence >= _SURE]
        plain = [] if _are_signs(read, width) else [line.text for line in read if _is_plain(line)]
        sure = _sketch(line.text for line in read)
        return cls(width * height, _sketch(plain), sure, sure | _sketch(passages))

    @classmethod
    def from_bytes(cls, data: bytes) -> TextSketch:
        pixels, *sketches = _STORED.unpack(data)
        return cls(pixels, *map(int.from_bytes, sketches))

    def __bytes__(self) -> bytes:
        sketches = (self.plain, self.sure, self.whole)
        return _STORED.pack(self.pixels, *(sketch.to_bytes(_SKETCH_BYTES) for sketch in sketches))

    def could_be_copy_of(self, known: TextSketch) -> bool:
        """Whether these words fit a copy of the known ones, which may lose or garble some but adds none."""
        if _missing(self.plain, known) > self._misread_runs():
            return False
        if _missing(self.sure, known) > _SMALL_PRINT_RUNS + _SMALL_PRINT_SHARE * self.sure.bit_count():
            return False
        if self._is_mostly_not_in(known) and known._is_mostly_not_in(self):
            return False
        may_lose = _LOST_SHARE * known.plain.bit_count() if self.pixels < _SMALLER * known.pixels else 0
        return _missing(known.plain, self) <= max(may_lose, known._misread_runs())

    def _is_mostly_not_in(self, other: TextSketch) -> bool:
        return _missing(self.sure, other) > self.sure.bit_count() / 2

    def _misread_runs(self) -> float:
        runs = self.sure.bit_count()
        return min(runs / 4, _MISREAD_RUNS + _MISREAD_SHARE * runs, _MOST_MISREAD_RUNS)


def _missing(sketch: int, other: TextSketch) -> int:
    return (sketch & ~other.whole).bit_count()


def _are_signs(lines: Sequence[Line], width: int) -> bool:
    """Whether these are stray words in a photo, which one copy shows and the next does not."""
    return len(lines) <= _MOST_SIGNS and not any(
        " " in line.text or is_centred(line, width) for line in lines
    )


def _is_plain(line: Line) -> bool:
    return line.confidence >= _PLAIN and max(line.width, line.height) >= _PLAIN_LETTER_PIXELS * len(line.text)


def _sketch(lines: Iterable[str]) -> int:
    bits = 0
    for line in lines:
        letters = "".join(filter(str.isalnum, line.casefold()))
        for start in range(len(letters) - 2):
            bits |= 1 << zlib.crc32(letters[start : start + 3].encode()) % (8 * _SKETCH_BYTES)
    return bits


# Of 256 bits. Unrelated pictures differ in about half.
_MAX_DISTANCE = 40
# A hash is indexed by its first eight pairs of bytes. A repost shares several with some view, a stranger few.
_KEYS = 8
_CANDIDATES = 200
_COMPARISONS = 12


class RepostIndex:
    """Finds the labelled image that a new one repeats. Not safe to change while a thread searches."""

    def __init__(self, entries: Iterable[tuple[int, bytes]] = ()) -> None:
        """Take the id and `Picture.fingerprint` of each label, oldest first."""
        self._ids: list[int] = []
        self._fingerprints: list[bytes] = []
        self._keys = np.empty((_KEYS, 0), np.intp)
        self._extend(entries)

    def add(self, label_id: int, fingerprint: bytes) -> None:
        self._extend([(label_id, fingerprint)])

    def match(self, picture: Picture) -> int | None:
        """The id of the closest known picture with the same words; of equals, the latest."""
        if not picture.fingerprint or not self._ids:
            return None
        flat = np.frombuffer(picture.fingerprint[:HASH_BYTES] + picture.views, np.uint8)
        views = flat.reshape(-1, HASH_BYTES)
        views = np.concatenate([views, views ^ MIRROR])
        words = np.ascontiguousarray(views.view(np.uint64).T)
        text_sketch = TextSketch.from_bytes(picture.fingerprint[HASH_BYTES:])

        compared: list[tuple[int, int]] = []
        for index in self._candidates(views):
            fingerprint = self._fingerprints[index]
            if text_sketch.could_be_copy_of(TextSketch.from_bytes(fingerprint[HASH_BYTES:])):
                differences = words ^ np.frombuffer(fingerprint[:HASH_BYTES], np.uint64)[:, None]
                compared.append(
                    (int(np.bitwise_count(differences).sum(axis=0, dtype=np.uint16).min()), index)
                )
                if len(compared) == _COMPARISONS:
                    break
        close = [(-distance, index) for distance, index in compared if distance <= _MAX_DISTANCE]
        return self._ids[max(close)[1]] if close else None

    def _extend(self, entries: Iterable[tuple[int, bytes]]) -> None:
        added = [entry for entry in entries if len(entry[1]) == FINGERPRINT_BYTES]
        self._ids += [label_id for label_id, _ in added]
        self._fingerprints += [fingerprint for _, fingerprint in added]
        keys = np.frombuffer(b"".join(fingerprint[: 2 * _KEYS] for _, fingerprint in added), np.uint16)
        self._keys = np.ascontiguousarray(np.hstack([self._keys, keys.reshape(-1, _KEYS).T]))

    def _candidates(self, views: NDArray[np.uint8]) -> list[int]:
        """The known pictures that share most keys with the views; of equals, the latest first."""
        shared = np.zeros(len(self._ids), np.uint8)
        for known, seen in zip(self._keys, views.view(np.uint16).T, strict=False):
            table = np.zeros(2**16, np.uint8)
            table[seen] = 1
            shared += table.take(known)
        found = np.flatnonzero(shared)
        return list(found[np.argsort(shared[found], kind="stable")[::-1][:_CANDIDATES]].tolist())

"""What is remembered of a judged picture: a hash of its pixels, and sketches of its words.

The sketches tell apart two memes on one template. Each sets one bit of 1,024 for each run of three letters,
in no order and with no spaces, so the words cannot be read back from it.
"""

import struct
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from upstander.classifiers.images.hashes import HASH_BYTES
from upstander.classifiers.images.layout import Line, is_centred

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
class Wording:
    pixels: int
    """How large the picture was."""
    plain: int
    """The lines that any copy as good as this one should show."""
    sure: int
    """Those, and the small print that was read surely."""
    whole: int
    """Everything read, guesses too."""

    @classmethod
    def of(cls, lines: Sequence[Line], passages: Iterable[str], size: tuple[int, int]) -> "Wording":
        width, height = size
        read = [line for line in lines if line.confidence >= _SURE]
        plain = [] if _are_signs(read, width) else [line.text for line in read if _is_plain(line)]
        sure = _sketch(line.text for line in read)
        return cls(width * height, _sketch(plain), sure, sure | _sketch(passages))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Wording":
        pixels, *sketches = _STORED.unpack(data)
        return cls(pixels, *map(int.from_bytes, sketches))

    def __bytes__(self) -> bytes:
        sketches = (self.plain, self.sure, self.whole)
        return _STORED.pack(self.pixels, *(sketch.to_bytes(_SKETCH_BYTES) for sketch in sketches))

    def could_be_copy_of(self, known: "Wording") -> bool:
        """Copying can lose words and garble small ones, but it adds none."""
        if _missing(self.plain, known) > self._misread_runs():
            return False
        if _missing(self.sure, known) > _SMALL_PRINT_RUNS + _SMALL_PRINT_SHARE * self.sure.bit_count():
            return False
        if self._is_mostly_not_in(known) and known._is_mostly_not_in(self):
            return False
        may_lose = _LOST_SHARE * known.plain.bit_count() if self.pixels < _SMALLER * known.pixels else 0
        return _missing(known.plain, self) <= max(may_lose, known._misread_runs())

    def _is_mostly_not_in(self, other: "Wording") -> bool:
        return _missing(self.sure, other) > self.sure.bit_count() / 2

    def _misread_runs(self) -> float:
        runs = self.sure.bit_count()
        return min(runs / 4, _MISREAD_RUNS + _MISREAD_SHARE * runs, _MOST_MISREAD_RUNS)


def _missing(sketch: int, other: Wording) -> int:
    return (sketch & ~other.whole).bit_count()


def _are_signs(lines: Sequence[Line], width: int) -> bool:
    """A stray word or two in a photo, which one copy shows and the next does not."""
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

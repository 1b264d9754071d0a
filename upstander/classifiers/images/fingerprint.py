"""What is remembered of a judged picture: a hash of its pixels, and a sketch of its words.

The sketch tells apart two memes on one template. It sets one bit of 1,024 for each run of three letters,
in no order and with no spaces, so the words cannot be read back from it.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

from upstander.classifiers.images.hashes import HASH_BYTES

_SKETCH_BYTES = 128
FINGERPRINT_BYTES = HASH_BYTES + 2 * _SKETCH_BYTES

# A misread letter changes three runs, and another word at least four.
_MISREAD_RUNS = 3
_MISREAD_SHARE = 0.06


@dataclass(frozen=True, slots=True)
class Wording:
    clear: int
    """A sketch of the lines that any copy of the picture should show."""
    whole: int
    """A sketch of everything read, with the small print and the guesses."""

    @classmethod
    def of(cls, clear_lines: Iterable[str], passages: Iterable[str]) -> "Wording":
        clear = _sketch(clear_lines)
        return cls(clear, clear | _sketch(passages))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Wording":
        return cls(int.from_bytes(data[:_SKETCH_BYTES]), int.from_bytes(data[_SKETCH_BYTES:]))

    def __bytes__(self) -> bytes:
        return self.clear.to_bytes(_SKETCH_BYTES) + self.whole.to_bytes(_SKETCH_BYTES)

    def agrees_with(self, other: "Wording") -> bool:
        return self._is_within(other) and other._is_within(self)

    def _is_within(self, other: "Wording") -> bool:
        runs, missing = self.clear.bit_count(), (self.clear & ~other.whole).bit_count()
        return missing <= min(runs / 4, _MISREAD_RUNS + _MISREAD_SHARE * runs)


def _sketch(lines: Iterable[str]) -> int:
    bits = 0
    for line in lines:
        letters = "".join(filter(str.isalnum, line.casefold()))
        for start in range(len(letters) - 2):
            bits |= 1 << zlib.crc32(letters[start : start + 3].encode()) % (8 * _SKETCH_BYTES)
    return bits

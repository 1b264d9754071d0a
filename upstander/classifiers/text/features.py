"""Hashed word and character n-grams, worked out for a whole batch in a few array operations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_BASE = 0x9E3779B97F4A7C15
_MIX = np.uint64(0xD6E8FEB86659FD93)
_POWERS = np.cumprod(np.full(32, _BASE, np.uint64))
_LONGEST_CHARACTER_GRAM = 5
# After the runs of characters: the text's length, a word of a short text, a pair of words with one
# between them, a pair of neighbours, and a word.
_KINDS = _LONGEST_CHARACTER_GRAM - 1 + 5
_LENGTH, _SHORT_WORD = -5, -4
_SHORT_CHARACTERS = 30
_LENGTH_VALUE = 0.3
_PAIR_VALUES = np.array([0.5, 0.8], np.float32)
# There are far more character n-grams than words, so each counts for less.
_CHARACTER_VALUE = 0.4
_SPACE = ord(" ")
_IN_WORD = np.array([chr(code).isalnum() or chr(code) == "'" for code in range(0x2001)])
_IN_WORD[0x300:0x2000] = True  # Vowel signs are not letters to Python.


@dataclass(frozen=True, slots=True)
class Ngrams:
    """The n-grams of several texts, laid out as a compressed sparse row matrix."""

    buckets: NDArray[np.intp]
    values: NDArray[np.float32]
    starts: NDArray[np.intp]
    """Where each text's n-grams begin, and last where they all end."""


def hash_ngrams(texts: Sequence[str], bits: int, *, by_length: bool = False) -> Ngrams:
    """The n-grams of one or more normalised texts, in `2**bits` buckets. Needs no fitting.

    `by_length` lets a model learn that "bot" or "trash" on its own means more than in a sentence.
    """
    # A text's padding is as long as a character n-gram, so none reaches the next text.
    codes = np.frombuffer(f" {'     '.join(texts)}        ".encode("utf-32-le"), np.uint32).astype(np.uint64)
    lengths = np.array([len(text) + 5 for text in texts])
    size = len(codes) - 4
    hashes, values = np.zeros((size, _KINDS), np.uint64), np.zeros((size, _KINDS), np.float32)
    owner = np.repeat(np.arange(len(texts)), lengths)

    gram, space = codes[:size], codes == _SPACE
    padding = space[:-1] & space[1:]
    inside = np.ones(size, bool)
    for extra in range(1, _LONGEST_CHARACTER_GRAM):
        hashes[:, extra - 1] = gram = gram * _POWERS[0] + codes[extra : size + extra]
        inside &= ~padding[extra - 1 : size + extra - 1]
        values[:, extra - 1] = inside
    values *= _CHARACTER_VALUE

    # Each symbol is a word of its own, and so is each character of scripts that have no spaces.
    letter = _IN_WORD.take(codes.view(np.int64), mode="clip")
    begins = ~space
    begins[1:] &= ~(letter[1:] & letter[:-1])
    if len(starts := begins.nonzero()[0]):
        places = np.arange(len(codes)) - starts[begins.cumsum() - 1]
        words = np.add.reduceat(codes * ~space * _POWERS.take(places, mode="wrap"), starts)
        hashes[starts, -1], values[starts, -1] = words, 1
        owners = owner[starts]
        for gap in (1, 2):
            hashes[starts[gap:], -1 - gap] = words[:-gap] * _POWERS[-gap] + words[gap:]
            values[starts[gap:], -1 - gap] = owners[gap:] == owners[:-gap]
        if by_length:
            hashes[starts, _SHORT_WORD] = words * _POWERS[-3]
            values[starts, _SHORT_WORD] = lengths[owners] <= _SHORT_CHARACTERS + 5
            values[:, -3:-1] *= _PAIR_VALUES

    # A long text gathers more evidence than a short one, but not in proportion.
    values *= np.repeat((lengths**-0.5).astype(np.float32), lengths)[:, None]
    edges = np.append(0, lengths.cumsum())
    if by_length:
        hashes[edges[:-1], _LENGTH], values[edges[:-1], _LENGTH] = 2 * np.log2(lengths - 3), _LENGTH_VALUE
    kept = values.ravel().nonzero()[0]
    mixed = hashes.ravel()[kept]
    mixed ^= mixed >> np.uint64(31)
    buckets = ((mixed * _MIX) >> np.uint64(64 - bits)).view(np.int64)
    return Ngrams(buckets, values.ravel()[kept], kept.searchsorted(edges * _KINDS))

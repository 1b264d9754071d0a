"""What content can teach: weights on n-grams and on the encoder's vector."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from upstander.classifiers.community.calibration import KNOTS, curve_from, curve_inputs
from upstander.classifiers.community.lesson import Lesson, readings, truths, weights
from upstander.classifiers.community.reading import Array, Embed, Reading, base_odds
from upstander.classifiers.community.regression import regress
from upstander.classifiers.features import hash_ngrams

_BITS = 22
_CHARACTERS = 600
_BATCH = 500
_NGRAM_FREEDOM, _MEANING_FREEDOM = 1.3, 6.0
_SMOOTHING = 0.25
_LONGEST_BOOSTED = 100
# Stand-ins are easier to tell from abuse than real messages are. Where they are all that speaks for the
# harmless side, the fit is too ready to accuse by about this much.
_CAUTION = np.interp(KNOTS, (-1, 1), (1.5, 0))
# The base model's certainty that a text is harmless is halved, so that what is taught can outweigh it.
_DOUBT = np.maximum(-2.5 - KNOTS, 0) / 2
# Under this base score the encoder's vector seldom changes a decision, so it is not worked out.
_WORTH_EMBEDDING = 0.05


def _empty() -> Array:
    return np.zeros(0, np.float32)


@dataclass(frozen=True, eq=False)
class Wording:
    buckets: Array = field(default_factory=_empty)
    """The hashed n-grams that have a weight, in order."""
    ngrams: Array = field(default_factory=_empty)
    meaning: Array = field(default_factory=_empty)
    """Weights on the encoder's vector, then a bias."""
    curve: Array = field(default_factory=lambda: np.zeros(len(KNOTS)))
    """With the words to go by, the base score counts differently."""

    def shift(self, read: Sequence[Reading], embed: Embed) -> Array:
        shift = np.zeros(len(read))
        if not (known := [row for row, one in enumerate(read) if one.plain]):
            return shift
        shift[known] = np.interp(base_odds(read)[known], KNOTS, self.curve)
        shift[known] += self.of_words([read[row].plain for row in known])
        if len(self.meaning) and (close := closely_read(read)):
            shift[close] += _vectors(read, close, embed) @ self.meaning[:-1] + self.meaning[-1]
        return shift

    def of_words(self, texts: Sequence[str]) -> Array:
        """What the n-grams alone add."""
        effects = np.zeros(len(texts))
        for start in range(0, len(texts) if len(self.buckets) else 0, _BATCH):
            batch = texts[start : start + _BATCH]
            rows, buckets, values = _ngrams(batch)
            places = self.buckets.searchsorted(buckets) % len(self.buckets)
            found = values * self.ngrams[places] * (self.buckets[places] == buckets)
            effects[start : start + _BATCH] = np.bincount(rows, found, len(batch))
        return effects

    @classmethod
    def fit(cls, lessons: Sequence[Lesson], start: Array, embed: Embed | None) -> Self:
        """`start` is the log-odds of each lesson so far. Without `embed`, only n-grams are weighed."""
        from scipy.sparse.linalg import LinearOperator

        read, abusive, weight = readings(lessons), truths(lessons), weights(lessons)
        stands_in = np.array([lesson.origin is None and lesson.label_id > 0 for lesson in lessons])
        matrix, buckets = _matrix([reading.plain for reading in read])
        scales = _telling(matrix, abusive, weight)
        matrix.data *= scales[matrix.indices]
        dense, centre = curve_inputs(base_odds(read)).astype(np.float32), _empty()
        if embed and (close := closely_read(read)):
            vectors = _vectors(read, close, embed)
            centre = vectors.mean(0)
            dense = np.hstack([dense, np.zeros((len(read), len(centre)), np.float32)])
            dense[close, len(KNOTS) :] = (vectors - centre) * _MEANING_FREEDOM
        start = start + np.interp(base_odds(read), KNOTS, _DOUBT)
        split, transposed = len(buckets), matrix.T
        inputs = LinearOperator(
            (len(read), split + dense.shape[1]),
            lambda found: matrix @ found[:split] + dense @ found[split:],
            lambda errors: np.concatenate([transposed @ errors, errors @ dense]),
            dtype=np.float32,
        )
        ngrams, curve, meaning = np.split(
            regress(inputs, abusive, weight, start), [split, split + len(KNOTS)]
        )
        guessed = weight[~abusive & stands_in].sum() / weight[~abusive].sum()
        meaning *= _MEANING_FREEDOM
        meaning = np.append(meaning, -meaning @ centre) if len(meaning) else meaning
        return cls(
            buckets,
            (ngrams * scales).astype(np.float32),
            meaning,
            _DOUBT + curve_from(curve) - _CAUTION * guessed,
        )


def closely_read(read: Sequence[Reading]) -> list[int]:
    """The texts whose vector is used: suspect ones, which the encoder has read already."""
    return [
        row
        for row, reading in enumerate(read)
        if reading.plain and len(reading.scorers) > 1 and reading.score >= _WORTH_EMBEDDING
    ]


def _vectors(read: Sequence[Reading], rows: Sequence[int], embed: Embed) -> Array:
    vectors = embed([read[row].plain for row in rows])
    unit: Array = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-9))
    return unit


def _ngrams(texts: Sequence[str]) -> tuple[Array, Array, Array]:
    """The row, bucket and value of each n-gram, counted once in a text. A long one is read at both ends."""
    half = _CHARACTERS // 2
    texts = [text if len(text) <= _CHARACTERS else f"{text[:half]} {text[-half:]}" for text in texts]
    found = hash_ngrams(texts, _BITS)
    rows = np.repeat(np.arange(len(texts)), np.diff(found.starts))
    _, first = np.unique(rows << _BITS | found.buckets, return_index=True)
    # One word can make a long message abusive, so length thins its n-grams less than in the base model.
    boost = np.array([min(len(text) + 5, _LONGEST_BOOSTED) ** 0.25 for text in texts], np.float32)
    values = found.values[first] * boost[rows[first]]
    return rows[first], found.buckets[first].astype(np.int32), values


def _matrix(texts: Sequence[str]) -> tuple[Any, Array]:
    """A column for each n-gram that is in more than one text, and the bucket of each column."""
    from scipy.sparse import csr_array, vstack

    batches, texts_with = [], np.zeros(2**_BITS, np.int32)
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        rows, buckets, values = _ngrams(batch)
        np.add.at(texts_with, buckets, np.int32(1))
        batches.append((rows.searchsorted(np.arange(len(batch) + 1)), buckets, values))
    shared = np.flatnonzero(texts_with > 1).astype(np.int32)
    columns = np.full(2**_BITS, -1, np.int32)
    columns[shared] = np.arange(len(shared))
    blocks = []
    while batches:
        starts, buckets, values = batches.pop(0)
        kept = np.flatnonzero(columns[buckets] >= 0)
        parts = (values[kept], columns[buckets[kept]], kept.searchsorted(starts).astype(np.int32))
        blocks.append(csr_array(parts, shape=(len(starts) - 1, len(shared))))
    return vstack(blocks, "csr"), shared


def _telling(matrix: Any, abusive: Array, weight: Array) -> Array:
    """More freedom for an n-gram the more it leans to one label (Wang and Manning, 2012)."""
    counts = [matrix.T @ (weight * side).astype(np.float32) for side in (abusive, ~abusive)]
    among_abusive, among_harmless = ((count + _SMOOTHING) / (count + _SMOOTHING).sum() for count in counts)
    scales: Array = (np.abs(np.log(among_abusive / among_harmless)) * _NGRAM_FREEDOM).astype(np.float32)
    return scales

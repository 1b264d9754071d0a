"""What content can teach: weights on n-grams and on the encoder's vector."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from upstander.classifiers.community.inputs import (
    LINE,
    Array,
    Embed,
    Sample,
    TextInput,
    base_odds,
    label_counts,
    text_inputs,
    truths,
    weights,
)
from upstander.classifiers.community.standard import KNOTS, curve_from, curve_inputs
from upstander.classifiers.regression import regress
from upstander.classifiers.text.features import hash_ngrams

_BITS = 21
_CHARACTERS = 600
# Past this much text the oldest labels are left out, which bounds the time and the memory.
_MOST_CHARACTERS = 2_000_000
_BATCH = 200
_NGRAM_FREEDOM, _EMBEDDING_FREEDOM = 1.3, 6.0
_SMOOTHING = 0.25
_LONGEST_BOOSTED = 100
_CAUTION = np.interp(KNOTS, (-1, 1), (1.2, 0))
_CAUTION_DOUBLES_AT = 35
# The base model's certainty that a text is harmless is halved, so that what is taught can outweigh it.
_DOUBT = np.maximum(-2.5 - KNOTS, 0) / 2


def _empty() -> Array:
    return np.zeros(0, np.float32)


@dataclass(frozen=True, eq=False)
class TextHead:
    buckets: Array = field(default_factory=_empty)
    """The hashed n-grams that have a weight, in order."""
    ngrams: Array = field(default_factory=_empty)
    meaning: Array = field(default_factory=_empty)
    """Weights on the encoder's vector, then a bias."""
    curve: Array = field(default_factory=lambda: np.zeros(len(KNOTS)))
    """With the words to go by, the base score counts differently."""

    def shift(self, read: Sequence[TextInput], embed: Embed) -> Array:
        shift = np.zeros(len(read))
        if not (known := [row for row, one in enumerate(read) if one.plain]):
            return shift
        shift[known] = np.interp(base_odds(read)[known], KNOTS, self.curve)
        shift[known] += self.of_words([read[row].plain for row in known])
        if len(self.meaning) and (close := encoded(read)):
            shift[close] += _vectors(read, close, embed) @ self.meaning[:-1] + self.meaning[-1]
        return shift

    def of_words(self, texts: Sequence[str]) -> Array:
        """Gives what the n-grams alone add."""
        effects = np.zeros(len(texts))
        for start in range(0, len(texts) if len(self.buckets) else 0, _BATCH):
            batch = texts[start : start + _BATCH]
            rows, buckets, values = _ngrams(batch)
            places = self.buckets.searchsorted(buckets) % len(self.buckets)
            found = values * self.ngrams[places] * (self.buckets[places] == buckets)
            effects[start : start + _BATCH] = np.bincount(rows, found, len(batch))
        return effects

    @classmethod
    def fit(cls, samples: Sequence[Sample], start: Array, embed: Embed | None) -> Self:
        """Fits a correction to `start`, the log-odds so far. Without `embed`, only n-grams are weighed."""
        from scipy.sparse.linalg import LinearOperator

        lengths = [min(len(sample.text_input.plain), _CHARACTERS) for sample in reversed(samples)]
        latest = int(np.searchsorted(np.cumsum(lengths), _MOST_CHARACTERS, "right"))
        samples, start = samples[-latest:], start[-latest:]
        read, abusive, weight = text_inputs(samples), truths(samples), weights(samples)
        matrix, buckets = _matrix([text_input.plain for text_input in read])
        scales = _telling(matrix, abusive, weight)
        dense, centre = curve_inputs(base_odds(read)).astype(np.float32), _empty()
        if embed and (close := encoded(read)):
            vectors = _vectors(read, close, embed)
            centre = vectors.mean(0)
            dense = np.hstack([dense, np.zeros((len(read), len(centre)), np.float32)])
            dense[close, len(KNOTS) :] = (vectors - centre) * _EMBEDDING_FREEDOM
        start = start - LINE + np.interp(base_odds(read), KNOTS, _DOUBT)
        split, transposed = len(buckets), matrix.T
        inputs = LinearOperator(
            (len(read), split + dense.shape[1]),
            lambda found: matrix @ (found[:split] * scales) + dense @ found[split:],
            lambda errors: np.concatenate([transposed @ errors * scales, errors @ dense]),
            dtype=np.float32,
        )
        ngrams, curve, meaning = np.split(
            regress(inputs, abusive, weight, start), [split, split + len(KNOTS)]
        )
        meaning *= _EMBEDDING_FREEDOM
        meaning = np.append(meaning, -meaning @ centre) if len(meaning) else meaning
        return cls(
            buckets,
            (ngrams * scales).astype(np.float32),
            meaning,
            _DOUBT + curve_from(curve) - _caution(samples),
        )


def encoded(read: Sequence[TextInput]) -> list[int]:
    """Lists the texts whose vector is used: suspect ones, which the encoder has read already."""
    return [row for row, text_input in enumerate(read) if text_input.plain and text_input.encoded]


def _caution(samples: Sequence[Sample]) -> Array:
    """Gives the log-odds to take off, as pseudo-negatives are easier to tell from abuse than real messages.

    It grows with their share of the harmless side, and the fewer labels they were cut from.
    """
    harmless = [sample for sample in samples if not sample.abusive]
    guessed = sum(one.weight for one in harmless if one.label_id and not one.origin) / weights(harmless).sum()
    caution: Array = _CAUTION * guessed * (1 + _CAUTION_DOUBLES_AT / max(1, label_counts(samples)[False]))
    return caution


def _vectors(read: Sequence[TextInput], rows: Sequence[int], embed: Embed) -> Array:
    vectors = embed([read[row].plain for row in rows])
    unit: Array = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-9))
    return unit


def _ngrams(texts: Sequence[str]) -> tuple[Array, Array, Array]:
    """Gives the row, bucket and value of each n-gram, once in a text. A long one is read at both ends."""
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
    """Makes a column for each n-gram that is in more than one text, and gives the bucket of each."""
    from scipy.sparse import csr_array

    # Hashed twice and filled in place, since to keep the batches would double the memory.
    batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
    columns = np.zeros(2**_BITS, np.int32)
    for batch in batches:
        np.add.at(columns, _ngrams(batch)[1], np.int32(1))
    shared = np.flatnonzero(columns > 1).astype(np.int32)
    size = columns[shared].sum()
    data, indices, edges = np.empty(size, np.float32), np.empty(size, np.int32), [0]
    columns[:], columns[shared] = -1, np.arange(len(shared))
    for batch in batches:
        rows, buckets, values = _ngrams(batch)
        kept = columns[buckets] >= 0
        place = slice(edges[-1], edges[-1] + kept.sum())
        data[place], indices[place] = values[kept], columns[buckets[kept]]
        edges += (np.bincount(rows[kept], minlength=len(batch)).cumsum() + place.start).tolist()
    return csr_array((data, indices, np.array(edges, np.int32)), shape=(len(texts), len(shared))), shared


def _telling(matrix: Any, abusive: Array, weight: Array) -> Array:
    """Gives an n-gram more freedom the more it leans to one label (Wang and Manning, 2012)."""
    counts = [matrix.T @ (weight * side).astype(np.float32) for side in (abusive, ~abusive)]
    among_abusive, among_harmless = ((count + _SMOOTHING) / (count + _SMOOTHING).sum() for count in counts)
    scales: Array = (np.abs(np.log(among_abusive / among_harmless)) * _NGRAM_FREEDOM).astype(np.float32)
    return scales

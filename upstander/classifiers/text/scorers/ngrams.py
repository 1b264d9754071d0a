"""Logistic regression on hashed n-grams: the first stage, fast enough to read every message."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field

from upstander.classifiers.odds import sigmoid
from upstander.classifiers.text.features import hash_ngrams
from upstander.classifiers.text.scorers.base import (
    HEADS,
    Floats,
    Options,
    Progress,
    Rows,
    Scorer,
    Step,
    quiet,
)

_BATCH_ROWS = 256
# A small set is gone through again and again, until its weights have had the time to grow.
_FEWEST_STEPS = 200


class NgramOptions(Options):
    bits: int = Field(21, ge=10, le=22)
    """There are `2**bits` buckets."""
    passes: int = Field(5, ge=1)
    rate: float = Field(0.5, gt=0)
    caution: float = Field(0.003, gt=0)
    """Adagrad's starting sum of squares. More of it keeps the weights of rare n-grams smaller."""
    decay: float = Field(0.004, ge=0)
    """How much an n-gram's weights shrink whenever it is seen."""


class NgramScorer(Scorer[NgramOptions]):
    options_class = NgramOptions

    def fit(self, train: Rows, dev: Rows | None = None, progress: Progress = quiet) -> Self:
        options, random = self.options, np.random.default_rng(self.options.seed)
        weights = np.zeros((2**options.bits, len(HEADS)), np.float32)
        squares = np.full_like(weights, options.caution)
        self._bias = train.prior_logits()
        # Rows that count for little are drawn less often, and count for more when they are.
        chances = np.minimum(1, 2 * train.weights / train.weights.mean())
        passes = max(options.passes, min(20, _FEWEST_STEPS * _BATCH_ROWS // len(train)))
        for done in range(passes):
            drawn = random.permutation(np.flatnonzero(random.random(len(train)) < chances))
            rate, loss = options.rate * (1 - (done + 0.2) / passes), 0.0
            for start in range(0, len(drawn), _BATCH_ROWS):
                batch = drawn[start : start + _BATCH_ROWS]
                loss += self._learn(train.take(batch), chances[batch], weights, squares, rate)
                progress(Step((done + start / len(drawn)) / passes))
            self._scales = np.abs(weights).max(0) / 127 + np.float32(1e-9)
            self._weights = np.rint(weights / self._scales).astype(np.int8)
            progress(Step((done + 1) / passes, {"loss": loss / len(drawn), **self.measure(dev)}))
        return self

    def _learn(self, rows: Rows, chances: Floats, weights: Floats, squares: Floats, rate: float) -> float:
        """One step of Adagrad, on the buckets that these rows touch. Returns their loss."""
        from scipy.sparse import csr_array

        found = hash_ngrams(rows.texts, self.options.bits, by_length=True)
        touched, columns = np.unique(found.buckets.astype(np.int32), return_inverse=True)
        matrix = csr_array((found.values, columns, found.starts), shape=(len(rows), len(touched)))
        used = weights.take(touched, 0)
        logits = matrix @ used + self._bias
        errors = np.nan_to_num(sigmoid(logits) - rows.targets) * (rows.weights / chances)[:, None]
        gradient = matrix.T @ errors + self.options.decay * used * matrix.sum(0)[:, None]
        squares[touched] = summed = squares.take(touched, 0) + gradient**2
        weights[touched] = used - rate * gradient / np.sqrt(summed)
        self._bias -= 0.2 * rate * errors.mean(0)
        return float(np.nansum(np.logaddexp(0, logits[:, 0]) - rows.targets[:, 0] * logits[:, 0]))

    def score(self, texts: Sequence[str]) -> Floats:
        return self.score_heads(texts)[:, 0]

    def score_heads(self, texts: Sequence[str]) -> Floats:
        sums = np.zeros((len(texts), len(self._bias)), np.float32)
        for start in range(0, len(texts), _BATCH_ROWS):
            found = hash_ngrams(texts[start : start + _BATCH_ROWS], self.options.bits, by_length=True)
            weights, edges = self._weights.take(found.buckets, 0), found.starts.tolist()
            for row, (first, last) in enumerate(pairwise(edges), start):
                sums[row] = found.values[first:last] @ weights[first:last]
        return sigmoid(sums * self._scales + self._bias)

    def write(self, folder: Path) -> None:
        np.savez_compressed(
            folder / "weights.npz", weights=self._weights, scales=self._scales, bias=self._bias
        )

    def read(self, folder: Path) -> None:
        with np.load(folder / "weights.npz") as saved:
            self._weights, self._scales, self._bias = saved["weights"], saved["scales"], saved["bias"]

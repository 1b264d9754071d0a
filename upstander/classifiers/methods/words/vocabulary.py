"""The words (or characters) that a scorer knows, and how common each is."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.text.scorers.base import Floats

Ids = NDArray[np.int32]

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2


class Vocabulary:
    """Known words and their ids. Each id has `counts`, and `holders`: how many texts hold it."""

    def __init__(self, words: list[str], counts: list[int], holders: list[int], texts: int) -> None:
        self.words, self.counts, self.holders, self.texts = words, counts, holders, texts
        self._ids = {word: number for number, word in enumerate(words, FIRST_WORD)}
        self._idf = np.log(texts / np.maximum(holders, 1), dtype=np.float32)
        smoothed = np.add(counts, 1)
        self._surprise = -np.log(smoothed / smoothed.sum())
        # The unknown id stands for many words, each of them rare.
        self._surprise[UNKNOWN] = self.highest_log_perplexity = math.log(smoothed.sum())

    @classmethod
    def count(
        cls, texts: Sequence[Sequence[str]], size: int, min_count: int, also: Iterable[str] = ()
    ) -> Self:
        """The commonest words of the texts, and then those of `also` while there is room."""
        counts = Counter(word for text in texts for word in text)
        holders = Counter(word for text in texts for word in set(text))
        common = [word for word, count in counts.most_common(size) if count >= min_count]
        words = list(dict.fromkeys([*common, *also]))[:size]
        known = set(words)
        return cls(
            words,
            [0, 0, *(counts[word] for word in words)],
            [0, sum(not known.issuperset(text) for text in texts), *(holders[word] for word in words)],
            len(texts),
        )

    def __len__(self) -> int:
        return len(self.counts)

    def ids(self, words: Iterable[str]) -> Ids:
        """Maps words to ids. The result is never empty, so that a network always has something to read."""
        return np.array([self._ids.get(word, UNKNOWN) for word in words] or [UNKNOWN], np.int32)

    def tf_idf(self, ids: Ids) -> tuple[Ids, Floats]:
        """Each distinct id of a text, in rising order, and its `log(1 + count) * log(N / df)`."""
        distinct, counts = np.unique(ids, return_counts=True)
        return distinct, np.log1p(counts, dtype=np.float32) * self._idf[distinct]

    def log_perplexity(self, ids: Ids) -> float:
        """How badly a text fits the unigram model: the logarithm of `P(w1..wN) ** (-1 / N)`."""
        return float(self._surprise[ids].mean())

    def write(self, path: Path) -> None:
        fields = {"words": self.words, "counts": self.counts, "holders": self.holders, "texts": self.texts}
        path.write_text(json.dumps(fields, separators=(",", ":")), "ascii")

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))


def pad(rows: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """A matrix as wide as the longest row, with `PADDING` after the shorter ones."""
    matrix = np.full((len(rows), max(map(len, rows))), PADDING, rows[0].dtype)
    for line, row in zip(matrix, rows, strict=True):
        line[: len(row)] = row
    return matrix

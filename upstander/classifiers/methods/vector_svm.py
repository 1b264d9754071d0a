"""Word2Vec vectors weighted by TF-IDF, and a polynomial support vector machine.

Dhumale, Dass, Umbrajkaar and Mane, 2025, doi:10.11591/ijece.v15i3.pp3139-3148.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import NonNegativeInt

from upstander.classifiers.methods.classical import Boundary, BoundaryOptions, fit_boundary
from upstander.classifiers.methods.published import MethodOptions, PublishedMethod
from upstander.classifiers.methods.words.vectors import VectorOptions, word_vectors
from upstander.classifiers.methods.words.vocabulary import Ids, Vocabulary
from upstander.classifiers.text.scorers.base import Floats, Progress, Rows, Step, quiet


class VectorSvmOptions(MethodOptions, VectorOptions, BoundaryOptions):
    PAPER: ClassVar[dict[str, Any]] = {
        "tokeniser": "tweet", "drop_punctuation": True, "drop_repeats": True, "stop_words": "drop",
        "stems": True, "vector_window": 2, "keywords": 0, "degree": 3,
    }  # fmt: skip

    keywords: NonNegativeInt = 200
    """How many of the words that best tell the labels apart also keep a TF-IDF feature of their own."""


class VectorSvmScorer(PublishedMethod[VectorSvmOptions]):
    options_class = VectorSvmOptions
    _vocabulary: Vocabulary
    _vectors: Floats
    _keywords: Ids
    _boundaries: list[Boundary]

    def fit(self, train: Rows, dev: Rows | None = None, progress: Progress = quiet) -> Self:
        usable = self._learnable(train)
        texts = [self.options.words(text) for text in train.texts]
        self._vocabulary, self._vectors = word_vectors(texts, self.options)
        progress(Step(0.3))
        ids = self._ids(usable.texts)
        labels = usable.targets >= 0.5
        self._keywords = self._telling_words(ids, labels)
        features = self._features(ids)
        # Each class stands against the rest.
        self._boundaries = [fit_boundary(features, each, usable.weights, self.options) for each in labels.T]
        progress(Step(1))
        return self

    def _ids(self, texts: Sequence[str]) -> list[Ids]:
        return [self._vocabulary.ids(self.options.words(text)) for text in texts]

    def _telling_words(self, texts: Sequence[Ids], labels: Any) -> Ids:
        """Picks the words that say most about the label, by chi-squared."""
        holders, found = (
            np.zeros((len(self._vocabulary), 1)),
            np.zeros((len(self._vocabulary), len(labels.T))),
        )
        for ids, label in zip(texts, labels, strict=True):
            holders[ids] += 1
            found[ids] += label
        expected = holders * labels.mean(axis=0)
        straying = ((found - expected) ** 2 / (expected + 1)).sum(axis=1)
        return np.argsort(-straying, kind="stable")[: self.options.keywords].astype(np.int32)

    def _features(self, texts: Sequence[Ids]) -> Floats:
        size = self._vectors.shape[1]
        features = np.zeros((len(texts), size + len(self._keywords)), np.float32)
        for row, ids in zip(features, texts, strict=True):
            distinct, weights = self._vocabulary.tf_idf(ids)
            row[:size] = weights @ self._vectors[distinct] / (weights.sum() or 1)
            row[size:] = weights @ (distinct[:, None] == self._keywords)
        return features

    def _probabilities(self, texts: Sequence[str]) -> Floats:
        features = self._features(self._ids(texts))
        found = np.column_stack([boundary.probabilities(features) for boundary in self._boundaries])
        return found / found.sum(axis=1, keepdims=True) if self.options.classes else found

    def write(self, folder: Path) -> None:
        self._vocabulary.write(folder / "words.json")
        np.savez_compressed(folder / "vectors.npz", vectors=self._vectors, keywords=self._keywords)
        for number, boundary in enumerate(self._boundaries):
            boundary.write(folder / f"boundary-{number}.npz")

    def read(self, folder: Path) -> None:
        self._vocabulary = Vocabulary.read(folder / "words.json")
        with np.load(folder / "vectors.npz") as arrays:
            self._vectors, self._keywords = arrays["vectors"], arrays["keywords"]
        numbers = range(self.options.classes or 1)
        self._boundaries = [Boundary.read(folder / f"boundary-{number}.npz") for number in numbers]

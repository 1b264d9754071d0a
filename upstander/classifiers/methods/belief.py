"""TF-IDF and unigram perplexity into a deep belief network.

Bai and Malempati, 2023, doi:10.18280/ria.370122.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import PositiveInt

from upstander.classifiers.methods.neural.belief import FEATURES, BeliefOptions, fit_belief_network
from upstander.classifiers.methods.neural.fitting import Dataset, Inputs, Network
from upstander.classifiers.methods.published import MethodOptions, PublishedMethod
from upstander.classifiers.methods.words.vocabulary import PADDING, Ids, Vocabulary
from upstander.classifiers.text.scorers.base import Floats, Progress, Rows, quiet


class TextBeliefOptions(MethodOptions, BeliefOptions):
    # The paper gives no sizes or rates.
    PAPER: ClassVar[dict[str, Any]] = {"tokeniser": "tweet"}

    vocabulary: PositiveInt = 4000
    min_count: PositiveInt = 2


class BeliefScorer(PublishedMethod[TextBeliefOptions]):
    options_class = TextBeliefOptions
    _vocabulary: Vocabulary
    _network: Network

    def fit(self, train: Rows, dev: Rows | None = None, progress: Progress = quiet) -> Self:
        usable = self._learnable(train)
        texts = [self.options.words(text) for text in train.texts]
        self._vocabulary = Vocabulary.count(texts, self.options.vocabulary, self.options.min_count)
        held_out = self._dataset(self._usable(dev)) if dev else None
        self._network = fit_belief_network(self._dataset(usable), self.options, held_out, progress)
        return self

    def _features(self, text: str) -> tuple[Ids, Floats]:
        """The columns that a text fills, and their values, from 0 to 1 as a Boltzmann machine needs them."""
        vocabulary = self._vocabulary
        ids = vocabulary.ids(self.options.words(text))
        columns, weights = vocabulary.tf_idf(ids)
        weights = np.minimum(1, weights / (math.log(2) * math.log(vocabulary.texts)))
        # No text holds padding, so its column is free for the perplexity.
        perplexity = vocabulary.log_perplexity(ids) / vocabulary.highest_log_perplexity
        return np.append(columns, PADDING), np.append(weights, perplexity)

    def _batch(self, features: Sequence[tuple[Ids, Floats]]) -> Inputs:
        matrix = np.zeros((len(features), len(self._vocabulary)), np.float32)
        for row, (columns, values) in zip(matrix, features, strict=True):
            row[columns] = values
        return {FEATURES: matrix}

    def _dataset(self, rows: Rows) -> Dataset:
        features = [self._features(text) for text in rows.texts]
        return Dataset(lambda some: self._batch([features[i] for i in some]), rows.targets, rows.weights)

    def _probabilities(self, texts: Sequence[str]) -> Floats:
        return self._network.probabilities(self._batch([self._features(text) for text in texts]))

    def write(self, folder: Path) -> None:
        self._vocabulary.write(folder / "words.json")
        (folder / "network.onnx").write_bytes(self._network.onnx)

    def read(self, folder: Path) -> None:
        self._vocabulary = Vocabulary.read(folder / "words.json")
        self._network = Network(folder / "network.onnx")

"""The frame of the three methods that run a network along a text's word vectors."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, PositiveInt

from upstander.classifiers.methods.neural.fitting import Dataset, Inputs, Network, fit_network
from upstander.classifiers.methods.neural.schedule import Schedule
from upstander.classifiers.methods.published import MethodOptions, PublishedMethod
from upstander.classifiers.methods.words.vectors import VectorOptions, word_vectors
from upstander.classifiers.methods.words.vocabulary import Vocabulary, pad
from upstander.classifiers.onnx import import_keras
from upstander.classifiers.text.scorers.base import Floats, Progress, Rows, quiet


class WordNetworkOptions(MethodOptions, VectorOptions, Schedule):
    trainable: bool = True
    """Whether the labels tune the word vectors too."""
    max_words: PositiveInt = 100
    dropout: float = Field(0.5, ge=0, lt=1)


class WordNetwork[O: WordNetworkOptions](PublishedMethod[O]):
    _vocabulary: Vocabulary
    _network: Network

    @abstractmethod
    def _layers(self, vectors: Floats) -> tuple[list[Any], Any]:
        """The network's inputs, named as in `_sequences`, and the features that it draws from them."""

    def _sequences(self, text: str) -> Inputs:
        return {"words": self._vocabulary.ids(self.options.words(text)[: self.options.max_words])}

    def fit(self, train: Rows, dev: Rows | None = None, progress: Progress = quiet) -> Self:
        usable = self._learnable(train)
        keras = import_keras()
        # Word vectors need no labels, so they learn from every row.
        texts = [self.options.words(text) for text in train.texts]
        self._vocabulary, vectors = word_vectors(texts, self.options)

        def build() -> Any:
            inputs, features = self._layers(vectors)
            features = keras.layers.Dropout(self.options.dropout)(features)
            return keras.Model(inputs, keras.layers.Dense(usable.targets.shape[1])(features))

        held_out = self._dataset(self._usable(dev)) if dev else None
        self._network = fit_network(build, self.options, self._dataset(usable), held_out, progress)
        return self

    def _dataset(self, rows: Rows) -> Dataset:
        sequences = [self._sequences(text) for text in rows.texts]
        lengths = np.array([max(map(len, each.values())) for each in sequences])
        return Dataset(lambda some: _batch([sequences[i] for i in some]), rows.targets, rows.weights, lengths)

    def _probabilities(self, texts: Sequence[str]) -> Floats:
        return self._network.probabilities(_batch([self._sequences(text) for text in texts]))

    def write(self, folder: Path) -> None:
        self._vocabulary.write(folder / "words.json")
        (folder / "network.onnx").write_bytes(self._network.onnx)

    def read(self, folder: Path) -> None:
        self._vocabulary = Vocabulary.read(folder / "words.json")
        self._network = Network(folder / "network.onnx")


def _batch(sequences: Sequence[Inputs]) -> Inputs:
    return {name: pad([each[name] for each in sequences]) for name in sequences[0]}

"""A bidirectional LSTM on words beside a convolution on characters.

Jebbari and others, 2025, doi:10.11591/ijeecs.v37.i3.pp1758-1771.
"""

from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from upstander.classifiers.methods.neural.fitting import Inputs
from upstander.classifiers.methods.neural.layers import convolve, embed
from upstander.classifiers.methods.word_network import WordNetwork, WordNetworkOptions
from upstander.classifiers.methods.words.vocabulary import Vocabulary
from upstander.classifiers.onnx import import_keras
from upstander.classifiers.text.scorers.base import Floats, Progress, Rows, quiet

_ALPHABET = 1000


class HybridOptions(WordNetworkOptions):
    PAPER: ClassVar[dict[str, Any]] = {
        "tokeniser": "tweet", "stop_words": "drop", "lemmas": True,
        "vector_size": 300, "units": 128, "word_filters": 128, "character_filters": 64,
        "character_region": 3, "rate": 1e-3, "rate_shape": "constant", "epochs": 4,
    }  # fmt: skip

    branches: Literal["both", "words", "characters"] = "both"
    units: PositiveInt = 48
    """In each direction."""
    word_dropout: float = Field(0.2, ge=0, lt=1)
    word_filters: NonNegativeInt = 0
    """The filters of a convolution over the words too, beside the LSTM."""
    character_size: PositiveInt = 16
    character_filters: PositiveInt = 96
    character_region: PositiveInt = 5
    max_characters: PositiveInt = 500
    epochs: PositiveInt = 2


class HybridScorer(WordNetwork[HybridOptions]):
    options_class = HybridOptions
    _alphabet: Vocabulary

    def fit(self, train: Rows, dev: Rows | None = None, progress: Progress = quiet) -> Self:
        self._alphabet = Vocabulary.count(self._learnable(train).texts, _ALPHABET, self.options.min_count)
        return super().fit(train, dev, progress)

    def _sequences(self, text: str) -> Inputs:
        sequences = {} if self.options.branches == "characters" else dict(super()._sequences(text))
        if self.options.branches != "words":
            sequences["characters"] = self._alphabet.ids(text[: self.options.max_characters])
        return sequences

    def _layers(self, vectors: Floats) -> tuple[list[Any], Any]:
        keras, options = import_keras(), self.options
        inputs, features = [], []
        if options.branches != "characters":
            words, sequence, mask = embed("words", vectors, options.trainable)
            sequence = keras.layers.Dropout(options.word_dropout)(sequence)
            inputs.append(words)
            features.append(keras.layers.Bidirectional(keras.layers.LSTM(options.units))(sequence, mask=mask))
            if options.word_filters:
                features.append(convolve(sequence, mask, options.word_filters, region=3))
        if options.branches != "words":
            shape = (len(self._alphabet), options.character_size)
            start = np.random.default_rng(options.seed).normal(0, 0.3, shape).astype(np.float32)
            characters, sequence, mask = embed("characters", start, trainable=True)
            inputs.append(characters)
            features.append(convolve(sequence, mask, options.character_filters, options.character_region))
        return inputs, keras.ops.concatenate(features, axis=1)

    def write(self, folder: Path) -> None:
        super().write(folder)
        self._alphabet.write(folder / "characters.json")

    def read(self, folder: Path) -> None:
        super().read(folder)
        self._alphabet = Vocabulary.read(folder / "characters.json")

"""TF-IDF-weighted word vectors, noise, and an LSTM trained with a cyclic learning rate.

Rajendra, Kuzhalvaimozhi and Prasad, 2025, doi:10.11591/ijece.v15i1.pp700-710.
"""

import math
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from upstander.classifiers.methods.neural.fitting import Inputs
from upstander.classifiers.methods.neural.layers import convolve, embed, scale
from upstander.classifiers.methods.neural.schedule import RateShape
from upstander.classifiers.methods.word_network import WordNetwork, WordNetworkOptions
from upstander.classifiers.onnx import import_keras
from upstander.classifiers.text.scorers.base import Floats


class CyclicLstmOptions(WordNetworkOptions):
    PAPER: ClassVar[dict[str, Any]] = {
        "tokeniser": "tweet", "stop_words": "drop", "lemmas": True, "stems": True,
        "vector_size": 200, "trainable": False, "rate": 0.05, "batch": 128, "fewest_steps": 0, "epochs": 6,
    }  # fmt: skip

    network: Literal["lstm", "gru", "rnn", "cnn"] = "lstm"
    units: PositiveInt = 64
    noise: NonNegativeFloat = 0.1
    """The standard deviation of the Gaussian noise that is added to the vectors in training."""
    gaussian_dropout: float = Field(0.2, ge=0, lt=1)
    rate_shape: RateShape = "cyclic"
    rate: PositiveFloat = 0.02
    epochs: PositiveInt = 2


class CyclicLstmScorer(WordNetwork[CyclicLstmOptions]):
    options_class = CyclicLstmOptions

    def _sequences(self, text: str) -> Inputs:
        ids = super()._sequences(text)["words"]
        distinct, weights = self._vocabulary.tf_idf(ids)
        # A word of middling rarity weighs about 1, however many texts there were.
        middling = math.log(2) * math.log(self._vocabulary.texts) / 2
        return {"words": ids, "weights": weights[np.searchsorted(distinct, ids)] / middling}

    def _layers(self, vectors: Floats) -> tuple[list[Any], Any]:
        keras, options = import_keras(), self.options
        words, sequence, mask = embed("words", vectors, options.trainable)
        weights = keras.Input((None,), name="weights")
        sequence = keras.layers.GaussianNoise(options.noise)(scale(sequence, weights))
        sequence = keras.layers.GaussianDropout(options.gaussian_dropout)(sequence)
        if options.network == "cnn":
            return [words, weights], convolve(sequence, mask, options.units, region=3)
        recurrent = {"lstm": keras.layers.LSTM, "gru": keras.layers.GRU, "rnn": keras.layers.SimpleRNN}
        return [words, weights], recurrent[options.network](options.units)(sequence, mask=mask)

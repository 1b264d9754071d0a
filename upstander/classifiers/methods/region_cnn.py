"""Parallel convolutions over Word2Vec vectors, each reading a region of a few words.

Ong, Zabidi, Ramli and Sheikh, 2020, doi:10.11591/ijai.v9.i2.pp212-220.
"""

from typing import Any, ClassVar

from pydantic import Field, PositiveInt

from upstander.classifiers.methods.neural.layers import convolve, embed
from upstander.classifiers.methods.word_network import WordNetwork, WordNetworkOptions
from upstander.classifiers.onnx import import_keras
from upstander.classifiers.text.scorers.base import Floats


class RegionCnnOptions(WordNetworkOptions):
    PAPER: ClassVar[dict[str, Any]] = {
        "tokeniser": "tweet", "split_hashtags": True, "drop_numbers": True, "stop_words": "drop",
        "lemmas": True, "stems": True,
        "trainable": False, "regions": (3, 3, 3), "maps": 200, "rate": 1e-3, "rate_shape": "constant",
        "epochs": 5,
    }  # fmt: skip

    regions: tuple[PositiveInt, ...] = Field((1, 2, 3), min_length=1)
    maps: PositiveInt = 64
    """The feature maps of each region."""


class RegionCnnScorer(WordNetwork[RegionCnnOptions]):
    options_class = RegionCnnOptions

    def _layers(self, vectors: Floats) -> tuple[list[Any], Any]:
        words, sequence, mask = embed("words", vectors, self.options.trainable)
        features = [convolve(sequence, mask, self.options.maps, region) for region in self.options.regions]
        return [words], import_keras().ops.concatenate(features, axis=1)

"""The image network: a frozen backbone whose features, with TF-IDF of the words, feed a deep belief network.

A model is a folder that holds the three files named here and a manifest.
"""

import math
import re
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from upstander.classifiers.manifest import checked_version
from upstander.classifiers.odds import logit, sigmoid
from upstander.classifiers.onnx import open_session
from upstander.classifiers.text.normalise import normalise
from upstander.errors import UpstanderError

_STORED = np.dtype("<f2")


def encode_features(vector: NDArray[np.float32]) -> bytes:
    return (vector / np.linalg.norm(vector)).astype(_STORED).tobytes()


def decode_features(features: bytes) -> NDArray[np.float32]:
    return np.frombuffer(features, _STORED).astype(np.float32)


BACKBONE_FILE = "backbone.onnx"
BELIEF_FILE = "belief.onnx"
HEAD_FILE = "head.json"
# Eleven patches a side: under half the work of the usual sixteen.
BACKBONE_SIDE = 154
# ImageNet's colours, which the backbone was trained to expect, on a scale of 255.
_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
_DEVIATION = np.array([58.395, 57.12, 57.375], np.float32)


class DamagedImageModelError(UpstanderError):
    def __init__(self, folder: Path, fault: str) -> None:
        remedy = "Restore it, reinstall Upstander or run `upstander train --images`"
        super().__init__(f"Cannot use the image model in {folder}: {fault}. {remedy}.")


def check_model(model: Path) -> None:
    checked_version(model, DamagedImageModelError)
    if not (model / HEAD_FILE).exists():
        raise DamagedImageModelError(model, "it is a model of another kind")


def count_words(words: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", normalise(words)))


class Backbone:
    def __init__(self, model: Path) -> None:
        self._session = open_session(model / BACKBONE_FILE)

    def features(self, frame: Image.Image) -> bytes:
        small = frame.resize((BACKBONE_SIDE, BACKBONE_SIDE), Image.Resampling.BICUBIC, reducing_gap=2)
        pixels = (np.asarray(small, np.float32) - _MEAN) / _DEVIATION
        [[vector]] = self._session.run(None, {"pixels": pixels[None]})
        return encode_features(vector)


class Head(msgspec.Struct, frozen=True):
    """The scaling of the belief network's inputs, and the calibration of its output."""

    mean: list[float]
    deviation: list[float]
    idf: dict[str, float]
    slope: float = 1.0
    shift: float = 0.0
    """With `slope`, turns the network's log odds into those seen on pictures that it had not learnt."""

    def inputs(self, features: bytes, words: str) -> NDArray[np.float32]:
        counts = count_words(words)
        tfidf = np.array([math.log1p(counts[word]) * idf for word, idf in self.idf.items()])
        pixels = (decode_features(features) - self.mean) / self.deviation
        # Each half comes to about the same length, so neither drowns the other.
        tfidf *= math.sqrt(len(pixels)) / (np.linalg.norm(tfidf) or 1)
        return np.concatenate([pixels, tfidf], dtype=np.float32)

    def calibrated(self, chances: NDArray[np.float32]) -> list[float]:
        return list(sigmoid(self.slope * logit(chances) + self.shift).tolist())


class BeliefNetwork:
    def __init__(self, model: Path) -> None:
        self._head = msgspec.json.decode((model / HEAD_FILE).read_bytes(), type=Head)
        self._session = open_session(model / BELIEF_FILE)

    def score(self, features: bytes, words: str) -> float:
        [[chances]] = self._session.run(None, {"features": self._head.inputs(features, words)[None]})
        return self._head.calibrated(chances)[0]

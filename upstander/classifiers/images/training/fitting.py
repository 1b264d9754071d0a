"""Fitting the belief network to pictures that have already been read."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from upstander.classifiers.images.features import decode_features
from upstander.classifiers.images.network import BELIEF_FILE, HEAD_FILE, Head, count_words, log_odds
from upstander.classifiers.neural.belief import FEATURES, BeliefOptions, feature_lessons, fit_belief_network
from upstander.classifiers.scorers.base import Progress, quiet

OPTIONS = BeliefOptions(
    layers=(64, 32), visible="gaussian", pretrain_epochs=10, epochs=8, batch=32, rate=0.003, dropout=0.3
)
_VOCABULARY = 1_000
_MIN_PICTURES_WITH_WORD = 3
# A handful of pictures needs more passes than a thousand to take the same number of steps.
_MIN_STEPS = 200


@dataclass(frozen=True, slots=True)
class Sample:
    features: bytes
    words: str
    abusive: bool


def fit_head(samples: Sequence[Sample]) -> Head:
    features = np.stack([decode_features(sample.features) for sample in samples])
    pictures_with = Counter(word for sample in samples for word in count_words(sample.words))
    return Head(
        mean=features.mean(axis=0, dtype=float).round(5).tolist(),
        deviation=features.std(axis=0, dtype=float).clip(0.01).round(5).tolist(),
        idf={
            word: round(math.log(len(samples) / count), 3)
            for word, count in pictures_with.most_common(_VOCABULARY)
            if count >= _MIN_PICTURES_WITH_WORD
        },
    )


def matrix(head: Head, samples: Sequence[Sample]) -> NDArray[np.float32]:
    return np.stack([head.inputs(sample.features, sample.words) for sample in samples])


def labels(samples: Sequence[Sample]) -> NDArray[np.float32]:
    return np.array([sample.abusive for sample in samples], np.float32)


def fit_network(
    train: Sequence[Sample], dev: Sequence[Sample], folder: Path, progress: Progress = quiet
) -> list[float]:
    """Write the belief network and its head, calibrated on `dev`, and give the scores of `dev`."""
    head = fit_head(train)
    epochs = max(OPTIONS.epochs, math.ceil(_MIN_STEPS / math.ceil(len(train) / OPTIONS.batch)))
    lessons = feature_lessons(matrix(head, train), labels(train))
    network = fit_belief_network(lessons, OPTIONS.model_copy(update={"epochs": epochs}), progress=progress)

    chances = network.probabilities({FEATURES: matrix(head, dev)})[:, 0].tolist()
    platt = LogisticRegression().fit([[log_odds(chance)] for chance in chances], labels(dev))
    head = msgspec.structs.replace(head, slope=float(platt.coef_[0, 0]), shift=float(platt.intercept_[0]))

    (folder / BELIEF_FILE).write_bytes(network.onnx)
    (folder / HEAD_FILE).write_bytes(msgspec.json.encode(head))
    return [head.calibrated(chance) for chance in chances]

"""Fitting the belief network to pictures that have already been read."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from upstander.classifiers.images.network import Head, count_words, decode_features
from upstander.classifiers.methods.neural.belief import (
    FEATURES,
    BeliefOptions,
    feature_dataset,
    fit_belief_network,
)
from upstander.classifiers.methods.neural.fitting import Network
from upstander.classifiers.odds import logit
from upstander.classifiers.text.scorers.base import Progress, quiet

OPTIONS = BeliefOptions(
    layers=(64, 32), visible="gaussian", pretrain_epochs=10, epochs=8, batch=32, rate=0.003, dropout=0.3
)
_VOCABULARY = 1_000
_MIN_PICTURES_WITH_WORD = 3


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
    train: Sequence[Sample],
    dev: Sequence[Sample],
    progress: Progress = quiet,
    options: BeliefOptions = OPTIONS,
) -> tuple[Head, Network]:
    """The belief network, and its head calibrated on `dev`."""
    head = fit_head(train)
    network = fit_belief_network(
        feature_dataset(matrix(head, train), labels(train)), options, progress=progress
    )
    odds = logit(network.probabilities({FEATURES: matrix(head, dev)}))
    platt = LogisticRegression().fit(odds, labels(dev))
    # A network that does worse than chance has learnt nothing, and must not be read backwards.
    if platt.coef_[0, 0] <= 0:
        return replace(head, slope=0.0, shift=float(logit(np.array(labels(dev).mean())))), network
    return replace(head, slope=float(platt.coef_[0, 0]), shift=float(platt.intercept_[0])), network


def scores(head: Head, network: Network, samples: Sequence[Sample]) -> list[float]:
    return head.calibrated(network.probabilities({FEATURES: matrix(head, samples)})[:, 0])

"""A deep belief network on any matrix of features, from text or from pictures.

Restricted Boltzmann machines are pre-trained one layer at a time, without labels. Their weights then
start an ordinary network, which is tuned with labels.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from upstander.classifiers.methods.neural.fitting import Dataset, Indices, Network, fit_network
from upstander.classifiers.methods.neural.schedule import Schedule
from upstander.classifiers.onnx import import_keras
from upstander.classifiers.text.scorers.base import Floats, Progress, quiet

FEATURES = "features"
"""The name of the network's input."""

_MOMENTUM = 0.9
_WEIGHT_DECAY = 2e-4
# Nothing bounds what Gaussian units reconstruct, so they diverge at the rate that suits binary ones.
_GAUSSIAN_SLOWDOWN = 0.02


class BeliefOptions(Schedule):
    layers: tuple[PositiveInt, ...] = Field((128, 64), min_length=1)
    visible: Literal["binary", "gaussian"] = "binary"
    """Binary suits features from 0 to 1, such as TF-IDF; Gaussian suits those of mean 0 and variance 1."""
    pretrain_epochs: NonNegativeInt = 3
    pretrain_rate: PositiveFloat = 0.05
    dropout: float = Field(0.2, ge=0, lt=1)


def _sigmoid(values: Floats) -> Floats:
    result: Floats = (0.5 + 0.5 * np.tanh(0.5 * values)).astype(np.float32, copy=False)
    return result


@dataclass(slots=True)
class BoltzmannMachine:
    """A restricted Boltzmann machine with binary hidden units."""

    weights: Floats
    visible_bias: Floats
    hidden_bias: Floats
    gaussian: bool

    def hidden(self, visible: Floats) -> Floats:
        return _sigmoid(visible @ self.weights + self.hidden_bias)

    def visible(self, hidden: Floats) -> Floats:
        mean = hidden @ self.weights.T + self.visible_bias
        return mean if self.gaussian else _sigmoid(mean)

    def directions(self, seen: Floats, random: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """One step of contrastive divergence: which way to move the weights and the two biases."""
        hidden = self.hidden(seen)
        dreamt = self.visible((random.random(hidden.shape, np.float32) < hidden).astype(np.float32))
        hidden_dreamt = self.hidden(dreamt)
        return (
            (seen.T @ hidden - dreamt.T @ hidden_dreamt) / len(seen) - _WEIGHT_DECAY * self.weights,
            (seen - dreamt).mean(axis=0),
            (hidden - hidden_dreamt).mean(axis=0),
        )


def pretrain(train: Dataset, options: BeliefOptions) -> list[BoltzmannMachine]:
    """A machine for each layer, fitted to what the ones beneath it make of the features."""
    random = np.random.default_rng(options.seed)
    stack: list[BoltzmannMachine] = []

    def beneath(rows: Indices) -> Floats:
        values: Floats = train.inputs(rows)[FEATURES]
        for machine in stack:
            values = machine.hidden(values)
        return values

    for units in options.layers:
        gaussian = options.visible == "gaussian" and not stack
        mean = beneath(random.permutation(len(train.targets))[:2000]).mean(axis=0)
        # Starting each visible unit at its own frequency spares the hidden ones from learning it.
        share = mean.clip(1e-4, 1 - 1e-4)
        machine = BoltzmannMachine(
            weights=random.normal(0, 0.01 if gaussian else 0.1, (len(mean), units)).astype(np.float32),
            visible_bias=mean if gaussian else np.log(share / (1 - share)),
            hidden_bias=np.zeros(units, np.float32),
            gaussian=gaussian,
        )
        rate = options.pretrain_rate * (_GAUSSIAN_SLOWDOWN if gaussian else 1)
        parameters = (machine.weights, machine.visible_bias, machine.hidden_bias)
        speeds = [np.zeros_like(each) for each in parameters]
        for _ in range(options.pretrain_epochs):
            for rows in train.batches(options.batch, random):
                directions = machine.directions(beneath(rows), random)
                for parameter, speed, direction in zip(parameters, speeds, directions, strict=True):
                    speed *= _MOMENTUM
                    speed += rate * direction
                    parameter += speed
        stack.append(machine)
    return stack


def feature_dataset(features: Any, targets: Floats, weights: Floats | None = None) -> Dataset:
    """Makes a data set of a NumPy or SciPy matrix, with a target from 0 to 1 for each row or class."""
    dense: Callable[[Any], Any] = np.asarray if isinstance(features, np.ndarray) else lambda m: m.toarray()
    targets = np.asarray(targets, np.float32)
    return Dataset(
        lambda rows: {FEATURES: dense(features[rows]).astype(np.float32, copy=False)},
        targets[:, None] if targets.ndim == 1 else targets,
        np.ones(len(targets), np.float32) if weights is None else weights.astype(np.float32),
    )


def fit_belief_network(
    train: Dataset, options: BeliefOptions, dev: Dataset | None = None, progress: Progress = quiet
) -> Network:
    keras = import_keras()
    stack = pretrain(train, options)

    def build() -> Any:
        features = values = keras.Input((len(stack[0].weights),), name=FEATURES)
        for machine in stack:
            layer = keras.layers.Dense(len(machine.hidden_bias), activation="sigmoid")
            values = keras.layers.Dropout(options.dropout)(layer(values))
            layer.set_weights([machine.weights, machine.hidden_bias])
        return keras.Model([features], keras.layers.Dense(train.targets.shape[1])(values))

    return fit_network(build, options, train, dev, progress)

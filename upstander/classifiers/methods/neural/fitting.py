"""The one loop that fits the published networks, and the network that comes out of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.methods.neural.schedule import Schedule
from upstander.classifiers.onnx import import_keras, onnx_content, open_session, to_onnx
from upstander.classifiers.text.scorers.base import Floats, Progress, Step
from upstander.errors import UpstanderError

Indices = NDArray[np.intp]
Inputs = Mapping[str, NDArray[Any]]

# Rows are sorted by length within this many batches: little padding, and still well shuffled.
_BATCHES_SORTED_TOGETHER = 30


@dataclass(frozen=True, slots=True)
class Dataset:
    """Rows for a network to learn from."""

    inputs: Callable[[Indices], Inputs]
    """The network's named inputs for some of the rows. Made a batch at a time, to save memory."""
    targets: Floats
    """One column for yes or no, or one for each of several classes. NaN: the source lacks that class."""
    weights: Floats
    lengths: NDArray[Any] | None = None

    def batches(self, size: int, random: np.random.Generator) -> list[Indices]:
        order = random.permutation(len(self.targets))
        if self.lengths is not None:
            group = np.arange(len(order)) // (size * _BATCHES_SORTED_TOGETHER)
            order = order[np.lexsort((self.lengths[order], group))]
        return [order[start : start + size] for start in random.permutation(range(0, len(order), size))]


class Network:
    """A fitted network, as ONNX."""

    def __init__(self, source: bytes | Path) -> None:
        """Opens the network. Given a path, it keeps no second copy of the weights in memory."""
        self._source = source
        self._session = open_session(source)

    @property
    def onnx(self) -> bytes:
        return onnx_content(self._source)

    def probabilities(self, inputs: Inputs) -> Floats:
        """Runs the network: a row for each input, and a column for each column of the targets."""
        found: Floats = self._session.run(None, inputs)[0]
        return found.clip(0, 1)


def fit_network(
    build: Callable[[], Any], schedule: Schedule, train: Dataset, dev: Dataset | None, progress: Progress
) -> Network:
    """Fit the Keras model that `build` makes. It has a list of named inputs, and gives logits."""
    keras = import_keras()
    keras.utils.set_random_seed(schedule.seed)
    random = np.random.default_rng(schedule.seed)
    model = build()
    optimiser = keras.optimizers.Adam(schedule.rate)
    learn, predict = _compile(model, optimiser)

    for epoch in range(schedule.epochs):
        batches = train.batches(schedule.batch_for(len(train.targets)), random)
        losses = []
        for number, rows in enumerate(batches):
            elapsed = epoch + number / len(batches)
            rate = np.float32(schedule.rate_at(elapsed))
            losses.append(float(learn(train.inputs(rows), train.targets[rows], train.weights[rows], rate)))
            progress(Step(elapsed / schedule.epochs))
        figures = {"loss": float(np.average(losses, weights=[len(rows) for rows in batches]))}
        if not np.isfinite(figures["loss"]):
            raise UpstanderError("Training diverged. Lower the scorer's `rate` option and train again.")
        if dev is not None and len(dev.targets):
            figures |= _dev_figures(predict, dev, schedule.batch)
        progress(Step((epoch + 1) / schedule.epochs, figures))

    squash = keras.layers.Activation("sigmoid" if train.targets.shape[1] == 1 else "softmax")
    served = keras.Model(model.inputs, squash(model.outputs[0]))
    served([np.ones([n or 1 for n in each.shape], each.dtype) for each in model.inputs])
    return Network(to_onnx(served))


def _losses(logits: Any, targets: Any) -> Any:
    ops = import_keras().ops
    if targets.shape[1] == 1:
        return ops.binary_crossentropy(targets, logits, from_logits=True)[:, 0]
    # A source with only "negative" and "positive" says which of those two is likelier, and nothing
    # about "neutral": so the classes that it lacks sit out of the softmax.
    lacking = ops.isnan(targets)
    likelihoods = ops.log_softmax(ops.where(lacking, -1e4, logits))
    return -ops.sum(ops.where(lacking, 0.0, targets) * likelihoods, axis=1)


def _compile(model: Any, optimiser: Any) -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Trace a training step and a prediction once, for batches of any size and length."""
    import tensorflow as tf

    def predict(inputs: Any, training: bool = False) -> Any:
        return model([inputs[each.name] for each in model.inputs], training=training)

    def learn(inputs: Any, targets: Any, weights: Any, rate: Any) -> Any:
        optimiser.learning_rate.assign(rate)
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(_losses(predict(inputs, training=True), targets) * weights)
        optimiser.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
        return loss

    optimiser.build(model.trainable_variables)
    inputs = {each.name: tf.TensorSpec(each.shape, each.dtype) for each in model.inputs}
    signature = [inputs, tf.TensorSpec(model.outputs[0].shape), tf.TensorSpec([None]), tf.TensorSpec([])]
    return (
        tf.function(learn, input_signature=signature, autograph=False),
        tf.function(lambda batch: predict(batch), input_signature=[inputs], autograph=False),
    )


def _dev_figures(predict: Callable[..., Any], dev: Dataset, batch: int) -> dict[str, float]:
    from sklearn.metrics import roc_auc_score

    batches = dev.batches(batch, np.random.default_rng(0))
    logits = np.concatenate([predict(dev.inputs(rows)) for rows in batches])
    order = np.concatenate(batches)
    targets = dev.targets[order]
    figures = {"dev_loss": float(np.mean(np.asarray(_losses(logits, targets)) * dev.weights[order]))}
    labels = targets[:, 0] >= 0.5
    if targets.shape[1] == 1 and 0 < labels.sum() < len(labels):
        figures["dev_auc"] = float(roc_auc_score(labels, logits[:, 0]))
    return figures

"""Fine-tuning within a budget of time, with a checkpoint to resume from."""

import time
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import keras
import numpy as np
import tensorflow as tf
from sklearn.metrics import roc_auc_score

from upstander.classifiers.text.scorers.base import HEADS, Floats, Progress, Rows, Step
from upstander.classifiers.training.encoder.network import Network

if TYPE_CHECKING:
    from upstander.classifiers.text.scorers.encoder import EncoderOptions

Tokens = Sequence[Sequence[int]]

_HEAD_WEIGHTS = [1.0] + [0.3] * (len(HEADS) - 1)
_EARLY_WEIGHT = 0.5
_BATCH_TOKENS, _BATCH_ROWS = 1000, 64
# Rows are grouped by length within slices of about this many: more would delay the rarer lengths.
_SLICE_ROWS = 6000
_WARM_UP = 0.03
_DROPOUT = 0.1
_CURVE_POINTS, _CURVE_ROWS = 12, 600
_CHECKPOINT_SECONDS = 120


def fine_tune(
    network: Network,
    options: "EncoderOptions",
    train: tuple[Rows, Tokens],
    dev: tuple[Rows, Tokens] | None,
    progress: Progress,
    checkpoint: Path | None,
) -> None:
    """The rate falls to zero as the minutes or the passes run out, so a slow machine still ends well."""
    rows, tokens = train
    optimiser = keras.optimizers.Adam(options.rate, beta_2=0.99, epsilon=1e-6, global_clipnorm=1.0)
    optimiser.build(network.trainable)
    state = [*network.trainable, *optimiser.variables]
    position, seconds = _resume(checkpoint, state)
    token_spec = tf.TensorSpec((None, None), tf.int32)
    traced = partial(tf.function, autograph=False)
    predict = traced(network.__call__, input_signature=[token_spec])

    # Compiled, the update reads each weight once, which takes a third of the time.
    update = traced(lambda gradients: optimiser.apply(gradients, network.trainable), jit_compile=True)

    def learn(batch: Any, targets: Any) -> Any:
        known = tf.math.is_finite(targets)
        with tf.GradientTape() as tape:
            logits = network(batch, _DROPOUT)
            losses = tf.nn.softplus(logits) - tf.where(known, targets, 0.0) * logits
            totals = tf.reduce_sum(tf.where(known, losses, 0.0) * _HEAD_WEIGHTS, (1, 2))
            loss = (totals[-1] + _EARLY_WEIGHT * tf.reduce_sum(totals[:-1])) / _BATCH_ROWS
        gradients = tape.gradient(loss, [weight.value for weight in network.trainable])
        update([tf.convert_to_tensor(gradient) for gradient in gradients])
        return totals[-1]

    step = traced(learn, input_signature=[token_spec, tf.TensorSpec((None, len(HEADS)))])
    started, saved = time.monotonic() - seconds, seconds
    done, loss, seen = 0.0, 0.0, 0
    for now, batch in _batches(rows, tokens, position, options.seed):
        seconds = time.monotonic() - started
        before, done = done, min(1.0, max(seconds / (60 * options.minutes), now / options.passes))
        optimiser.learning_rate = options.rate * min((done + 1e-3) / _WARM_UP, (1 - done) / 0.7, 1)
        loss += float(step(np.array([tokens[i] for i in batch], np.int32), rows.targets[batch]))
        seen += len(batch)
        figures = {}
        if int(done * _CURVE_POINTS) > int(before * _CURVE_POINTS):
            figures = {"loss": loss / seen, "passes": now, **(_measure(predict, *dev) if dev else {})}
            loss, seen = 0.0, 0
        progress(Step(done, figures))
        if checkpoint and (done == 1 or seconds > saved + _CHECKPOINT_SECONDS):
            _save(checkpoint, state, now, saved := seconds)
        if done == 1:
            return


def _batches(rows: Rows, tokens: Tokens, start: float, seed: int) -> Iterator[tuple[float, list[int]]]:
    """Batches for ever, each with its place in passes. A row comes up `weight` times in a pass.

    Its turns depend on its text alone, so a resumed run goes on where it stopped, also if rows were added.
    """
    phases = np.array([zlib.crc32(text.encode()[::-1], seed) / 2**32 for text in rows.texts])
    span = min(1 / max(1.0, float(rows.weights.max())), _SLICE_ROWS / float(rows.weights.sum()))
    random = np.random.default_rng(seed)
    for begin in count(start, span):
        turns = np.floor((begin + span) * rows.weights + phases) - np.floor(begin * rows.weights + phases)
        by_length = defaultdict(list)
        for index in random.permutation(np.flatnonzero(turns)):
            by_length[len(tokens[index])].append(index)
        batches = [
            part.tolist()
            for length, group in by_length.items()
            for part in np.array_split(group, -(-len(group) // min(_BATCH_ROWS, _BATCH_TOKENS // length + 1)))
        ]
        for number, index in enumerate(random.permutation(len(batches))):
            yield begin + span * number / len(batches), batches[index]


def _measure(predict: Any, rows: Rows, tokens: Tokens) -> dict[str, float]:
    known = np.flatnonzero(~np.isnan(rows.targets[:, 0]))
    sample = np.random.default_rng(0).permutation(known)[:_CURVE_ROWS]
    if len(set(rows.labels[sample])) < 2:
        return {}
    logits: Floats = np.array([predict(np.array([tokens[i]], np.int32))[-1, 0, 0] for i in sample])
    loss = np.logaddexp(0, logits) - rows.targets[sample, 0] * logits
    return {"dev_loss": float(loss.mean()), "dev_auc": float(roc_auc_score(rows.labels[sample], logits))}


def _save(path: Path, state: Sequence[Any], position: float, seconds: float) -> None:
    draft = path.with_name(f"{path.name}.new.npz")
    np.savez(draft, *(variable.numpy() for variable in state), position=position, seconds=seconds)
    draft.replace(path)


def _resume(path: Path | None, state: Sequence[Any]) -> tuple[float, float]:
    if path is None or not path.exists():
        return 0.0, 0.0
    with np.load(path) as saved:
        for number, variable in enumerate(state):
            variable.assign(saved[f"arr_{number}"])
        return float(saved["position"]), float(saved["seconds"])

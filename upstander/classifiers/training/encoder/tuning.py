"""Fine-tuning within a budget, with a checkpoint to resume from."""

import time
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from upstander.classifiers.odds import sigmoid
from upstander.classifiers.text.scorers.base import HEADS, Floats, Progress, Rows, Step
from upstander.classifiers.text.scorers.encoder_options import EncoderOptions
from upstander.classifiers.training.encoder.network import Network
from upstander.domain.verdict import SIGNALS

type Tokens = Sequence[Sequence[int]]

_HEAD_WEIGHTS = [1.0] + [0.15 if head in SIGNALS else 0.25 for head in HEADS[1:]]
_EARLY_WEIGHT = 0.4
# The heads start from nothing, and a word is met seldom, so both learn faster than the layers.
_HEAD_RATE, _WORD_RATE = 10, 15
_BATCH_TOKENS, _BATCH_ROWS = 1000, 64
# Rows are grouped by length within slices of about this many: more would delay the rarer lengths.
_SLICE_ROWS = 20_000
_WARM_UP = 0.03
_DROPOUT = 0.1
_CURVE_POINTS, _CURVE_ROWS = 12, 600
_CHECKPOINT_SECONDS = 180


class _Learner:
    """Adam for the layers and the heads. Word vectors get Adagrad, which touches only a batch's words."""

    def __init__(self, network: Network, learns_words: bool) -> None:
        self.network, self.learns_words = network, learns_words
        self.groups = [
            (keras.optimizers.Adam(0.0, beta_2=0.99, epsilon=1e-6), variables, pace)
            for variables, pace in ((network.layer_weights, 1), (network.head_weights, _HEAD_RATE))
            if variables
        ]
        for optimiser, variables, _ in self.groups:
            optimiser.build(variables)
        self.state = [
            one for optimiser, variables, _ in self.groups for one in (*variables, *optimiser.variables)
        ]
        self.squares = np.zeros(len(network.words), np.float32)
        traced = partial(tf.function, autograph=False)
        # Compiled, the update reads each weight once, which takes a third of the time.
        self._update = traced(self._apply, jit_compile=True)
        self._step = traced(
            self._learn, input_signature=[network.input_spec, tf.TensorSpec((None, len(HEADS)))]
        )

    def step(self, tokens: NDArray[np.intp], targets: Floats, rate: float) -> float:
        """Learns from one batch, and returns its summed loss."""
        for optimiser, _, pace in self.groups:
            optimiser.learning_rate = rate * pace
        loss, by_token = self._step(self.network.words[tokens], targets)
        if self.learns_words:
            words, places = np.unique(tokens.ravel(), return_inverse=True)
            gradient = tf.math.unsorted_segment_sum(
                tf.reshape(by_token, (tokens.size, -1)), places, len(words)
            )
            self.squares[words] += np.square(gradient).mean(1)
            self.network.words[words] -= (
                rate * _WORD_RATE * gradient.numpy() / np.sqrt(self.squares[words, None] + 1e-8)
            )
        return float(loss)

    def _learn(self, words: Any, targets: Any) -> tuple[Any, Any]:
        known = tf.math.is_finite(targets)
        with tf.GradientTape() as tape:
            tape.watch(words)
            logits = self.network(words, _DROPOUT)
            losses = tf.nn.softplus(logits) - tf.where(known, targets, 0.0) * logits
            totals = tf.reduce_sum(tf.where(known, losses, 0.0) * _HEAD_WEIGHTS, (1, 2))
            loss = (totals[-1] + _EARLY_WEIGHT * tf.reduce_sum(totals[:-1])) / _BATCH_ROWS
        weights = [weight.value for _, variables, _ in self.groups for weight in variables]
        gradients, by_token = tape.gradient(loss, [weights, words if self.learns_words else []])
        self._update(gradients)
        return totals[-1], by_token

    def _apply(self, gradients: Sequence[Any]) -> None:
        clipped = iter(tf.clip_by_global_norm(gradients, 1.0)[0])
        for optimiser, variables, _ in self.groups:
            optimiser.apply(list(islice(clipped, len(variables))), variables)

    def save(self, path: Path, steps: int, seconds: float) -> None:
        draft, state = path.with_name(f"{path.name}.new.npz"), (variable.numpy() for variable in self.state)
        np.savez(draft, *state, words=self.network.words, squares=self.squares, steps=steps, seconds=seconds)
        draft.replace(path)

    def resume(self, path: Path | None) -> tuple[int, float]:
        """Takes up a checkpoint if there is one, and returns the steps and seconds that it had taken."""
        if path is None or not path.exists():
            return 0, 0.0
        with np.load(path) as saved:
            for number, variable in enumerate(self.state):
                variable.assign(saved[f"arr_{number}"])
            self.network.words, self.squares = saved["words"], saved["squares"]
            return int(saved["steps"]), float(saved["seconds"])


def fine_tune(
    network: Network,
    options: EncoderOptions,
    train: tuple[Rows, Tokens],
    dev: tuple[Rows, Tokens] | None,
    progress: Progress,
    checkpoint: Path | None,
) -> None:
    """Trains the network. The rate falls to zero as the budget runs out."""
    (rows, tokens), learner = train, _Learner(network, learns_words=not options.frozen)
    steps, seconds = learner.resume(checkpoint)
    started, saved = time.monotonic() - seconds, seconds
    done, loss, seen = 0.0, 0.0, 0
    for step, (passes, batch) in islice(enumerate(_batches(rows, tokens, options.seed), 1), steps, None):
        seconds = time.monotonic() - started
        before, done = done, options.share_done(step, passes, seconds)
        rate = options.rate * min((done + 1e-3) / _WARM_UP, (1 - done) / 0.7, 1)
        loss += learner.step(np.array([tokens[i] for i in batch]), rows.targets[batch], rate)
        seen += len(batch)
        figures = {}
        if int(done * _CURVE_POINTS) > int(before * _CURVE_POINTS):
            figures = {"loss": loss / seen, "passes": passes, **(_measure(network, *dev) if dev else {})}
            loss, seen = 0.0, 0
        progress(Step(done, figures))
        if checkpoint and (done == 1 or seconds > saved + _CHECKPOINT_SECONDS):
            learner.save(checkpoint, step, saved := seconds)
        if done == 1:
            return


def _batches(rows: Rows, tokens: Tokens, seed: int) -> Iterator[tuple[float, list[int]]]:
    """Yields batches for ever, each with its place in passes. A row comes up `weight` times in a pass."""
    phases = np.array([zlib.crc32(text.encode()[::-1], seed) / 2**32 for text in rows.texts])
    span = min(1 / max(1.0, float(rows.weights.max())), _SLICE_ROWS / float(rows.weights.sum()))
    random = np.random.default_rng(seed)
    for begin in count(0, span):
        turns = np.floor((begin + span) * rows.weights + phases) - np.floor(begin * rows.weights + phases)
        batches = _by_length(tokens, random.permutation(np.flatnonzero(turns)).tolist())
        for number, index in enumerate(random.permutation(len(batches))):
            yield begin + span * number / len(batches), batches[index]


def _by_length(tokens: Tokens, rows: Sequence[int]) -> list[list[int]]:
    groups = defaultdict(list)
    for row in rows:
        groups[len(tokens[row])].append(row)
    return [
        part.tolist()
        for length, group in groups.items()
        for part in np.array_split(group, -(-len(group) // min(_BATCH_ROWS, _BATCH_TOKENS // length + 1)))
    ]


def _measure(network: Network, rows: Rows, tokens: Tokens) -> dict[str, float]:
    batches = _by_length(tokens, range(min(len(rows), _CURVE_ROWS)))
    logits = [network.predict(np.array([tokens[i] for i in batch]))[:, 0] for batch in batches]
    return rows.take(np.concatenate(batches)).figures(sigmoid(np.concatenate(logits)))

"""A BERT encoder in Keras, for batches of equal length: no padding, so no mask and no wasted work."""

from collections.abc import Mapping, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from upstander.classifiers.text.scorers.base import Floats
from upstander.classifiers.training.encoder.pretrained import PLACES, WORDS


class Network:
    """Weights keep their published names, and `head.N` is what scores a text after N layers."""

    def __init__(
        self, weights: Mapping[str, Floats], layers: int, frozen: int, attention_heads: int, precision: str
    ) -> None:
        self.layers, self.attention_heads, self.precision = layers, attention_heads, precision
        self.words = weights[WORDS].copy()
        """Looked up outside the network, as they are in serving."""
        # Sorted, since a checkpoint knows them by position.
        self.weights = {
            name: keras.Variable(value) for name, value in sorted(weights.items()) if name != WORDS
        }
        learning = tuple(f"encoder.layer.{layer}." for layer in range(frozen, layers))
        self.layer_weights = [weight for name, weight in self.weights.items() if name.startswith(learning)]
        self.head_weights = [weight for name, weight in self.weights.items() if name.startswith("head.")]
        self.input_spec = tf.TensorSpec((None, None, self.words.shape[1]))
        self._traced = tf.function(self.__call__, input_signature=[self.input_spec], autograph=False)
        self._peaks: dict[str, Any] | None = None

    def arrays(self) -> dict[str, Floats]:
        return {name: weight.numpy() for name, weight in self.weights.items()} | {WORDS: self.words}

    def predict(self, tokens: Any) -> Floats:
        """The last stage's logits, by text and head."""
        logits: Floats = self._traced(self.words[tokens])[-1].numpy()
        return logits

    def __call__(self, words: Any, dropout: float = 0) -> Any:
        """The logits of each stage, by text and head, from the vectors of the texts' words."""
        rows, length = tf.shape(words)[0], tf.shape(words)[1]
        states = words + self.weights[PLACES][:length]
        states += self.weights["embeddings.token_type_embeddings.weight"][0]
        width = states.shape[-1]
        states = self._norm("embeddings.LayerNorm", tf.reshape(states, (-1, width)))
        states = tf.nn.dropout(states, dropout)
        size = width // self.attention_heads

        def by_head(values: Any) -> Any:
            return tf.transpose(tf.reshape(values, (rows, length, self.attention_heads, size)), (0, 2, 1, 3))

        stages = []
        for layer in range(self.layers):
            at = f"encoder.layer.{layer}"
            query, key, value = (
                by_head(self._dense(f"{at}.attention.self.{part}", states))
                for part in ("query", "key", "value")
            )
            attention = tf.nn.softmax(tf.matmul(query, key, transpose_b=True) * size**-0.5)
            context = tf.reshape(tf.transpose(attention @ value, (0, 2, 1, 3)), (-1, width))
            states += tf.cast(self._dense(f"{at}.attention.output.dense", context), tf.float32)
            states = self._norm(f"{at}.attention.output.LayerNorm", states)
            hidden = _gelu(self._dense(f"{at}.intermediate.dense", states))
            states += tf.cast(self._dense(f"{at}.output.dense", hidden), tf.float32)
            states = self._norm(f"{at}.output.LayerNorm", states)
            if (head := self.weights.get(f"head.{layer + 1}.weight")) is not None:
                vectors = tf.reduce_mean(tf.reshape(states, (rows, length, width)), 1)
                stages.append(
                    tf.matmul(vectors, head, transpose_b=True) + self.weights[f"head.{layer + 1}.bias"]
                )
        return tf.stack(stages)

    def input_peaks(self, texts: Sequence[Sequence[int]]) -> dict[str, Floats]:
        """The largest value that each dense layer is given in each channel, for these tokenised texts."""

        def trace(words: Any) -> Any:
            peaks: dict[str, Any] = {}
            self._peaks = peaks
            self(words)
            self._peaks = None
            return peaks

        run = tf.function(trace, input_signature=[self.input_spec], autograph=False)
        found = [run(self.words[np.array([tokens])]) for tokens in texts]
        return {name: np.max([peaks[name] for peaks in found], 0) for name in found[0]}

    def _dense(self, name: str, inputs: Any) -> Any:
        if self._peaks is not None:
            self._peaks[name] = tf.cast(tf.reduce_max(tf.abs(inputs), 0), tf.float32)
        inputs, weight, bias = (
            tf.cast(values, self.precision)
            for values in (inputs, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])
        )
        return tf.nn.bias_add(tf.matmul(inputs, weight, transpose_b=True), bias)

    def _norm(self, name: str, inputs: Any) -> Any:
        centred = inputs - tf.reduce_mean(inputs, -1, keepdims=True)
        scale = tf.math.rsqrt(tf.reduce_mean(tf.square(centred), -1, keepdims=True) + 1e-12)
        return centred * scale * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


def _gelu(inputs: Any) -> Any:
    """The sigmoid form, which is the cheapest to train and to serve."""
    return inputs * tf.sigmoid(1.702 * inputs)

"""Keras layers over padded sequences. Padding never reaches a result, so no text affects its neighbours."""

from typing import Any

from upstander.classifiers.methods.words.vocabulary import PADDING
from upstander.classifiers.onnx import import_keras
from upstander.classifiers.text.scorers.base import Floats


def embed(name: str, vectors: Floats, trainable: bool) -> tuple[Any, Any, Any]:
    """An input of ids, their vectors, and a mask that is false at padding."""
    keras = import_keras()
    ids = keras.Input((None,), dtype="int32", name=name)
    embedding = keras.layers.Embedding(*vectors.shape, weights=vectors, trainable=trainable)
    return ids, embedding(ids), keras.ops.not_equal(ids, PADDING)


def scale(sequence: Any, weights: Any) -> Any:
    """Multiplies each step of a sequence by its own weight."""
    ops = import_keras().ops
    return sequence * ops.expand_dims(ops.cast(weights, "float32"), -1)


def convolve(sequence: Any, mask: Any, filters: int, region: int) -> Any:
    """A convolution with ReLU, and then each filter's strongest response anywhere in the text."""
    keras = import_keras()
    convolution = keras.layers.Conv1D(filters, region, padding="same", activation="relu")
    return keras.ops.max(scale(convolution(scale(sequence, mask)), mask), axis=1)

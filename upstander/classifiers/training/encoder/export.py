"""The fine-tuned network as a small ONNX graph, with 8-bit weights and ONNX Runtime's fused operators."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from upstander.classifiers.text.scorers.base import Floats
from upstander.classifiers.training.encoder.pretrained import PLACES

_FUSED = "com.microsoft"
_SMOOTHING = 0.6


def quantise(values: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and the scale of each row."""
    scales: Floats = (np.abs(values).max(-1, keepdims=True) / 127 + 1e-12).astype(np.float32)
    return np.rint(values / scales).astype(np.int8), scales


class _Graph:
    def __init__(self, weights: Mapping[str, Floats], peaks: Mapping[str, Floats]) -> None:
        self.weights, self.peaks = weights, peaks
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Adds a node, and returns the name of its output."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        self.nodes.append(helper.make_node(operator, names, [f"node{len(self.nodes)}"], **attributes))
        return f"node{len(self.nodes) - 1}"

    def pair(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def dense(self, inputs: str, *names: str) -> list[str]:
        """Layers that share an input. Its scale is fixed, so no text sways another in its batch."""
        peaks = self.peaks[names[0]] + np.float32(1e-3)
        # A few channels are far larger than the rest. As in SmoothQuant, the weights take on part of that.
        smoothing = peaks**_SMOOTHING
        scale, zero = np.array((peaks / smoothing).max() / 127, np.float32), np.array(128, np.uint8)
        rounded = self.add("QuantizeLinear", self.add("Mul", inputs, 1 / smoothing), scale, zero)
        outputs = []
        for weight, bias in map(self.pair, names):
            whole, scales = quantise(weight * smoothing)
            operands = whole.T, scale, scales[:, 0], zero, "", bias
            outputs.append(self.add("MatMulIntegerToFloat", rounded, *operands, domain=_FUSED))
        return outputs

    def add_and_norm(self, at: str, inputs: str, skipped: str) -> str:
        summed = self.add("Add", *self.dense(inputs, f"{at}.dense"), skipped)
        return self.add("LayerNormalization", summed, *self.pair(f"{at}.LayerNorm"), epsilon=1e-12)


def to_graph(
    weights: Mapping[str, Floats], peaks: Mapping[str, Floats], layers: range, attention_heads: int
) -> bytes:
    """One stage, from the `words` of texts of equal length to each text's logits and vector.

    The lowest stage is given word embeddings. One that another follows also puts out that one's `words`.
    """
    graph, states = _Graph(weights, peaks), "words"
    if layers.start == 0:
        places = weights[PLACES] + weights["embeddings.token_type_embeddings.weight"][0]
        length = graph.add("Shape", states, start=1, end=2)
        states = graph.add("Add", states, graph.add("Slice", places, np.zeros(1, np.int64), length))
        states = graph.add("LayerNormalization", states, *graph.pair("embeddings.LayerNorm"), epsilon=1e-12)
    for layer in layers:
        at = f"encoder.layer.{layer}"
        parts = graph.dense(states, *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        context = graph.add("MultiHeadAttention", *parts, num_heads=attention_heads, domain=_FUSED)
        states = graph.add_and_norm(f"{at}.attention.output", context, states)
        hidden = graph.add("QuickGelu", *graph.dense(states, f"{at}.intermediate.dense"), domain=_FUSED)
        states = graph.add_and_norm(f"{at}.output", hidden, states)
    vector = graph.add("ReduceMean", states, axes=[1], keepdims=0)
    head = graph.pair(f"head.{layers.stop}")
    logits = graph.add("Gemm", vector, *head, transB=1)

    def floats(name: str, *shape: str | int) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    heads, width = head[0].shape
    inputs = [floats("words", "texts", "tokens", width)]
    outputs = [floats(logits, "texts", heads), floats(vector, "texts", width)]
    if f"encoder.layer.{layers.stop}.output.dense.weight" in weights:
        outputs.append(floats(states, "texts", "tokens", width))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    content: bytes = model.SerializeToString()
    return content

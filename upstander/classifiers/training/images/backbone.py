"""The pretrained backbone, from Keras to the 8-bit ONNX file that a model ships with.

python -m upstander.classifiers.training.images.backbone FILE
"""

import math
import sys
import tempfile
from pathlib import Path
from typing import Any

from upstander.classifiers.images.network import BACKBONE_SIDE
from upstander.classifiers.onnx import import_keras, to_onnx

PRESET = "hf://facebook/dinov2-small"


def export_backbone(path: Path) -> None:
    """Download DINOv2 and write it, frozen, as a function from pixels to one vector."""
    keras = import_keras()
    import keras_hub
    from onnxruntime.quantization import quantize_dynamic

    def gelu(values: Any) -> Any:
        # TensorFlow's own is built on an operator that ONNX lacks.
        return values * 0.5 * (1 + keras.ops.erf(values / math.sqrt(2)))

    shape = (BACKBONE_SIDE, BACKBONE_SIDE, 3)
    backbone = keras_hub.models.DINOV2Backbone.from_preset(PRESET, image_shape=shape)
    for layer in backbone.encoder.layers:
        layer.mlp.fc1.activation = gelu
    pixels = keras.Input(shape, name="pixels")
    model = keras.Model(pixels, backbone({"images": pixels})[:, 0])
    model(keras.ops.zeros((1, *shape)))
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "exact.onnx")
        exact.write_bytes(to_onnx(model))
        # Without the narrower range, 8-bit products overflow on processors that have only AVX2.
        quantize_dynamic(exact, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)


if __name__ == "__main__":
    export_backbone(Path(sys.argv[1]))

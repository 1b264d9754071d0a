"""Keras trains the networks and ONNX Runtime serves them. This is the way from one to the other."""

import contextlib
import io
import os
import tempfile
from pathlib import Path
from types import ModuleType
from typing import Any

from upstander.errors import UpstanderError


def import_keras() -> ModuleType:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    # TensorFlow leaves oneDNN off on some processors where it doubles the speed of bfloat16.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    try:
        import keras
    except ImportError as error:
        raise UpstanderError(
            f'Training a network needs {error.name}. In the project\'s folder, run: pip install ".[train]"'
        ) from None
    module: ModuleType = keras
    return module


def to_onnx(model: Any) -> bytes:
    """Converts a Keras model that has been called at least once to an ONNX file's content."""
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        path = Path(folder, "model.onnx")
        model.export(str(path), format="onnx", verbose=False)
        return path.read_bytes()


def onnx_content(model: bytes | Path) -> bytes:
    """Gives the bytes of a network that was just fitted, or that was opened from its file."""
    return model if isinstance(model, bytes) else model.read_bytes()


def open_session(model: bytes | Path, *, plan_memory: bool = True) -> Any:
    """A thread-safe ONNX session that works on its caller's thread alone, so an idle bot uses no CPU."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # The arena would keep the memory of the largest batch for ever.
    options.enable_cpu_mem_arena = False
    # A plan is kept for each shape of input, and takes one large block. That suits texts, but not pictures.
    options.enable_mem_pattern = plan_memory
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

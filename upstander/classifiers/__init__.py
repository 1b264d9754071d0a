"""Text and images in, verdicts out. Knows no chat and no SQL."""

import os

# ONNX Runtime would otherwise report its use to Microsoft, and keep an identifier for the machine.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

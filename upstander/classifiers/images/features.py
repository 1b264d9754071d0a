"""`Picture.features`: the backbone's vector, at unit length and half precision."""

import numpy as np
from numpy.typing import NDArray

_STORED = np.dtype("<f2")


def encode_features(vector: NDArray[np.float32]) -> bytes:
    return (vector / np.linalg.norm(vector)).astype(_STORED).tobytes()


def decode_features(features: bytes) -> NDArray[np.float32]:
    return np.frombuffer(features, _STORED).astype(np.float32)

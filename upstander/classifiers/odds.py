"""Between probabilities and log-odds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_EDGE = 1e-6


def sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    probabilities: NDArray[Any] = 1 / (1 + np.exp(-np.maximum(logits, -50)))
    return probabilities


def logit(probabilities: NDArray[Any]) -> NDArray[Any]:
    logits: NDArray[Any] = np.log((probabilities + _EDGE) / (1 - probabilities + _EDGE))
    return logits

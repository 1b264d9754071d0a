"""Logistic regression with a prior. scikit-learn takes neither starting log-odds nor soft targets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.odds import sigmoid

type Array = NDArray[Any]


def regress(inputs: Any, targets: Array, weights: Array, start: Array | float = 0.0) -> Array:
    """Finds the weights that correct the log-odds in `start`, each drawn to zero by a standard normal prior.

    A column's scale therefore says how far it may move a score. `inputs` may be sparse, or an operator.
    """
    from scipy.optimize import minimize

    transposed, curvature = inputs.T, np.zeros(len(targets))

    def times(matrix: Any, vector: Array) -> Array:
        product: Array = matrix @ vector.astype(matrix.dtype)
        return product

    def loss(found: Array) -> tuple[float, Array]:
        odds = start + times(inputs, found).astype(float)
        chances = sigmoid(odds)
        curvature[:] = weights * chances * (1 - chances)
        value = weights @ (np.logaddexp(0, odds) - targets * odds) + found @ found / 2
        return value, times(transposed, weights * (chances - targets)) + found

    def hessp(_: Array, direction: Array) -> Array:
        return times(transposed, curvature * times(inputs, direction)) + direction

    options = {"gtol": 0.03, "maxiter": 30, "initial_trust_radius": 10.0}
    origin = np.zeros(inputs.shape[1])
    best: Array = minimize(loss, origin, jac=True, hessp=hessp, method="trust-ncg", options=options).x
    return best

"""A polynomial SVM, a logistic regression or naive Bayes: fitted by scikit-learn, kept as plain arrays."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveFloat

from upstander.classifiers.text.scorers.base import Floats, Options

Array = NDArray[Any]

# A rare word's feature is dozens of deviations from its mean, and a polynomial would make that millions.
_FARTHEST = 5


class BoundaryOptions(Options):
    classifier: Literal["svm", "logistic", "bayes"] = "svm"
    degree: int = Field(2, ge=1, le=8)
    """The `d` of the SVM's kernel, `(x·y + 1)^d`."""
    cost: PositiveFloat = 1
    """The `C` of the SVM or the logistic regression: lower is smoother."""
    max_rows: int = Field(12_000, ge=2)
    """After oversampling. An SVM's time grows with the square of its rows."""


@dataclass(frozen=True, slots=True)
class Boundary:
    """A fitted classifier of any of the three kinds: a sum of kernels, squares and weighted features."""

    centre: Array
    spread: Array
    support: Array
    dual: Array
    degree: Array
    squares: Array
    linear: Array
    calibration: Array
    """The slope and the intercept that turn a margin into log-odds."""

    def scale(self, features: Floats) -> Array:
        """Standardises features, and shrinks them so that `x·y` is about 1 however many there are."""
        deviations = ((features - self.centre) / self.spread).clip(-_FARTHEST, _FARTHEST)
        scaled: Array = deviations / np.sqrt(len(self.centre))
        return scaled

    def margins(self, features: Floats) -> Array:
        scaled = self.scale(features)
        kernels = (scaled @ self.support.T + 1) ** int(self.degree)
        margins: Array = kernels @ self.dual + scaled**2 @ self.squares + scaled @ self.linear
        return margins

    def probabilities(self, features: Floats) -> Floats:
        slope, intercept = self.calibration
        odds = np.exp((slope * self.margins(features) + intercept).clip(-30, 30))
        found: Floats = (odds / (1 + odds)).astype(np.float32)
        return found

    def write(self, path: Path) -> None:
        np.savez_compressed(path, **asdict(self))

    @classmethod
    def read(cls, path: Path) -> Self:
        with np.load(path) as arrays:
            return cls(**arrays)


def oversample(labels: NDArray[np.bool_], most: int, random: np.random.Generator) -> NDArray[np.intp]:
    """Picks as many rows of each label: the rarer is repeated, and the commoner thinned to fit."""
    groups = [random.permutation(np.flatnonzero(labels == label)) for label in (False, True)]
    each = min(max(map(len, groups)), most // 2)
    return np.concatenate([np.resize(group, each) for group in groups])


def fit_boundary(
    features: Floats, labels: NDArray[np.bool_], weights: Floats, options: BoundaryOptions
) -> Boundary:
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import GaussianNB
    from sklearn.svm import SVC

    width = features.shape[1]
    spread = features.std(axis=0, dtype=np.float64)
    boundary = Boundary(
        centre=features.mean(axis=0, dtype=np.float64),
        spread=np.where(spread > 1e-9, spread, 1),
        support=np.zeros((0, width)),
        dual=np.zeros(0),
        degree=np.array(options.degree),
        squares=np.zeros(width),
        linear=np.zeros(width),
        calibration=np.array([1.0, 0.0]),
    )
    # A repeated row is given once, with that many times the weight, which fits the same and faster.
    chosen = oversample(labels, options.max_rows, np.random.default_rng(options.seed))
    rows, repeats = np.unique(chosen, return_counts=True)
    sample = boundary.scale(features[rows]), labels[rows], weights[rows] * repeats

    if options.classifier == "svm":
        svm = SVC(C=options.cost, kernel="poly", degree=options.degree, gamma=1, coef0=1).fit(*sample)
        boundary = replace(boundary, support=svm.support_vectors_, dual=svm.dual_coef_[0])
    elif options.classifier == "logistic":
        regression = LogisticRegression(alpha=1 / options.cost, max_iter=1000).fit(*sample)
        boundary = replace(boundary, linear=regression.coef_[0])
    else:
        bayes = GaussianNB(var_smoothing=0.01).fit(*sample)
        squares, linear = -0.5 / bayes.var_, bayes.theta_ / bayes.var_
        boundary = replace(boundary, squares=squares[1] - squares[0], linear=linear[1] - linear[0])

    # Platt scaling on the rows as they came undoes the oversampling, and supplies the constant term.
    margins = np.concatenate(
        [boundary.margins(part) for part in np.array_split(features, len(labels) // 500 + 1)]
    )
    platt = LogisticRegression().fit(margins[:, None], labels, weights)
    return replace(boundary, calibration=np.array([platt.coef_[0, 0], platt.intercept_[0]]))

"""What scores alone can teach: where this community draws the line, and which scorer to heed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from upstander.classifiers.community.inputs import (
    LINE,
    Array,
    Sample,
    TextInput,
    base_odds,
    text_inputs,
    truths,
    weights,
)
from upstander.classifiers.odds import logit
from upstander.classifiers.regression import regress

# The base model's log-odds at which a curve is given, and how far it may move them at each.
KNOTS = np.array([-7.0, -4.0, -2.5, -1.0, 0.0, 1.0, 2.0, 3.5, 6.0])
_FREEDOM = np.array([0.0, 0.3, 0.7, 1.0, 1.0, 1.0, 1.0, 0.7, 0.0])
# Shifts at two knots are alike over about this distance.
_SMOOTH_OVER = 2.0
_SHAPES = _FREEDOM[:, None] * np.linalg.cholesky(np.exp(-np.abs(KNOTS[:, None] - KNOTS) / _SMOOTH_OVER))
_GENTLEST_SLOPE = 0.2
_TRUST_FREEDOM = 0.15


@dataclass(frozen=True, eq=False)
class Calibration:
    curve: Array = field(default_factory=lambda: np.zeros(len(KNOTS)))
    """The shift at each of `KNOTS`, which does the work of moving the thresholds."""
    trust: dict[str, float] = field(default_factory=dict)
    """How much more to heed each scorer where it differs from the ensemble."""

    def log_odds(self, read: Sequence[TextInput]) -> Array:
        base = base_odds(read)
        odds: Array = base + np.interp(base, KNOTS, self.curve)
        if self.trust:
            odds += _dissent(read, list(self.trust)) @ np.array(list(self.trust.values()))
        return odds

    @classmethod
    def fit(cls, samples: Sequence[Sample]) -> Self:
        read = text_inputs(samples)
        base = base_odds(read)
        scorers = sorted(
            {name for text_input in read if len(text_input.scorers) > 1 for name in text_input.scorers}
        )
        inputs = np.hstack([curve_inputs(base), _dissent(read, scorers) * _TRUST_FREEDOM])
        found = regress(inputs, truths(samples), weights(samples), base - LINE)
        trust = (found[len(KNOTS) :] * _TRUST_FREEDOM).tolist()
        return cls(rising(curve_from(found[: len(KNOTS)])), dict(zip(scorers, trust, strict=True)))


def curve_inputs(base: Array) -> Array:
    """Columns on which `regress` finds a smooth curve, which `curve_from` then gives."""
    return np.column_stack([np.interp(base, KNOTS, shape) for shape in _SHAPES.T])


def curve_from(found: Array) -> Array:
    curve: Array = _SHAPES @ found
    return curve


def rising(curve: Array) -> Array:
    """The nearest curve that keeps the base model's order, so that a worse text never scores less."""
    from scipy.optimize import isotonic_regression

    steep = (1 - _GENTLEST_SLOPE) * KNOTS
    kept: Array = isotonic_regression(curve + steep).x - steep
    return kept


def _dissent(read: Sequence[TextInput], scorers: Sequence[str]) -> Array:
    """How far each scorer stood from the ensemble, in log-odds; zero where only one ran."""
    scores = np.full((len(read), 1 + len(scorers)), 0.5)
    for row, text_input in enumerate(read):
        if len(text_input.scorers) > 1:
            scores[row] = [
                text_input.score,
                *(text_input.scorers.get(name, text_input.score) for name in scorers),
            ]
    odds = logit(scores)
    dissent: Array = np.clip(odds[:, 1:] - odds[:, :1], -3, 3)
    return dissent

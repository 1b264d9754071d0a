"""A community's standard, learnt without words: where it draws the line, and how much each signal counts."""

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
from upstander.classifiers.regression import regress
from upstander.domain.label import AMONG_FRIENDS, STEPS
from upstander.domain.verdict import CATEGORIES, SIGNALS

# The base model's log-odds at which a curve is given, and how far it may move them at each.
KNOTS = np.array([-7.0, -4.0, -2.5, -1.0, 0.0, 1.0, 2.0, 3.5, 6.0])
_FREEDOM = np.array([0.0, 0.3, 0.7, 1.0, 1.0, 1.0, 1.0, 0.7, 0.0])
# Shifts at two knots are alike over about this distance.
_SMOOTH_OVER = 2.0
_SHAPES = _FREEDOM[:, None] * np.linalg.cholesky(np.exp(-np.abs(KNOTS[:, None] - KNOTS) / _SMOOTH_OVER))
_GENTLEST_SLOPE = 0.2

NAMES = (*CATEGORIES, *SIGNALS, AMONG_FRIENDS)
_COLUMNS = {name: column for column, name in enumerate(NAMES)}
# How far a signal at its top step may move the log-odds. Communities differ most on these few.
_DISPUTED = {"profanity": 4.0, "taunting": 2.5, AMONG_FRIENDS: 2.5}
_SIGNAL_FREEDOM = np.array([_DISPUTED.get(name, 1.5) for name in NAMES])


@dataclass(frozen=True, eq=False)
class Standard:
    """With no arguments, it changes nothing."""

    curve: Array = field(default_factory=lambda: np.zeros(len(KNOTS)))
    """The shift at each of `KNOTS`, which does the work of moving the thresholds."""
    signals: dict[str, float] = field(default_factory=dict)
    """The log-odds that each adds at its top step."""
    unknown: tuple[float, float] = (0.0, 0.0)
    """What signals add on average under the line and over it, for a label that was kept without them."""

    def log_odds(self, read: Sequence[TextInput]) -> Array:
        base = base_odds(read)
        odds: Array = base + np.interp(base, KNOTS, self.curve)
        if self.signals:
            added = _levels(read) @ np.array([self.signals.get(name, 0.0) for name in NAMES])
            odds += np.where(_has_signals(read), added, np.where(base >= LINE, *self.unknown[::-1]))
        return odds

    @classmethod
    def fit(cls, samples: Sequence[Sample]) -> Self:
        read = text_inputs(samples)
        base, levels, known = base_odds(read), _levels(read), _has_signals(read)
        typical = np.zeros((2, len(NAMES)))
        for over in (False, True):
            side, labelled = (base >= LINE) == over, np.array([bool(one.origin) for one in samples])
            if (alike := side & known & labelled).any():
                levels[side & ~known] = typical[int(over)] = levels[alike].mean(0)
        inputs = np.hstack([curve_inputs(base), levels * _SIGNAL_FREEDOM])
        curve, added = np.split(regress(inputs, truths(samples), weights(samples), base - LINE), [len(KNOTS)])
        added *= _SIGNAL_FREEDOM
        # The conversation is read after the message is scored, and can only excuse it.
        added[_COLUMNS[AMONG_FRIENDS]] = min(added[_COLUMNS[AMONG_FRIENDS]], 0)
        signals = {name: value for name, value in zip(NAMES, added.tolist(), strict=True) if value}
        under, above = (typical @ added).tolist()
        return cls(rising(curve_from(curve)), signals, (under, above))


def curve_inputs(base: Array) -> Array:
    """Makes the columns on which `regress` finds a smooth curve, which `curve_from` then gives."""
    return np.column_stack([np.interp(base, KNOTS, shape) for shape in _SHAPES.T])


def curve_from(found: Array) -> Array:
    curve: Array = _SHAPES @ found
    return curve


def rising(curve: Array) -> Array:
    """Finds the nearest curve that keeps the base model's order, so that a worse text never scores less."""
    from scipy.optimize import isotonic_regression

    steep = (1 - _GENTLEST_SLOPE) * KNOTS
    kept: Array = isotonic_regression(curve + steep).x - steep
    return kept


def _has_signals(read: Sequence[TextInput]) -> Array:
    return np.array([one.signals is not None for one in read], bool)


def _levels(read: Sequence[TextInput]) -> Array:
    """Gives each signal's step, from 0 for none to 1 for the top one."""
    values = np.zeros((len(read), len(NAMES)))
    for row, one in enumerate(read):
        for name, value in (one.signals or {}).items():
            values[row, _COLUMNS[name]] = value
    return np.searchsorted(STEPS, values, "right") / len(STEPS)

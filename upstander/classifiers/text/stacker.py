"""Joins the scorers' scores into calibrated log-odds, one for each head."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.odds import logit
from upstander.classifiers.regression import regress
from upstander.classifiers.text.scorers.base import HEADS, Floats

Logits = NDArray[np.float64]

# How firmly the weights are drawn to a plain average; it tells only when there are few rows.
_SHRINKAGE = 3.0
_FEWEST_POSITIVES = 5
# With fewer held-out rows of a category, the average of the scorers that learnt it is the better guess.
_FEWEST_OF_A_CATEGORY = 30


@dataclass(frozen=True, slots=True)
class Stacker:
    """A logistic regression for each head, on the scorers' log-odds."""

    weights: Logits
    """A row for each scorer and a last one for the bias, with a column for each head."""

    def predict(self, scores: Sequence[Floats]) -> Logits:
        """Gives the joint log-odds from each scorer's `score_heads`.

        A scorer that knows abuse alone lends that to every head.
        """
        logits: Logits = self.weights[-1]
        for weights, score in zip(self.weights, scores, strict=False):
            logits = logits + weights * logit(score)
        return logits

    @classmethod
    def fit(cls, scores: Sequence[Floats], targets: Floats) -> Self:
        weights = np.zeros((len(scores) + 1, len(HEADS)))
        for head in range(len(HEADS)):
            knows = np.array([score.shape[1] > head for score in scores] + [False])
            known = ~np.isnan(targets[:, head])
            weights[:, head] = knows / max(1, knows.sum())
            fewest = _FEWEST_OF_A_CATEGORY if head and knows.any() else _FEWEST_POSITIVES
            if np.sum(targets[:, head] >= 0.5) >= fewest and (knows.any() or HEADS[head] != "concern"):
                columns = [logit(score[known, min(head, score.shape[1] - 1)]) for score in scores]
                inputs = np.column_stack([*columns, np.ones(known.sum())])
                weights[:, head] = _regress(inputs, targets[known, head], weights[:, head])
            elif not knows.any():
                weights[-1, head] = logit(np.zeros(1))[0]
        return cls(weights)


def _regress(inputs: Logits, targets: Floats, prior: Logits) -> Logits:
    scale = _SHRINKAGE**-0.5
    best: Logits = prior + scale * regress(inputs * scale, targets, np.ones(len(targets)), inputs @ prior)
    return best

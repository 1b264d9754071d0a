import numpy as np
import pytest

from upstander.classifiers.odds import sigmoid
from upstander.classifiers.scorers.base import HEADS, Rows
from upstander.classifiers.stacker import Stacker


def test_an_overconfident_scorer_is_calibrated_and_a_useless_one_is_ignored():
    random = np.random.default_rng(0)
    truth, noise = random.normal(0, 1.5, (2, 5000, 1))
    labels = random.random(5000) < sigmoid(truth[:, 0])
    opinions = [sigmoid(2 * truth + 1), sigmoid(noise)]
    stacker = Stacker.fit(opinions, Rows.of([""] * 5000, labels).targets)
    assert stacker.weights[:, 0] == pytest.approx([0.5, 0, -0.5], abs=0.08)
    assert sigmoid(stacker.join(opinions))[:, HEADS.index("concern")].max() < 0.001

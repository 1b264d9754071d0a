import numpy as np
import pytest

from upstander.classifiers.odds import sigmoid
from upstander.classifiers.text.scorers.base import HEADS, Rows
from upstander.classifiers.text.stacker import Stacker


def test_an_overconfident_scorer_is_calibrated_and_a_useless_one_is_ignored():
    random = np.random.default_rng(0)
    truth, noise = random.normal(0, 1.5, (2, 5000, 1))
    labels = random.random(5000) < sigmoid(truth[:, 0])
    opinions = [sigmoid(2 * truth + 1), sigmoid(noise)]
    stacker = Stacker.fit(opinions, Rows.of([""] * 5000, labels).targets)
    assert stacker.weights[:, 0] == pytest.approx([0.5, 0, -0.5], abs=0.08)
    assert sigmoid(stacker.predict(opinions))[:, HEADS.index("concern")].max() < 0.001


def test_a_dozen_held_out_threats_do_not_overrule_the_scorers():
    targets = np.zeros((2000, len(HEADS)), np.float32)
    targets[:12] = 1
    opinion = np.full_like(targets, 0.9)
    joined = Stacker.fit([opinion, opinion], targets).predict([opinion, opinion])[0]
    assert joined[HEADS.index("threat")] > 2
    assert joined[HEADS.index("abuse")] < 0

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from upstander.classifiers.methods.classical import BoundaryOptions, fit_boundary, oversample

FEATURES = np.random.default_rng(0).normal(3, 2, (400, 5)).astype(np.float32)
RING = np.hypot(FEATURES[:, 0] - 2.5, FEATURES[:, 1] - 3)
ONES = np.ones(400, np.float32)


@pytest.mark.parametrize(
    ("classifier", "original"),
    [
        ("svm", SVC(kernel="poly", degree=3, gamma=1, coef0=1)),
        ("logistic", LogisticRegression()),
        ("bayes", GaussianNB(var_smoothing=0.01)),
    ],
)
def test_the_arrays_give_scikit_learns_margins_but_for_a_constant(classifier, original):
    labels = np.median(RING) < RING
    boundary = fit_boundary(FEATURES, labels, ONES, BoundaryOptions(classifier=classifier, degree=3))
    scaled = boundary.scale(FEATURES)
    original.fit(scaled, labels)
    if classifier == "bayes":
        expected = original.predict_log_proba(scaled) @ [-1, 1]
    else:
        expected = original.decision_function(scaled)
    assert np.ptp(boundary.margins(FEATURES) - expected) < 0.01


def test_oversampling_does_not_inflate_the_probabilities():
    labels = RING + FEATURES[:, 2] > 9
    boundary = fit_boundary(FEATURES, labels, ONES, BoundaryOptions(classifier="logistic"))
    assert labels.mean() < 0.2
    assert boundary.probabilities(FEATURES).mean() == pytest.approx(labels.mean(), abs=0.01)


@pytest.mark.parametrize(("most", "each"), [(1000, 90), (40, 20)])
def test_oversampling_evens_the_labels_and_keeps_every_rare_row(most, each):
    labels = np.arange(100) < 10
    rows = oversample(labels, most, np.random.default_rng(0))
    assert list(np.bincount(labels[rows])) == [each, each]
    assert set(range(10)) <= set(rows)

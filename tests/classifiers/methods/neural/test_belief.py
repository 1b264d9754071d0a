import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits

from upstander.classifiers.methods.neural.belief import (
    FEATURES,
    BeliefOptions,
    feature_dataset,
    fit_belief_network,
    pretrain,
)
from upstander.errors import UpstanderError

DIGITS = load_digits()
PIXELS = (DIGITS.data / 16).astype(np.float32)
CLASSES = np.eye(10, dtype=np.float32)[DIGITS.target]


@pytest.mark.parametrize("visible", ["binary", "gaussian"])
def test_every_layer_learns_to_reconstruct_what_is_beneath_it(visible):
    values = PIXELS if visible == "binary" else (PIXELS - PIXELS.mean(axis=0)) / PIXELS.std()
    options = BeliefOptions(layers=(48, 24), visible=visible, pretrain_epochs=30)
    for machine in pretrain(feature_dataset(values, CLASSES), options):
        error = np.mean((machine.visible(machine.hidden(values)) - values) ** 2)
        assert error < 0.6 * values.var(axis=0).mean()
        values = machine.hidden(values)


def test_tuning_starts_from_the_pretrained_weights():
    def accuracy(pretrain_epochs):
        options = BeliefOptions(layers=(64, 64), pretrain_epochs=pretrain_epochs, epochs=2, fewest_steps=0)
        network = fit_belief_network(
            feature_dataset(sparse.csr_array(PIXELS[:1400]), CLASSES[:1400]), options
        )
        return np.mean(
            network.probabilities({FEATURES: PIXELS[1400:]}).argmax(axis=1) == DIGITS.target[1400:]
        )

    assert accuracy(pretrain_epochs=20) > max(0.7, accuracy(pretrain_epochs=0) + 0.1)


def test_a_class_that_a_source_lacks_is_not_argued_against():
    # The same input is "class 0, not 2" to a source that has no class 1, and class 1 to one that has.
    targets = np.array([[1, np.nan, 0]] * 300 + [[0, 1, 0]] * 100, np.float32)
    features = np.ones((400, 2), np.float32)
    network = fit_belief_network(feature_dataset(features, targets), BeliefOptions(epochs=10))
    first, second, third = network.probabilities({FEATURES: features[:1]})[0]
    assert second > 0.9
    assert first > third


def test_a_fit_that_diverges_says_so():
    dataset = feature_dataset(PIXELS[:200], CLASSES[:200])
    with pytest.raises(UpstanderError, match="Lower the scorer's `rate`"):
        fit_belief_network(dataset, BeliefOptions(rate=1e38, pretrain_epochs=0))

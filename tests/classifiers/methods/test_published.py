"""What the five published methods do beyond the contract of every scorer."""

import numpy as np
import onnx
import pytest

from tests.classifiers.text.scorers.made_up_chat import TEST, TRAIN
from upstander.classifiers.methods.words.vectors import word_vectors
from upstander.classifiers.text.scorers import scorer_class
from upstander.classifiers.text.scorers.base import Rows
from upstander.errors import UpstanderError

METHODS = ("cyclic_lstm", "vector_svm", "hybrid", "belief", "region_cnn")


@pytest.mark.parametrize("name", ["vector_svm", "belief"])
def test_three_classes_are_told_apart(name):
    scorer = scorer_class(name)(classes=3).fit(TRAIN)
    found = scorer.probabilities(TEST.texts)
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert np.mean(found.argmax(axis=1) == TEST.targets.argmax(axis=1)) > 0.9


@pytest.mark.parametrize("trainable", [False, True])
def test_frozen_vectors_stay_as_word2vec_left_them(trainable, tmp_path):
    scorer = scorer_class("region_cnn")(trainable=trainable)
    _, vectors = word_vectors([scorer.options.words(text) for text in TRAIN.texts], scorer.options)
    scorer.fit(TRAIN).save(tmp_path)
    arrays = map(onnx.numpy_helper.to_array, onnx.load(tmp_path / "network.onnx").graph.initializer)
    (saved,) = (array for array in arrays if array.shape == vectors.shape)
    assert np.array_equal(saved, vectors) != trainable


def test_a_fit_draws_a_learning_curve():
    steps = []
    scorer_class("belief")(epochs=4).fit(TRAIN, TEST, steps.append)
    curve = [step.figures for step in steps if step.figures]
    assert [step.done for step in steps] == sorted(step.done for step in steps)
    assert (len(curve), steps[-1].done) == (4, 1)
    assert curve[-1]["loss"] < curve[0]["loss"]
    assert curve[-1]["dev_loss"] < curve[0]["dev_loss"]
    assert curve[-1]["dev_auc"] > 0.95


def test_an_option_overrides_the_papers_setting():
    options = scorer_class("region_cnn")(paper=True, maps=10).options
    assert (options.regions, options.maps, options.trainable) == ((3, 3, 3), 10, False)


@pytest.mark.parametrize("name", METHODS)
def test_one_label_alone_is_refused(name):
    with pytest.raises(UpstanderError, match="every label"):
        scorer_class(name)().fit(Rows.of(["hello there"] * 20, [0] * 20))

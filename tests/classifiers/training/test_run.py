import pytest

from upstander import Classifier
from upstander.classifiers.training.corpus import build_corpus
from upstander.classifiers.training.ensemble import new_scorers
from upstander.classifiers.training.recipe import Recipe
from upstander.classifiers.training.run import train_model
from upstander.domain.example import Example

RECIPE = Recipe(scorers={"ngrams": {"bits": 12}, "vector_svm": {"classifier": "logistic"}})
EXAMPLES = [Example(f"you are a {word} {n}", word == "toad") for n in range(60) for word in ("toad", "dear")]


def train(out, examples=EXAMPLES, stop_at=None):
    """The scorers that were fitted, and not taken from an earlier run."""
    fitted = set()

    def progress_of(name):
        if name == stop_at:
            raise KeyboardInterrupt
        return lambda step: fitted.update([name] if step.done < 1 or step.figures else [])

    train_model(new_scorers(RECIPE), build_corpus(examples, RECIPE), RECIPE, out, progress_of)
    return fitted


def test_a_stopped_run_keeps_the_old_model_and_carries_on_only_with_the_same_rows(tmp_path):
    def stop():
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path, stop_at="vector_svm")

    stop()
    assert train(tmp_path, EXAMPLES[2:]) == {"ngrams", "vector_svm"}
    old = Classifier.load(tmp_path).version
    stop()
    assert Classifier.load(tmp_path).version == old
    assert train(tmp_path) == {"vector_svm"}
    assert Classifier.load(tmp_path).version != old
    assert not (tmp_path / "unfinished").exists()

from dataclasses import replace

import pytest

from tests.classifiers.text.scorers.tiny_encoder import write_tiny_encoder
from upstander import Classifier
from upstander.classifiers.text.scorers.base import quiet
from upstander.classifiers.training.corpus import build_corpus
from upstander.classifiers.training.recipe import Recipe
from upstander.classifiers.training.text import new_scorers, train_model
from upstander.domain.label import Example
from upstander.errors import UpstanderError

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


def test_what_only_the_teacher_learnt_reaches_the_model_and_the_teacher_is_not_kept(tmp_path):
    checked = [replace(example, source="checked") for example in EXAMPLES]
    unknown = [Example(f"{n} {word}", False, source="chat") for n in range(60) for word in ("toad", "dear")]
    teacher = write_tiny_encoder(tmp_path / "base", [one.text for one in checked]) | {"passes": 30}
    sources = {"chat": {"harmless": "unknown", "taught": 1, "tune": False}}

    def fit(emphasis):
        weighted = sources | {"checked": {"emphasis": {"ngrams": 0, "teacher": emphasis}}}
        plan = Recipe(teacher=teacher, scorers={"ngrams": {"bits": 12}}, sources=weighted)
        train_model(
            new_scorers(plan),
            build_corpus(checked + unknown, plan),
            plan,
            tmp_path / "model",
            lambda _: quiet,
        )

    with pytest.raises(UpstanderError, match="No row is left for the teacher"):
        fit(emphasis=0)
    fit(emphasis=1)
    toad, dear = Classifier.load(tmp_path / "model").classify(["7 toad", "7 dear"])
    assert toad.score > 0.6 > 0.4 > dear.score
    assert not (tmp_path / "model/teacher").exists()


def test_the_encoder_goes_on_from_its_first_phase_and_is_distilled_over_unlabelled_chat(tmp_path):
    checked = [replace(example, source="checked") for example in EXAMPLES]
    chat = [Example(f"{n} {word}", None, source="chat") for n in range(60) for word in ("toad", "dear")]
    encoder = write_tiny_encoder(tmp_path / "base", [one.text for one in checked])
    plan = Recipe(
        scorers={"ngrams": {"bits": 12}, "encoder": encoder | {"steps": 1}},
        first_phase={"steps": 60},
        distil=1,
        sources={
            "checked": {"emphasis": {"ngrams": 0, "first_phase": 1}},
            "chat": {"labelled_weight": 1, "tune": False},
        },
    )
    train_model(
        new_scorers(plan), build_corpus(checked + chat, plan), plan, tmp_path / "model", lambda _: quiet
    )

    toad, dear = Classifier.load(tmp_path / "model").classify(["7 toad", "7 dear"], depth="quick")
    assert toad.score > 0.6 > 0.4 > dear.score

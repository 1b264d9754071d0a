import math

import pytest

from upstander.classifiers.scorers.base import HEADS
from upstander.classifiers.training.corpus import build_corpus
from upstander.classifiers.training.recipe import Recipe, read_recipe
from upstander.domain.example import Example
from upstander.errors import UpstanderError

FILLER = [Example(f"message number {n}", n % 2 == 0, source="filler") for n in range(100)]


def recipe(**sources):
    return Recipe(scorers={"ngrams": {}}, sources=sources)


def test_a_test_row_is_never_learnt_from_in_any_spelling_or_from_any_source():
    examples = [
        Example("You  L0SER", True, source="one", split="train"),
        Example("you loser", True, source="one", split="dev"),
        Example("you loser", True, source="unused", split="test"),
    ]
    corpus = build_corpus(examples + FILLER, recipe(unused={"weight": 0}))
    assert sorted([*corpus.train.texts, *corpus.dev.texts]) == sorted(example.text for example in FILLER)
    assert 10 < len(corpus.dev) < 30


def test_in_a_set_that_marks_only_hate_a_zero_teaches_nothing_about_abuse():
    plan = recipe(hate={"harmless": "unknown", "marks": ["hate"], "tune": False})
    corpus = build_corpus([Example("you fool", False, source="hate"), *FILLER], plan)
    targets = dict(zip(HEADS, corpus.train.targets[0], strict=True))
    assert math.isnan(targets["abuse"])
    assert math.isnan(targets["insult"])
    assert targets["hate"] == 0


def test_emphasis_changes_the_weights_of_one_scorer():
    plan = recipe(filler={"weight": 2, "emphasis": {"ngrams": 3}})
    corpus = build_corpus(FILLER, plan)
    assert set(corpus.lessons("ngrams", plan).weights) == {6}
    assert set(corpus.lessons("encoder", plan).weights) == {2}


def test_one_label_alone_is_refused():
    with pytest.raises(UpstanderError, match="0 abusive"):
        build_corpus(FILLER[1::2], recipe())


@pytest.mark.parametrize("name", ["toxicr", "ethos", "unhealthy", "id_abusive", "hatexplain"])
def test_the_shipped_recipe_leaves_out_restricted_sets_and_the_one_kept_for_measuring(name):
    assert read_recipe().source(name).weight == 0


def test_a_file_that_the_shipped_recipe_leaves_out_is_learnt_from_when_it_is_all_there_is():
    assert read_recipe().for_sources({"toxicr"}).source("toxicr").weight == 1
    assert read_recipe().for_sources({"toxicr", "ours"}).source("toxicr").weight == 0

import math

import pytest

from upstander.classifiers.text.scorers.base import HEADS
from upstander.classifiers.training.corpus import build_corpus
from upstander.classifiers.training.labels import ModelLabel, text_hash
from upstander.classifiers.training.recipe import DataSetOptions, Recipe, read_recipe
from upstander.domain.label import Example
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
    assert set(corpus.rows_for("ngrams", plan).weights) == {6}
    assert set(corpus.rows_for("encoder", plan).weights) == {2}


def test_swearing_in_unchecked_chat_is_marked_but_is_not_abuse():
    plan = recipe(chat={"unchecked": True, "marks": ["profanity"], "tune": False})
    chat = [Example(text, False, source="chat") for text in ("this damn driver", "shiitake from scunthorpe")]
    sworn, plain = (
        dict(zip(HEADS, row, strict=True)) for row in build_corpus(chat + FILLER, plan).train.targets[:2]
    )
    assert (sworn["profanity"], plain["profanity"], plain["abuse"]) == (1, 0, 0)
    assert 0 < sworn["abuse"] < 0.5


def test_a_model_label_replaces_a_rows_own_only_where_the_recipe_asks(monkeypatch):
    labels = {text_hash("you toad"): ModelLabel(90, "iy", 2)}
    monkeypatch.setattr("upstander.classifiers.training.corpus.public_labels", lambda: labels)
    examples = [Example("you toad", False, source="set"), *FILLER]

    def first(rows):
        targets = dict(zip(HEADS, rows.targets[0], strict=True))
        return rows.weights[0], pytest.approx(targets["abuse"]), targets["insult"]

    assert first(build_corpus(examples, recipe(set={"tune": False})).train) == (1, 0, 0)
    source = {"labelled_weight": 3, "own_share": 0.5, "tune": False, "emphasis": {"first_phase": 2}}
    plan = recipe(set=source).model_copy(update={"second_phase": {}, "early_batches": 1})
    corpus = build_corpus(examples, plan)
    assert first(corpus.train) == (3, 0.49, 1)
    assert first(corpus.phases["first_phase"]) == (2, 0, 0)
    assert first(corpus.phases["second_phase"]) == (1, 0, 0)


def test_the_shipped_recipe_keeps_its_phases_and_its_steps_only_with_all_the_sets_and_scorers():
    shipped = read_recipe()
    assert shipped.for_sources(shipped.sources) == shipped
    own = shipped.for_sources({"olid", "ours"})
    assert (own.first_phase, own.second_phase) == (None, None)
    assert not {"steps", "precision"} & own.scorers["encoder"].keys()
    assert shipped.for_scorers(["ngrams"]).first_phase is None


def test_one_label_alone_is_refused():
    with pytest.raises(UpstanderError, match="0 abusive"):
        build_corpus(FILLER[1::2], recipe())


@pytest.mark.parametrize(
    "name",
    [
        "toxicr",
        "ethos",
        "unhealthy",
        "id_abusive",
        "id_netifier",
        "fr_cyberado",
        "hatexplain",
        "sbic",
        "toxichat",
    ],
)
def test_the_shipped_recipe_leaves_out_restricted_sets_and_those_kept_for_measuring(name):
    assert read_recipe().source(name) == DataSetOptions(weight=0)


def test_a_file_that_the_shipped_recipe_leaves_out_is_learnt_from_when_it_is_all_there_is():
    assert read_recipe().for_sources({"toxicr"}).source("toxicr").weight == 1
    assert read_recipe().for_sources({"toxicr", "ours"}).source("toxicr").weight == 0

import math

import pytest

from upstander.classifiers.text.scorers.base import HEADS, quiet
from upstander.classifiers.text.scorers.ngrams import NgramScorer
from upstander.classifiers.training.corpus import build_corpus
from upstander.classifiers.training.recipe import Recipe, read_recipe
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
    assert set(corpus.lessons("ngrams", plan).weights) == {6}
    assert set(corpus.lessons("encoder", plan).weights) == {2}


def test_swearing_in_unchecked_chat_is_marked_but_is_not_abuse():
    plan = recipe(chat={"unchecked": True, "marks": ["profanity"], "tune": False})
    chat = [Example(text, False, source="chat") for text in ("this damn driver", "shiitake from scunthorpe")]
    sworn, plain = (
        dict(zip(HEADS, row, strict=True)) for row in build_corpus(chat + FILLER, plan).train.targets[:2]
    )
    assert (sworn["profanity"], plain["profanity"], plain["abuse"]) == (1, 0, 0)
    assert 0 < sworn["abuse"] < 0.5


def test_a_teacher_has_its_share_of_a_label_and_all_of_an_unknown_one():
    plan = recipe(
        filler={"emphasis": {"teacher": 1}}, hate={"harmless": "unknown", "taught": 0.25, "tune": False}
    )
    hate = [Example("number 2", False, source="hate"), Example("number 3", True, source="hate")]
    corpus = build_corpus(hate + FILLER, plan)
    lessons = corpus.lessons("teacher", plan)
    assert lessons.texts == corpus.train.texts[2:]

    teacher = NgramScorer(bits=12).fit(lessons)
    unknown, known = teacher.score(["number 2", "number 3"])
    taught = corpus.taught_by(teacher, plan, quiet).train.targets[:, 0]
    assert taught == pytest.approx([unknown, 0.75 + 0.25 * known, *corpus.train.targets[2:, 0]])


def test_the_shipped_recipe_fits_its_teacher_only_with_all_the_sets_and_scorers():
    shipped = read_recipe()
    assert shipped.for_sources(shipped.sources).teacher
    assert shipped.for_sources({"olid", "ours"}).teacher is None
    assert shipped.for_scorers(["ngrams"]).teacher is None


def test_one_label_alone_is_refused():
    with pytest.raises(UpstanderError, match="0 abusive"):
        build_corpus(FILLER[1::2], recipe())


@pytest.mark.parametrize("name", ["toxicr", "ethos", "unhealthy", "id_abusive", "hatexplain"])
def test_the_shipped_recipe_leaves_out_restricted_sets_and_the_one_kept_for_measuring(name):
    assert read_recipe().source(name).weight == 0


def test_a_file_that_the_shipped_recipe_leaves_out_is_learnt_from_when_it_is_all_there_is():
    assert read_recipe().for_sources({"toxicr"}).source("toxicr").weight == 1
    assert read_recipe().for_sources({"toxicr", "ours"}).source("toxicr").weight == 0

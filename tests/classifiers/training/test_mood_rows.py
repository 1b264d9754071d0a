import random

import numpy as np
import pytest

from upstander.classifiers.training.mood.malay import gloss
from upstander.classifiers.training.mood.rows import mood_of, mood_rows
from upstander.domain.label import Example
from upstander.errors import UpstanderError


def example(text, sentiment, split="train"):
    return Example(text, None, source="posts", split=split, extra={"sentiment": sentiment})


@pytest.mark.parametrize(
    ("group", "mood"), [("joy,love", "positive"), ("curiosity", "neutral"), ("joy,anger", None), (None, None)]
)
def test_emotions_give_a_mood_only_if_they_agree(group, mood):
    assert mood_of(Example("text", None, extra={"group": group})) == mood


def test_held_out_texts_are_never_learnt_however_they_are_written():
    train, dev = mood_rows(
        [
            example("Rotten LUCK", "negative"),
            example("rotten luck", "negative", "test"),
            example("splendid stuff", "positive"),
            example("splendid stuff", "positive", "dev"),
            example("dreadful weather", "negative"),
        ]
    )
    assert {"rotten luck", "splendid stuff", "dreadful weather"} & set(train.texts) == {"dreadful weather"}
    assert dev.texts == ["splendid stuff"]


def test_a_source_without_neutral_rows_does_not_deny_neutral():
    train, _ = mood_rows([example("dreadful weather", "negative"), example("splendid stuff", "positive")])
    np.testing.assert_equal(train.targets[train.texts.index("dreadful weather")], [1, np.nan, 0])


@pytest.mark.parametrize(("sentiment", "complaint"), [("positive", "more than one mood"), ("meh", "'meh'")])
def test_examples_that_cannot_teach_are_refused(sentiment, complaint):
    with pytest.raises(UpstanderError, match=complaint):
        mood_rows([example("fine", "positive"), example("okay", sentiment)])


def test_a_gloss_puts_the_owner_last_and_gives_up_on_strange_words():
    words = gloss("our garden", random.Random(0)).split()
    assert words[0] == "taman"
    assert {"kami", "kita"} & set(words)
    assert gloss("our xylophone quartet", random.Random(0)) is None

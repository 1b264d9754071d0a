from math import exp, log

import pytest

from upstander.classifiers.methods.words.vocabulary import UNKNOWN, Vocabulary

TEXTS = [["you", "fool", "fool"], ["you", "win"], ["you", "win"], ["you", "rock"]]


def test_tf_idf_is_the_papers_formula():
    vocabulary = Vocabulary.count(TEXTS, size=10, min_count=1)
    ids, weights = vocabulary.tf_idf(vocabulary.ids(["fool", "you", "fool", "win"]))
    weight_of = dict(zip(ids, weights, strict=True))
    found = [weight_of[number] for number in vocabulary.ids(["fool", "win", "you"])]
    assert found == pytest.approx([log(3) * log(4), log(2) * log(2), 0])


def test_perplexity_is_the_inverse_geometric_mean_of_the_words_chances():
    vocabulary = Vocabulary.count(TEXTS, size=10, min_count=1)
    # Nine words seen, and one more counted for each of the six ids.
    you, win = 5 / 15, 3 / 15
    assert exp(vocabulary.log_perplexity(vocabulary.ids(["you", "win"]))) == pytest.approx(
        (you * win) ** -0.5
    )
    assert exp(vocabulary.log_perplexity(vocabulary.ids(["zzz"]))) == pytest.approx(15)


def test_rare_words_and_empty_texts_are_unknown():
    vocabulary = Vocabulary.count(TEXTS, size=10, min_count=2)
    assert list(vocabulary.ids(["rock"])) == list(vocabulary.ids([])) == [UNKNOWN]

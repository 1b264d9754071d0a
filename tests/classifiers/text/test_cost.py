"""The cost of a message is linear in its length, whatever its characters."""

import random
import re

from tests.fuzzing import SIGNS, is_linear, patterns
from upstander.bot.pipeline.wordlists import find_blocked
from upstander.classifiers.text.readings import prepare


def slow_patterns(work, count):
    return [pattern(12) for pattern in patterns(random.Random(1), count) if not is_linear(work, pattern)]


def test_the_check_tells_quadratic_work_from_linear():
    assert not is_linear(re.compile(r"\W*x").search, lambda length: "." * (length // 3))
    assert is_linear(lambda text: [sign.upper() for sign in text * 50], lambda length: "." * length)


def test_normalising_and_finding_blocked_words():
    assert slow_patterns(lambda text: find_blocked(("snorvel", "aa a", "ill", "山"), text), 150) == []


def test_classifying_and_explaining(classifier):
    assert slow_patterns(lambda text: classifier.explain(f"{text} you stupid idiot"), 0) == []


def test_no_text_crashes_the_normaliser_or_grows_much_longer():
    chance = random.Random(2)
    texts = ["".join(chance.choices(chance.sample(SIGNS, 8), k=300)) for _ in range(500)]
    for text in [*texts, "&#" + "9" * 5000, "\ufdfaa" * 2000, "https://a/%ed%a0%80%ff\ud800"]:
        plain = prepare(text)
        for read in (plain, *(reading.text for reading in plain.readings)):
            assert len(read.encode().decode()) <= 6 * len(text)

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.classifiers.text.disguised import PADDING
from upstander.classifiers.text.classifier import (
    MAX_CHARACTERS,
    Depth,
    TextTooLongError,
    classify_on_all_cores,
)
from upstander.domain.verdict import ABUSE_CATEGORIES, CATEGORIES
from upstander.errors import UpstanderError

CHAT = [f"{'see you at the club ' * number}, idiot" for number in range(12)]


@pytest.mark.parametrize("texts", [[], ["hello"], CHAT, ["", "hi", "good game " * 300]])
def test_sharing_a_batch_changes_no_verdict(classifier, texts):
    shared = classify_on_all_cores(classifier, texts)

    alone = [verdict.score for verdict in classifier.classify(texts)]
    assert [verdict.score for verdict in shared] == pytest.approx(alone, abs=1e-6)


INSULT = "you are a worthless idiot"
MIXED = [INSULT, "you are a wonderful friend", "", "gg", "hola 🙂", "\0\ud800", PADDING + INSULT, "a " * 300]


def test_a_verdict_does_not_depend_on_its_neighbours_or_its_thread(classifier):
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda text: classifier.classify([text])[0], MIXED * 40))
    together = classifier.classify(iter(MIXED * 40))
    assert [one.score for one in together] == pytest.approx([one.score for one in alone], abs=1e-5)


def test_no_kind_of_abuse_is_likelier_than_abuse(classifier):
    for verdict in classifier.classify(MIXED):
        assert tuple(verdict.categories) == CATEGORIES
        assert all(0 <= verdict.categories[name] <= verdict.score <= 1 for name in ABUSE_CATEGORIES)


@pytest.mark.parametrize(
    ("depth", "readers"), [(Depth.QUICK, [1, 1]), (Depth.USUAL, [1, 2]), (Depth.FULL, [2, 2])]
)
def test_the_depth_decides_who_reads_a_message(classifier, depth, readers):
    assert [len(one.scorers) for one in classifier.classify(["gg wp", INSULT], depth=depth)] == readers


def test_the_reasons_are_the_writers_own_words(classifier):
    assert "1d10t" in classifier.explain(f"{PADDING}Sam, you are a worthless 1d10t.")
    assert classifier.explain("see you at the library") == []


def test_vectors_of_like_messages_lie_closer(classifier):
    insult, another, greeting = classifier.embed([INSULT, "eres un imbécil", "good morning all"])
    assert insult @ another > insult @ greeting


@pytest.mark.parametrize("wrong", ["one text", [None], [b"bytes"], 5])
def test_anything_but_a_list_of_texts_is_refused(classifier, wrong):
    with pytest.raises(UpstanderError, match="Pass"):
        classifier.classify(wrong)


def test_the_longest_text_is_read_to_its_end_and_a_longer_one_is_refused(classifier):
    text = (PADDING * 400 + INSULT)[-MAX_CHARACTERS:]
    assert classifier.classify([text])[0].decision != "allow"
    with pytest.raises(TextTooLongError):
        classifier.classify([text + "!"])


def test_serving_imports_no_training_library():
    program = (
        f"import sys, upstander; upstander.Classifier.load().classify([{INSULT!r}]); print(*sys.modules)"
    )
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "onnxruntime" in imported
    assert not {"tensorflow", "keras", "onnx", "sklearn", "scipy"} & set(imported)

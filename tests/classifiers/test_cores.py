import pytest

from upstander.classifiers.cores import classify_on_all_cores

CHAT = [f"{'see you at the club ' * number}, idiot" for number in range(12)]


@pytest.mark.parametrize("texts", [[], ["hello"], CHAT, ["", "hi", "good game " * 300]])
def test_sharing_a_batch_changes_no_verdict(classifier, texts):
    shared = classify_on_all_cores(classifier, texts)

    assert shared.keys() == set(texts)
    alone = [verdict.score for verdict in classifier.classify(texts)]
    assert [shared[text].score for text in texts] == pytest.approx(alone, abs=1e-6)

import pytest

from upstander.classifiers.training.evaluation import Evaluation, evaluate_scores, rows_to_measure
from upstander.domain.label import Example


def test_figures_match_a_count_by_hand():
    found = evaluate_scores([True, True, True, False, False], [0.9, 0.5, 0.2, 0.3, 0.1], 0.5)
    assert found == Evaluation(5, 4 / 5, 1, 2 / 3, 4 / 5, pytest.approx(5 / 6), 2, 0, 1, 2)


def test_figures_without_meaning_are_left_out():
    assert evaluate_scores([False], [0.1], 0.5) == Evaluation(1, 1, None, None, None, None, 1, 0, 0, 0)


@pytest.mark.parametrize(
    ("splits", "asked", "used", "chosen"),
    [
        (["train", "dev", "test"], None, "test", ["test"]),
        (["train", "val"], None, "dev", ["val"]),
        (["", ""], None, "all", ["", ""]),
        (["train", "test"], "all", "all", ["train", "test"]),
        (["train", "test"], "dev", "dev", []),
    ],
)
def test_held_out_rows_are_measured_unless_others_are_named(splits, asked, used, chosen):
    examples = [Example("hi", False, split=split) for split in splits] + [Example("?", None, split="test")]
    name, rows = rows_to_measure(examples, asked)
    assert (name, [row.split for row in rows]) == (used, chosen)

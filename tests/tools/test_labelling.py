import json

import pytest

from tools import labelling
from upstander.classifiers.training.labels import ModelLabel, text_hash


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """Chooses a batch of 60 rows and 5 repeats, and gives the function that answers it."""
    rows = [{"text": f"row {n}", "label": n % 2, "split": "train" if n < 65 else "test"} for n in range(99)]
    (tmp_path / "olid.jsonl").write_text("\n".join(map(json.dumps, rows)))
    known = {text_hash(f"row {n}"): ModelLabel(80 * (n % 2), "", 7) for n in range(5)}
    monkeypatch.setattr(labelling, "public_labels", lambda: known)
    monkeypatch.setattr(labelling, "BATCH_ROWS", 60)
    labelling.choose(tmp_path / "olid.jsonl", tmp_path, 1)
    numbers = [int(line.split()[1]) for line in (tmp_path / "008.txt").read_text().splitlines()]

    def give(score):
        (path := tmp_path / "008.answers").write_text(
            "\n".join(f"{at} {score(n)}" for at, n in enumerate(numbers, 1))
        )
        labelling.accept(path, tmp_path)
        return (tmp_path / "008.tsv").read_text().splitlines()

    return give


def test_only_new_training_rows_are_stored_and_only_by_hash(answer):
    stored = answer(lambda n: "80 iy" if n % 2 else "0")
    assert set(stored) == {text_hash(f"row {n}") + ("\t80\tiy" if n % 2 else "\t0\t") for n in range(5, 65)}


@pytest.mark.parametrize(
    ("score", "cause"),
    [
        (lambda n: 19 + 80 * (n % 2), "moved by 19"),
        (lambda n: 80 * (n % 2) if n < 5 else 40, "least ROC AUC"),
        (lambda n: "80 qq", "lacks a well-formed answer"),
    ],
)
def test_a_batch_that_drifts_or_is_malformed_is_refused(answer, score, cause):
    with pytest.raises(SystemExit, match=cause):
        answer(score)

"""`upstander train`, and `upstander evaluate` on what it wrote."""

import csv
import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from upstander.cli import app
from upstander.errors import UpstanderError


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UPSTANDER_HOME", str(tmp_path / "home"))
    rows = [
        f"you are such a {word} today {n},{label},{'train' if n < 80 else 'test'}"
        for n in range(90)
        for word, label in (("florp", "yes"), ("blint", "no"))
    ]
    (tmp_path / "ours.csv").write_text("\r\n".join(["text,label,split", *rows]), "utf-8-sig")
    (tmp_path / "quick.toml").write_text("bundled_examples = false\n[scorers.ngrams]\n[scorers.belief]\n")
    return lambda command: CliRunner().invoke(app, command.split(), catch_exceptions=False)


def test_a_model_learns_a_groups_own_insult_and_is_measured_on_the_test_rows(run, tmp_path):
    trained = run("train ours.csv --out model --recipe quick.toml --scorer ngrams")
    assert "ngrams at 100%: loss" in trained.stderr
    with (tmp_path / "model/curves.csv").open() as file:
        curve = list(csv.DictReader(file))
    assert {point["scorer"] for point in curve} == {"ngrams"}
    assert float(curve[-1]["dev_loss"]) < float(curve[0]["dev_loss"])
    with Image.open(tmp_path / "model/curves.png") as chart:
        assert len(chart.getcolors(10**6)) > 2

    figures = json.loads(run("evaluate ours.csv --model model --json --out figures.csv").stdout)
    assert (figures["split"], figures["rows"], figures["f1"], figures["roc_auc"]) == ("test", 20, 1, 1)
    assert "true_positives" in (tmp_path / "figures.csv").read_text()
    shown = " ".join(run("evaluate ours.csv --model model --split all").stdout.split())
    assert "Harmless 90 0 Abusive 0 90" in shown
    assert json.loads(run("evaluate ours.csv --json").stdout)["f1"] < 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train ours.csv --out model --scorer bert", "no scorer called 'bert'"),
        ("train ours.csv --out . --recipe quick.toml", "holds other files"),
        ("train ours.csv --out ours.csv --recipe quick.toml", "Cannot write to ours.csv"),
        ("train ours.csv --out model --recipe ours.csv", "must be a TOML file"),
        ("train missing.csv --out model", "missing.csv"),
        ("evaluate ours.csv --split dev", "no labelled rows whose split is 'dev'"),
        ("evaluate ours.csv --model nowhere", "nowhere"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(run, tmp_path, command, cause):
    with pytest.raises(UpstanderError, match=cause):
        run(command)
    assert {path.name for path in tmp_path.iterdir()} == {"ours.csv", "quick.toml"}


def test_the_shipped_model_ranks_game_chat_well(run, shared):
    assert json.loads(run(f"evaluate {shared / 'data/gametox.jsonl.gz'} --json").stdout)["roc_auc"] >= 0.88

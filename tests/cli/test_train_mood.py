import json

import pytest
from typer.testing import CliRunner

from upstander.classifiers.mood import MOODS, MoodModel
from upstander.cli import app

# Made-up words, so that only the file can have taught them.
WORDS = dict(zip(MOODS, ("blarg", "mimsy", "frabjous"), strict=True))


@pytest.fixture
def posts(tmp_path):
    rows = [f"{word} post {number},{mood}\n" for mood, word in WORDS.items() for number in range(100)]
    (tmp_path / "posts.csv").write_text("text,sentiment\n" + "".join(rows))
    return tmp_path / "posts.csv"


def test_a_model_is_built_from_a_spreadsheet(posts, tmp_path):
    result = CliRunner().invoke(app, ["train-mood", str(posts), "--out", str(tmp_path / "mood")])
    assert result.exit_code == 0, result.exception
    moods = MoodModel.load(tmp_path / "mood").read([f"{word} post" for word in WORDS.values()])
    assert list(moods.argmax(axis=1)) == [0, 1, 2]
    assert json.loads((tmp_path / "mood" / "manifest.json").read_text())["sources"] == {"posts": 300}


def test_a_folder_that_cannot_be_made_is_refused(posts):
    result = CliRunner().invoke(app, ["train-mood", str(posts), "--out", str(posts / "mood")])
    assert "Choose another --out" in str(result.exception)

import shutil

import numpy as np
import pytest

from upstander.classifiers.mood import MOODS, SHIPPED_MOOD, MoodModel
from upstander.errors import UpstanderError
from upstander.files.examples import read_examples


@pytest.fixture(scope="module")
def model():
    return MoodModel.load()


@pytest.mark.parametrize(
    ("text", "mood"),
    [
        ("this update is awful and I'm sick of it", "negative"),
        ("The raid starts at eight on Thursday", "neutral"),
        ("thanks everyone, that was a wonderful evening", "positive"),
        ("aku sedih sangat, projek kami gagal", "negative"),
        ("mesyuarat di bilik dua petang ni", "neutral"),
        ("terima kasih kawan, aku gembira sangat", "positive"),
        ("😡😡", "negative"),
        ("🎉", "positive"),
        ("", "neutral"),
        ("<@123456789> https://example.com/awful", "neutral"),
    ],
)
def test_a_plain_mood_is_read(model, text, mood):
    assert MOODS[model.read([text])[0].argmax()] == mood


def test_each_text_gets_three_shares_whatever_its_neighbours(model):
    texts = ["lovely", "no " * 50_000, "\0", "你好"]
    moods = model.read(texts)
    assert moods.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert np.vstack([model.read([text]) for text in texts]) == pytest.approx(moods, abs=1e-5)
    assert model.read([]).shape == (0, 3)


@pytest.mark.parametrize(("name", "least"), [("sentiment140", 0.78), ("sentiment_ms_translated", 0.71)])
def test_negative_is_told_from_positive_on_a_test_split(model, shared, name, least):
    rows = [row for row in read_examples(shared / "data" / f"{name}.jsonl.gz") if row.split == "test"][::3]
    negative, _, positive = model.read([row.text for row in rows]).T
    assert np.mean((positive > negative) == [row.extra["sentiment"] == "positive" for row in rows]) > least


def test_a_folder_with_no_model_says_how_to_build_one(tmp_path):
    with pytest.raises(UpstanderError, match="train-mood"):
        MoodModel.load(tmp_path)


def test_a_changed_file_is_found_by_the_manifest(tmp_path):
    copy = shutil.copytree(SHIPPED_MOOD, tmp_path / "mood")
    shutil.copy(copy / "region_cnn" / "network.onnx", copy / "hybrid")
    with pytest.raises(UpstanderError, match=r"hybrid/network\.onnx is damaged"):
        MoodModel.load(copy)


def test_a_model_without_a_manifest_loads_unless_it_is_damaged(model, tmp_path):
    copy = shutil.copytree(SHIPPED_MOOD, tmp_path / "mood", ignore=shutil.ignore_patterns("manifest.json"))
    assert MoodModel.load(copy).read(["lovely"]) == pytest.approx(model.read(["lovely"]))
    (copy / "hybrid" / "network.onnx").write_bytes(b"cut short")
    with pytest.raises(UpstanderError, match="Cannot read a mood model"):
        MoodModel.load(copy)

import shutil

import pytest

from upstander import Classifier
from upstander.classifiers.text.model import SHIPPED_MODEL, DamagedModelError


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED_MODEL, tmp_path / "model")


def test_a_copy_is_the_same_model(copy, classifier):
    loaded = Classifier.load(copy)
    assert loaded.version == classifier.version
    assert loaded.classify(["what a fool"]) == classifier.classify(["what a fool"])


@pytest.mark.parametrize("name", ["ngrams/weights.npz", "ensemble.json", "manifest.json"])
def test_a_file_that_is_cut_short_or_missing_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-9])
    with pytest.raises(DamagedModelError, match=f"{name} is damaged"):
        Classifier.load(copy)
    (copy / name).unlink()
    with pytest.raises(DamagedModelError, match=name.rpartition("/")[2]):
        Classifier.load(copy)


def test_the_shipped_model_is_small_and_holds_only_data():
    files = [path for path in SHIPPED_MODEL.rglob("*") if path.is_file()]
    assert {path.suffix for path in files} <= {".json", ".npz", ".onnx"}
    assert max(path.stat().st_size for path in files) < 50e6
    assert sum(path.stat().st_size for path in files) < 80e6

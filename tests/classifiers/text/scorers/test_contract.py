"""What every scorer promises, in its default form, in its paper's settings and with each alternative."""

import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.classifiers.text.scorers.made_up_chat import TEST, TRAIN
from tests.classifiers.text.scorers.tiny_encoder import write_tiny_encoder
from upstander.classifiers.text.scorers import SCORERS, scorer_class

ALTERNATIVES = {
    "cyclic_lstm": [{"paper": True}, {"network": "gru"}, {"network": "rnn"}, {"network": "cnn"}],
    "vector_svm": [
        {"paper": True},
        {"classifier": "logistic", "vectors": "cbow"},
        {"classifier": "bayes", "vectors": "fasttext"},
    ],
    "hybrid": [{"paper": True}, {"branches": "words"}, {"branches": "characters"}],
    "belief": [{"paper": True}],
    "region_cnn": [{"paper": True}],
}
AWKWARD = ["", " ", "the", "🙂", "слово", "\0", "idiot " * 2000]
SERVE = """
import json, pathlib, sys
from upstander.classifiers.text.scorers import scorer_class
scorer = scorer_class(sys.argv[1]).load(pathlib.Path(sys.argv[2]))
scores = [float(scorer.score([text])[0]) for text in json.load(sys.stdin)]
json.dump([scores, list(sys.modules)], sys.stdout)
"""


@pytest.mark.parametrize(
    ("name", "options"),
    [(name, options) for name in SCORERS for options in ({}, *ALTERNATIVES.get(name, ()))],
    ids=str,
)
def test_a_scorer_learns_and_is_served_the_same_without_the_training_libraries(name, options, tmp_path):
    if name == "encoder":
        options = write_tiny_encoder(tmp_path / "base", TRAIN.texts)
    steps = []
    scorer = scorer_class(name)(**options).fit(TRAIN, TEST, steps.append)
    done = [step.done for step in steps]
    assert done == sorted(done)
    assert done[-1] == 1
    assert roc_auc_score(TEST.labels, scorer.score(TEST.texts)) > 0.95

    texts = [*TEST.texts, *AWKWARD]
    together = scorer.score(texts)
    assert np.all((together >= 0) & (together <= 1))
    assert scorer.score([]).shape == (0,)

    scorer.save(saved := tmp_path / "saved")
    assert {path.suffix for path in saved.iterdir()} <= {".onnx", ".npz", ".json"}
    command = [sys.executable, "-c", SERVE, name, saved]
    one_by_one, imported = json.loads(subprocess.check_output(command, input=json.dumps(texts), text=True))
    assert one_by_one == pytest.approx(together, abs=1e-4)
    assert not {"tensorflow", "keras", "fasttext", "onnx"} & set(imported)
    # These take a second to import, and only the papers' preprocessing needs them.
    assert options.get("paper") or not {"nltk", "sklearn"} & set(imported)

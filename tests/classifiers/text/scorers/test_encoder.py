"""The whole way from a published encoder to a served one, on an encoder small enough to learn in seconds."""

import json
import shutil
import string
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from sklearn.metrics import roc_auc_score
from tokenizers import Tokenizer, models, piece_normalizers, pre_tokenizers, processors

from tests.classifiers.text.scorers.made_up_chat import FILLER, KINDS, TEST, TRAIN
from upstander.classifiers.onnx import import_keras, open_session
from upstander.classifiers.text.scorers.base import HEADS, Rows
from upstander.classifiers.text.scorers.encoder import EncoderScorer
from upstander.errors import UpstanderError

WIDTH = 32
PIECES = [
    *[(mark, 0) for mark in ("<s>", "<pad>", "</s>", "<unk>")],
    *[(f"unused{number}", -20) for number in range(100)],
    *[(f"▁{word}", -5) for words in (*KINDS, FILLER) for word in words],
    *[(letter, -9) for letter in "▁" + string.ascii_lowercase],
]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("base"), np.random.default_rng(0)
    tokenizer = Tokenizer(models.Unigram(PIECES, 3))
    tokenizer.add_special_tokens(["<s>", "</s>"])
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.piece_normalizer = piece_normalizers.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing([{"ids": [0]}, {"seq": "A"}, {"ids": [2]}])
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"num_attention_heads": 2}))

    sizes = {"word": len(PIECES), "position": 64, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(0, 1, (n, WIDTH)) for name, n in sizes.items()
    }
    dense = ["attention.output.dense", "intermediate.dense", "output.dense"]
    layers = ["encoder.layer.0", "encoder.layer.1"]
    for at, name in product(
        layers, (*dense, "attention.self.query", "attention.self.key", "attention.self.value")
    ):
        weights[f"{at}.{name}.weight"] = random.normal(0, 0.2, (WIDTH, WIDTH))
        weights[f"{at}.{name}.bias"] = random.normal(0, 0.2, WIDTH)
    for name in ("embeddings", *map(".".join, product(layers, ("attention.output", "output")))):
        weights[f"{name}.LayerNorm.weight"] = random.normal(1, 0.1, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = random.normal(0, 0.1, WIDTH)
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    return str(folder)


def test_an_encoder_is_pruned_tuned_resumed_and_saved(base, tmp_path):
    def fitted():
        scorer = EncoderScorer(base=base, layers=1, frozen=0, pieces=100, rate=0.01, steps=150)
        scorer.checkpoint = tmp_path / "checkpoint.npz"
        steps = []
        return scorer.fit(TRAIN, TEST, steps.append), steps

    scorer, steps = fitted()
    assert steps[-1].figures["dev_auc"] > 0.95
    assert roc_auc_score(TEST.labels, scorer.score(TEST.texts)) > 0.95
    resumed, steps = fitted()
    assert len(steps) == 1
    assert resumed.score(TEST.texts) == pytest.approx(scorer.score(TEST.texts), abs=0.01)

    scorer.save(tmp_path / "saved")
    served, texts = EncoderScorer.load(tmp_path / "saved"), [*TEST.texts, "", "🙂", "idiot " * 2000]
    assert [served.score([text])[0] for text in texts] == pytest.approx(scorer.score(texts), abs=1e-5)
    assert served.embed([]).shape == (0, WIDTH)
    tokenizer = Tokenizer.from_file(str(tmp_path / "saved/tokenizer.json"))
    tokenizer = tokenizer.compile()
    assert tokenizer.get_vocab_size() == 100
    assert tokenizer.decode_tokens(tokenizer.encode("you idiot"))[1:-1] == ["▁you", "▁idiot"]
    assert tokenizer.encode("a </s> b").ids.count(2) == 1


def test_the_8_bit_graph_agrees_with_the_network(base):
    import_keras()
    from upstander.classifiers.training.encoder.export import to_graph
    from upstander.classifiers.training.encoder.network import Network
    from upstander.classifiers.training.encoder.pretrained import WORDS, fetch_pretrained

    random = np.random.default_rng(0)
    head = random.normal(0, 1, (len(HEADS), WIDTH)).astype(np.float32)
    weights = fetch_pretrained(base, 1).weights | {"head.1.weight": head, "head.1.bias": head[:, 0].copy()}
    network, tokens = Network(weights, 1, 0, 2, "float32"), random.integers(len(PIECES), size=(40, 9))
    session = open_session(to_graph(weights, network.input_peaks(tokens[:30]), range(1), 2))
    served, exact = (
        session.run(None, {"words": weights[WORDS][tokens[30:]]})[0],
        network.predict(tokens[30:]),
    )
    assert np.abs(served - exact).max() < 0.1 * exact.std()


def test_a_plainly_harmless_text_skips_the_later_layers_but_its_vector_does_not(base, tmp_path):
    scorer = EncoderScorer(base=base, layers=2, early_layers=1, frozen=0, rate=0.01, passes=10)
    scorer.fit(Rows.of(TRAIN.texts, TRAIN.labels)).save(tmp_path)
    served, thorough = EncoderScorer.load(tmp_path), EncoderScorer.load(tmp_path)
    thorough.options = thorough.options.model_copy(update={"early_below": 0})

    scores = served.score(TEST.texts)
    skipped = ~np.isclose(scores, thorough.score(TEST.texts), rtol=1e-3, atol=0)
    assert roc_auc_score(TEST.labels, scores) > 0.95
    assert skipped[TEST.labels == 0].mean() > 0.5
    assert scores[skipped].max() < served.options.early_below + 1e-4
    assert [served.score([text])[0] for text in TEST.texts] == pytest.approx(scores, abs=1e-5)
    assert np.array_equal(served.embed(TEST.texts), thorough.embed(TEST.texts))


def test_roberta_is_read_by_its_own_names_and_places(base, tmp_path):
    from upstander.classifiers.training.encoder.pretrained import PLACES, fetch_pretrained

    weights = load_file(Path(base, "model.safetensors"))
    shutil.copy(Path(base, "tokenizer.json"), tmp_path)
    save_file({f"roberta.{name}": value for name, value in weights.items()}, tmp_path / "model.safetensors")
    config = {"model_type": "roberta", "pad_token_id": 1, "num_attention_heads": 2}
    (tmp_path / "config.json").write_text(json.dumps(config))
    found = fetch_pretrained(str(tmp_path), 2).weights
    assert found.keys() == weights.keys()
    assert np.array_equal(found[PLACES], weights[PLACES][2:])


def test_too_many_layers_are_refused(base):
    with pytest.raises(UpstanderError, match="Lower `layers`"):
        EncoderScorer(base=base).fit(TRAIN)

"""A BERT encoder of one small layer with random weights, in the files that the hub would give."""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

WIDTH = 32


def write_tiny_encoder(folder, texts):
    """Returns the options that make the encoder scorer learn on it."""
    folder.mkdir()
    words = ["[CLS]", "[SEP]", "[UNK]", *sorted({word for text in texts for word in text.split()})]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing([{"ids": [0]}, {"seq": "A"}, {"ids": [1]}])
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"num_attention_heads": 2}))

    random, layer, weights = np.random.default_rng(0), "encoder.layer.0", {}
    for kind, rows in {"word": len(words), "position": 256, "token_type": 2}.items():
        spread = 1 if kind == "word" else 0.02
        weights[f"embeddings.{kind}_embeddings.weight"] = random.normal(0, spread, (rows, WIDTH))
    attention = (f"attention.{part}" for part in ("self.query", "self.key", "self.value", "output.dense"))
    for name in (*attention, "intermediate.dense", "output.dense"):
        weights[f"{layer}.{name}.weight"] = random.normal(0, 0.05, (WIDTH, WIDTH))
        weights[f"{layer}.{name}.bias"] = np.zeros(WIDTH)
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    return {"base": str(folder), "layers": 1, "frozen": 0, "rate": 0.01}

"""The classifier that Upstander is compared with. It needs the `benchmark` extra."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path

import numpy as np

Score = Callable[[Sequence[str]], np.ndarray]


def toxic_bert() -> Score:
    """Loads Detoxify's BERT on one thread, at its fastest: batches of similar length.

    It is run with PyTorch's own operators, since the transformers library does not work with tokenizers 1.
    """
    import torch
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
    from torch.nn import functional

    torch.set_num_threads(1)
    folder = Path(snapshot_download("unitary/toxic-bert", allow_patterns=["model.safetensors", "vocab.txt"]))
    weights = {
        name.removeprefix("bert."): value for name, value in load_file(folder / "model.safetensors").items()
    }
    pieces = Tokenizer(models.WordPiece(folder / "vocab.txt", unk_token="[UNK]"))
    pieces.normalizer, pieces.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer = pieces.compile()
    first, last = map(tokenizer.token_to_id, ("[CLS]", "[SEP]"))

    def dense(name, states):
        return functional.linear(states, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def norm(name, states):
        return functional.layer_norm(
            states, (768,), weights[f"{name}.weight"], weights[f"{name}.bias"], 1e-12
        )

    def toxicity(tokens):
        words, places, kinds = (
            weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
        )
        states = norm("embeddings.LayerNorm", words[tokens] + places[: tokens.shape[1]] + kinds[0])
        for at in map("encoder.layer.{}".format, range(12)):
            parts = (dense(f"{at}.attention.self.{part}", states) for part in ("query", "key", "value"))
            by_head = (part.unflatten(2, (12, 64)).transpose(1, 2) for part in parts)
            context = functional.scaled_dot_product_attention(*by_head, (tokens > 0)[:, None, None])
            states = states + dense(f"{at}.attention.output.dense", context.transpose(1, 2).flatten(2))
            states = norm(f"{at}.attention.output.LayerNorm", states)
            hidden = functional.gelu(dense(f"{at}.intermediate.dense", states))
            states = norm(f"{at}.output.LayerNorm", states + dense(f"{at}.output.dense", hidden))
        return dense("classifier", dense("pooler.dense", states[:, 0]).tanh())[:, 0].sigmoid()

    def score(texts: Sequence[str]) -> np.ndarray:
        tokens = [torch.tensor([first, *tokenizer.encode(text).ids[:254], last]) for text in texts]
        scores = np.zeros(len(texts))
        with torch.inference_mode():
            for batch in batched(sorted(range(len(texts)), key=lambda i: len(tokens[i])), 16, strict=False):
                padded = torch.nn.utils.rnn.pad_sequence([tokens[i] for i in batch], batch_first=True)
                scores[list(batch)] = toxicity(padded).numpy()
        return scores

    return score


def peer_scores(texts: Sequence[str], cache: Path) -> np.ndarray:
    """Scores with toxic-bert. The result is kept on disk by the texts' hash, as it needs minutes."""
    digest = hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
    path = cache / f"toxic-bert-{digest}.npy"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(path, toxic_bert()(texts))
    return np.load(path)

"""The classifier that Upstander is compared with. It needs the `benchmark` extra."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

Score = Callable[[Sequence[str]], np.ndarray]


def toxic_bert() -> Score:
    """Detoxify's BERT on one thread, at its fastest: batches of similar length."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained("unitary/toxic-bert")
    model = AutoModelForSequenceClassification.from_pretrained("unitary/toxic-bert").eval()

    def score(texts: Sequence[str]) -> np.ndarray:
        tokens = tokenizer(list(texts), truncation=True, max_length=256)["input_ids"]
        order = sorted(range(len(texts)), key=lambda i: len(tokens[i]))
        scores = np.zeros(len(texts))
        for start in range(0, len(order), 16):
            batch = order[start : start + 16]
            with torch.inference_mode():
                logits = model(
                    **tokenizer.pad({"input_ids": [tokens[i] for i in batch]}, return_tensors="pt")
                )
            scores[batch] = logits.logits[:, model.config.label2id["toxic"]].sigmoid().numpy()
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

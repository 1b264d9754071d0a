"""The whole way from a published encoder to the parts of a served one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from upstander.classifiers.text.scorers.base import HEADS, Floats, Progress, Rows
from upstander.classifiers.text.scorers.encoder_options import EncoderOptions
from upstander.classifiers.training.encoder.export import quantise, to_graph
from upstander.classifiers.training.encoder.network import Network
from upstander.classifiers.training.encoder.pretrained import fetch_pretrained
from upstander.classifiers.training.encoder.tuning import Tokens, fine_tune
from upstander.classifiers.training.encoder.vocabulary import prune

_CALIBRATION_ROWS = 300


@dataclass(frozen=True, slots=True)
class Tuned:
    network: Network
    tokenizer: Tokenizer
    tokens: Tokens
    """Of the rows that it learnt from."""

    def save(self, path: Path) -> None:
        """Keeps the weights whole, for a later phase to start from."""
        save_file(self.network.arrays(), path)

    def export(self, options: EncoderOptions) -> tuple[Tokenizer, list[bytes], NDArray[np.int8], Floats]:
        """Gives the pruned tokenizer, each stage's graph, and the words' vectors with their scales."""
        typical = np.random.default_rng(options.seed).permutation(len(self.tokens))[:_CALIBRATION_ROWS]
        network, weights = self.network, self.network.arrays()
        peaks = network.input_peaks([self.tokens[row] for row in typical])
        graphs = [
            to_graph(weights, peaks, layers, network.attention_heads) for layers in options.stages.values()
        ]
        tokenizer, kept = prune(self.tokenizer, self.tokens, options.pieces)
        return tokenizer, graphs, *quantise(network.words[kept])


def tune(
    options: EncoderOptions,
    train: Rows,
    dev: Rows | None,
    progress: Progress,
    checkpoint: Path | None,
    start: Path | None = None,
) -> Tuned:
    """Fine-tunes the published encoder, or the weights that an earlier phase saved in `start`."""
    base = fetch_pretrained(options.base, options.layers, options.revision)
    weights = load_file(start) if start else base.weights
    width = len(weights["embeddings.LayerNorm.bias"])
    for layers in options.stages.values():
        weight = weights.setdefault(f"head.{layers.stop}.weight", np.zeros((len(HEADS), width), np.float32))
        learnt = weights.get(f"head.{layers.stop}.bias", 0)
        weights[f"head.{layers.stop}.bias"] = np.where(weight.any(1), learnt, train.prior_logits()).astype(
            "f"
        )
    network = Network(weights, options.layers, options.frozen, base.attention_heads, options.precision)
    compiled = base.tokenizer.compile()

    def tokenised(rows: Rows) -> tuple[Rows, Tokens]:
        return rows, [options.clip(compiled.encode(text).ids) for text in rows.texts]

    examples = tokenised(train)
    fine_tune(network, options, examples, tokenised(dev.sample()) if dev else None, progress, checkpoint)
    return Tuned(network, base.tokenizer, examples[1])

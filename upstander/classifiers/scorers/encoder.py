"""A fine-tuned multilingual sentence encoder: it reads meaning, and carries over to unfamiliar chat."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field
from tokenizers import Tokenizer

from upstander.classifiers.odds import sigmoid
from upstander.classifiers.runtime import import_keras, open_session
from upstander.classifiers.scorers.base import HEADS, Floats, Options, Progress, Rows, Scorer, quiet

_CALIBRATION_ROWS = 300
_BATCH_TOKENS = 256


class EncoderOptions(Options):
    base: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A BERT encoder: its name on the Hugging Face hub, or a folder."""
    layers: int = Field(12, ge=1)
    """How many of its layers to keep, from the lowest."""
    frozen: int = Field(3, ge=0)
    """How many of those stay as they are. Each one that learns costs three times as much to train."""
    pieces: int = Field(64_000, ge=100)
    """The size of the pruned vocabulary."""
    tokens: int = Field(64, ge=8, le=256)
    """The most that it reads of one passage: the start and the end."""
    rate: float = Field(1e-4, gt=0)
    passes: float = Field(4, gt=0)
    minutes: float = Field(90, gt=0)
    """Training ends when the passes or the minutes run out."""
    precision: Literal["float32", "bfloat16"] = "float32"
    """Of the sums in training. bfloat16 is faster on a processor made for it, and far slower on others."""


class EncoderScorer(Scorer[EncoderOptions]):
    options_class = EncoderOptions

    def fit(self, train: Rows, dev: Rows | None = None, progress: Progress = quiet) -> Self:
        import_keras()
        from upstander.classifiers.transformer.export import quantise, to_graph
        from upstander.classifiers.transformer.network import WORDS, Network
        from upstander.classifiers.transformer.pretrained import fetch_pretrained
        from upstander.classifiers.transformer.tuning import fine_tune
        from upstander.classifiers.transformer.vocabulary import prune

        options = self.options
        base = fetch_pretrained(options.base, options.layers)
        self._tokenizer, kept = prune(base.tokenizer, train.texts, options.pieces)
        words = base.weights[WORDS][kept]
        head = {
            "head.weight": np.zeros((len(HEADS), words.shape[1]), np.float32),
            "head.bias": train.prior_logits(),
        }
        weights = base.weights | head | {WORDS: words}
        network = Network(weights, options.layers, options.frozen, base.attention_heads, options.precision)
        sample = dev.sample() if dev else None
        held_out = (sample, self._tokenise(sample.texts)) if sample else None
        tokens = self._tokenise(train.texts)
        fine_tune(network, options, (train, tokens), held_out, progress, self.checkpoint)

        typical = np.random.default_rng(options.seed).permutation(len(train))[:_CALIBRATION_ROWS]
        peaks = network.input_peaks([tokens[row] for row in typical])
        learnt = {name: weight.numpy() for name, weight in network.weights.items()}
        self._graph: bytes | Path = to_graph(learnt, peaks, options.layers, base.attention_heads)
        self._session = open_session(self._graph)
        self._words, self._scales = quantise(words)
        return self

    def score(self, texts: Sequence[str]) -> Floats:
        return self.score_heads(texts)[:, 0]

    def score_heads(self, texts: Sequence[str]) -> Floats:
        return sigmoid(self._run(texts)[0])

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._run(texts)[1]

    def _run(self, texts: Sequence[str]) -> tuple[Floats, Floats]:
        """Logits and vectors. Texts of one length go together, so nothing is padded."""
        logits = np.empty((len(texts), len(HEADS)), np.float32)
        vectors = np.empty((len(texts), self._words.shape[1]), np.float32)
        tokens, by_length = self._tokenise(texts), defaultdict(list)
        for row, its_tokens in enumerate(tokens):
            by_length[len(its_tokens)].append(row)
        for length, group in by_length.items():
            size = max(1, _BATCH_TOKENS // length)
            for rows in (group[start : start + size] for start in range(0, len(group), size)):
                batch = np.array([tokens[row] for row in rows])
                words = self._words[batch] * self._scales[batch]
                logits[rows], vectors[rows] = self._session.run(None, {"words": words})
        return logits, vectors

    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        most, half = self.options.tokens, self.options.tokens // 2
        whole = (self._tokenizer.encode(text).ids for text in texts)
        return [tokens if len(tokens) <= most else tokens[:half] + tokens[-half:] for tokens in whole]

    def write(self, folder: Path) -> None:
        graph = self._graph
        (folder / "network.onnx").write_bytes(graph if isinstance(graph, bytes) else graph.read_bytes())
        np.savez(folder / "words.npz", words=self._words, scales=self._scales)
        self._tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    def read(self, folder: Path) -> None:
        self._graph = folder / "network.onnx"
        self._session = open_session(self._graph)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        with np.load(folder / "words.npz") as saved:
            self._words, self._scales = saved["words"], saved["scales"]

"""A fine-tuned multilingual sentence encoder: it reads meaning, and carries over to unfamiliar chat."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field
from tokenizers import Tokenizer

from upstander.classifiers.odds import sigmoid
from upstander.classifiers.onnx import import_keras, onnx_content, open_session
from upstander.classifiers.text.scorers.base import HEADS, Floats, Options, Progress, Rows, Scorer, quiet

_CALIBRATION_ROWS = 300
_BATCH_TOKENS = 256


class EncoderOptions(Options):
    base: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A BERT or RoBERTa encoder: its name on the Hugging Face hub, or a folder."""
    layers: int = Field(12, ge=1)
    """How many of its layers to keep, from the lowest."""
    frozen: int = Field(3, ge=0)
    """How many of those stay as they are. With none, the vocabulary's vectors learn too."""
    early_layers: int = Field(0, ge=0)
    """After this many layers it scores a text for a first time. 0 turns that off."""
    early_below: float = Field(0.1, ge=0, le=1)
    """A text that every head then puts below this skips the other layers."""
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

    @property
    def stages(self) -> dict[str, range]:
        """The layers of each part that is run by itself, by the name of its file."""
        if 0 < self.early_layers < self.layers:
            return {
                "early.onnx": range(self.early_layers),
                "late.onnx": range(self.early_layers, self.layers),
            }
        return {"network.onnx": range(self.layers)}


class EncoderScorer(Scorer[EncoderOptions]):
    options_class = EncoderOptions

    def fit(self, train: Rows, dev: Rows | None = None, progress: Progress = quiet) -> Self:
        import_keras()
        from upstander.classifiers.training.encoder.export import quantise, to_graph
        from upstander.classifiers.training.encoder.network import Network
        from upstander.classifiers.training.encoder.pretrained import WORDS, fetch_pretrained
        from upstander.classifiers.training.encoder.tuning import fine_tune
        from upstander.classifiers.training.encoder.vocabulary import prune

        options = self.options
        base = fetch_pretrained(options.base, options.layers)
        self._tokenizer, kept = prune(base.tokenizer, train.texts, options.pieces)
        self._compiled = self._tokenizer.compile()
        words = base.weights[WORDS][kept]
        weights = base.weights | {WORDS: words}
        for layers in options.stages.values():
            weights[f"head.{layers.stop}.weight"] = np.zeros((len(HEADS), words.shape[1]), np.float32)
            weights[f"head.{layers.stop}.bias"] = train.prior_logits()
        network = Network(weights, options.layers, options.frozen, base.attention_heads, options.precision)
        sample = dev.sample() if dev else None
        held_out = (sample, self._tokenise(sample.texts)) if sample else None
        tokens = self._tokenise(train.texts)
        fine_tune(network, options, (train, tokens), held_out, progress, self.checkpoint)

        typical = np.random.default_rng(options.seed).permutation(len(train))[:_CALIBRATION_ROWS]
        peaks = network.input_peaks([tokens[row] for row in typical])
        learnt = {name: weight.numpy() for name, weight in network.weights.items()}
        self._open(
            [to_graph(learnt, peaks, layers, base.attention_heads) for layers in options.stages.values()]
        )
        self._words, self._scales = quantise(learnt[WORDS])
        return self

    def score(self, texts: Sequence[str]) -> Floats:
        return self.score_heads(texts)[:, 0]

    def score_heads(self, texts: Sequence[str]) -> Floats:
        return sigmoid(self._run(texts, self.options.early_below)[0])

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._run(texts, early_below=0)[1]

    def _run(self, texts: Sequence[str], early_below: float) -> tuple[Floats, Floats]:
        """Logits and vectors. Texts of one length go together, so nothing is padded."""
        logits = np.empty((len(texts), len(HEADS)), np.float32)
        vectors = np.empty((len(texts), self._words.shape[1]), np.float32)
        tokens, by_length = self._tokenise(texts), defaultdict(list)
        for row, its_tokens in enumerate(tokens):
            by_length[len(its_tokens)].append(row)
        for length, group in by_length.items():
            size = max(1, _BATCH_TOKENS // length)
            for start in range(0, len(group), size):
                rows = np.array(group[start : start + size])
                batch = np.array([tokens[row] for row in rows])
                words = self._words[batch] * self._scales[batch]
                for session in self._sessions:
                    logits[rows], vectors[rows], *onward = session.run(None, {"words": words})
                    if not onward or not (doubted := sigmoid(logits[rows].max(1)) >= early_below).any():
                        break
                    rows, words = rows[doubted], onward[0][doubted]
        return logits, vectors

    def _tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        most, half = self.options.tokens, self.options.tokens // 2
        whole = (self._compiled.encode(text).ids for text in texts)
        return [tokens if len(tokens) <= most else tokens[:half] + tokens[-half:] for tokens in whole]

    def _open(self, graphs: Sequence[bytes | Path]) -> None:
        self._graphs, self._sessions = graphs, [open_session(graph) for graph in graphs]

    def write(self, folder: Path) -> None:
        for name, graph in zip(self.options.stages, self._graphs, strict=True):
            (folder / name).write_bytes(onnx_content(graph))
        np.savez(folder / "words.npz", words=self._words, scales=self._scales)
        self._tokenizer.save(str(folder / "tokenizer.json"), pretty=False)

    def read(self, folder: Path) -> None:
        self._open([folder / name for name in self.options.stages])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._compiled = self._tokenizer.compile()
        with np.load(folder / "words.npz") as saved:
            self._words, self._scales = saved["words"], saved["scales"]

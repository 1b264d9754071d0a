"""A fine-tuned multilingual sentence encoder: it reads meaning, and carries over to unfamiliar chat."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from tokenizers import Tokenizer

from upstander.classifiers.odds import sigmoid
from upstander.classifiers.onnx import import_keras, onnx_content, open_session
from upstander.classifiers.text.scorers.base import ALARMS, Floats, Progress, Rows, Scorer, quiet
from upstander.classifiers.text.scorers.encoder_options import EncoderOptions

_BATCH_TOKENS = 256


class EncoderScorer(Scorer[EncoderOptions]):
    options_class = EncoderOptions
    start: Path | None = None
    """The weights of an earlier phase of training, to start from in place of the published ones."""

    def fit(self, train: Rows, dev: Rows | None = None, progress: Progress = quiet) -> Self:
        import_keras()
        from upstander.classifiers.training.encoder.fit import tune

        tuned = tune(self.options, train, dev, progress, self.checkpoint, self.start)
        tokenizer, graphs, self._words, self._scales = tuned.export(self.options)
        self._tokenizer_file: bytes | Path = tokenizer.to_str().encode()
        self._open(tokenizer, graphs)
        return self

    def score(self, texts: Sequence[str]) -> Floats:
        return self.score_heads(texts)[:, 0]

    def score_heads(self, texts: Sequence[str]) -> Floats:
        return sigmoid(self._run(texts, self.options.early_below)[0])

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._run(texts, early_below=0)[1]

    def _run(self, texts: Sequence[str], early_below: float) -> tuple[Floats, Floats]:
        """Encodes texts into logits and vectors. Those of one length go together, so nothing is padded."""
        logits = np.empty((len(texts), self._heads), np.float32)
        vectors = np.empty((len(texts), self._words.shape[1]), np.float32)
        tokens = [self.options.clip(self._tokenizer.encode(text).ids) for text in texts]
        by_length = defaultdict(list)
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
                    if (
                        not onward
                        or not (doubted := sigmoid(logits[rows][:, ALARMS].max(1)) >= early_below).any()
                    ):
                        break
                    rows, words = rows[doubted], onward[0][doubted]
        return logits, vectors

    def _open(self, tokenizer: Tokenizer, graphs: Sequence[bytes | Path]) -> None:
        self._tokenizer = tokenizer.compile()
        self._graphs, self._sessions = graphs, [open_session(graph) for graph in graphs]
        self._heads = self._sessions[0].get_outputs()[0].shape[1]

    def write(self, folder: Path) -> None:
        for name, graph in zip(self.options.stages, self._graphs, strict=True):
            (folder / name).write_bytes(onnx_content(graph))
        np.savez(folder / "words.npz", words=self._words, scales=self._scales)
        (folder / "tokenizer.json").write_bytes(onnx_content(self._tokenizer_file))

    def read(self, folder: Path) -> None:
        self._tokenizer_file = folder / "tokenizer.json"
        self._open(Tokenizer.from_file(self._tokenizer_file), [folder / name for name in self.options.stages])
        with np.load(folder / "words.npz") as saved:
            self._words, self._scales = saved["words"], saved["scales"]

"""Word vectors: trained on the texts with fastText, or read from a GloVe or Word2Vec file."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, Literal

import numpy as np
from pydantic import PositiveInt

from upstander.classifiers.methods.words.vocabulary import FIRST_WORD, Vocabulary
from upstander.classifiers.text.scorers.base import Floats, Options
from upstander.errors import UpstanderError

# Whatever their source, vectors are centred and given this spread, so one learning rate suits them all.
_SPREAD = 0.3
_FASTTEXT_BUCKETS = 100_000
# Word2Vec's own share above which a word is skipped at times. fastText's suits far larger texts.
_SUBSAMPLING = 1e-3


class VectorOptions(Options):
    vectors: Literal["skipgram", "cbow", "fasttext"] = "skipgram"
    vectors_file: Path | None = None
    """Read them from here instead: GloVe or Word2Vec text, or binary Word2Vec if it ends in `.bin`."""
    vector_size: PositiveInt = 64
    vector_window: PositiveInt = 5
    vector_epochs: PositiveInt = 20
    """A few thousand messages need this many. Millions need about five."""
    vocabulary: PositiveInt = 20_000
    min_count: PositiveInt = 2


def word_vectors(texts: Sequence[Sequence[str]], options: VectorOptions) -> tuple[Vocabulary, Floats]:
    """Gives a vocabulary, and a vector for each of its ids."""
    if options.vectors_file:
        source = _read(options.vectors_file)
        if not any(word in source for text in texts for word in text):
            raise UpstanderError(
                f"{options.vectors_file} knows no word of the examples. Name one in their language."
            )
        # The file's words that the texts lack are worth knowing too: their vectors say what they resemble.
        spare = [word for word in source if word == word.lower()]
        vocabulary = Vocabulary.count(texts, options.vocabulary, options.min_count, also=spare)
    else:
        vocabulary = Vocabulary.count(texts, options.vocabulary, options.min_count)
        if not vocabulary.words:
            raise UpstanderError(
                f"No word occurs {options.min_count} times in the examples, so there are no word vectors "
                "to learn. Add examples, or lower the scorer's `min_count` option."
            )
        source = _train(texts, options)

    known = [number for number, word in enumerate(vocabulary.words) if word in source]
    found = np.array([source[vocabulary.words[number]] for number in known])
    found = found - found.mean(axis=0)
    random = np.random.default_rng(options.seed)
    matrix = random.normal(0, _SPREAD, (len(vocabulary), found.shape[1])).astype(np.float32)
    matrix[:FIRST_WORD] = 0
    matrix[np.add(known, FIRST_WORD)] = found * (_SPREAD / (found.std() or 1))
    return vocabulary, matrix


def _train(texts: Sequence[Sequence[str]], options: VectorOptions) -> dict[str, Floats]:
    try:
        import fasttext
    except ImportError:
        raise UpstanderError(
            'Word vectors need fastText. In the project\'s folder, run: pip install ".[train]"'
        ) from None
    subwords = {"bucket": _FASTTEXT_BUCKETS} if options.vectors == "fasttext" else {"maxn": 0, "bucket": 0}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "texts.txt")).write_text(
            "".join(f"{' '.join(text)}\n" for text in texts), "utf-8"
        )
        model = fasttext.train_unsupervised(
            str(path),
            model="cbow" if options.vectors == "cbow" else "skipgram",
            dim=options.vector_size,
            ws=options.vector_window,
            epoch=options.vector_epochs,
            minCount=options.min_count,
            t=_SUBSAMPLING,
            thread=1,  # More would make the result depend on the order in which threads run.
            verbose=0,
            **subwords,
        )
    return {word: model[word] for word in model.words}


def _read(path: Path) -> dict[str, Floats]:
    try:
        with path.open("rb") as file:
            vectors = dict(_binary_entries(file) if path.suffix == ".bin" else _text_entries(file))
        np.asarray_chkfinite(np.stack(list(vectors.values())))
    except (OSError, ValueError) as error:
        raise UpstanderError(
            f"Cannot read word vectors from {path}: {error}. Name an unpacked GloVe or Word2Vec file."
        ) from None
    return vectors


def _text_entries(file: BinaryIO) -> Iterator[tuple[str, Floats]]:
    """Reads a GloVe file, or a Word2Vec text file, which is the same after a line of sizes."""
    for number, line in enumerate(filter(bytes.strip, file)):
        word, *values = line.split()
        if number or len(values) != 1 or not word.isdigit():
            yield word.decode("utf-8-sig"), np.array(values, np.float32)


def _binary_entries(file: BinaryIO) -> Iterator[tuple[str, Floats]]:
    words, size = map(int, file.readline(100).split())
    for _ in range(words):
        word = b"".join(iter(lambda: file.read(1).strip(b" "), b""))
        yield word.strip().decode(), np.frombuffer(file.read(4 * size), "<f4", size)

"""Word vectors: trained on the texts with gensim, or read from a GloVe or Word2Vec file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import PositiveInt

from upstander.classifiers.methods.words.vocabulary import FIRST_WORD, Vocabulary
from upstander.classifiers.text.scorers.base import Floats, Options
from upstander.errors import UpstanderError

# Whatever their source, vectors are centred and given this spread, so one learning rate suits them all.
_SPREAD = 0.3
_FASTTEXT_BUCKETS = 100_000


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
    """A vocabulary, and a vector for each of its ids."""
    if options.vectors_file:
        source = _read(options.vectors_file)
        if not any(word in source for text in texts for word in text):
            raise UpstanderError(
                f"{options.vectors_file} knows no word of the examples. Name one in their language."
            )
        # The file's words that the texts lack are worth knowing too: their vectors say what they resemble.
        spare = [word for word in source.index_to_key if word == word.lower()]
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
    found = source[[vocabulary.words[number] for number in known]]
    found = found - found.mean(axis=0)
    random = np.random.default_rng(options.seed)
    matrix = random.normal(0, _SPREAD, (len(vocabulary), source.vector_size)).astype(np.float32)
    matrix[:FIRST_WORD] = 0
    matrix[np.add(known, FIRST_WORD)] = found * (_SPREAD / (found.std() or 1))
    return vocabulary, matrix


def _gensim() -> Any:
    try:
        from gensim import models
    except ImportError:
        raise UpstanderError(
            'Word vectors need gensim. In the project\'s folder, run: pip install ".[train]"'
        ) from None
    return models


def _train(texts: Sequence[Sequence[str]], options: VectorOptions) -> Any:
    models = _gensim()
    settings = {
        "vector_size": options.vector_size,
        "window": options.vector_window,
        "epochs": options.vector_epochs,
        "min_count": options.min_count,
        "sg": int(options.vectors != "cbow"),
        "seed": options.seed,
        "workers": 1,  # More would make the result depend on the order in which threads run.
    }
    if options.vectors == "fasttext":
        return models.FastText(texts, bucket=_FASTTEXT_BUCKETS, **settings).wv
    return models.Word2Vec(texts, **settings).wv


def _read(path: Path) -> Any:
    models = _gensim()
    try:
        with path.open("rb") as file:
            first_line = file.readline(100).split()
        # Word2Vec's format is GloVe's, with a first line that gives the number of words and their size.
        has_header = len(first_line) == 2 and all(map(bytes.isdigit, first_line))
        source = models.KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=path.suffix == ".bin", no_header=not has_header
        )
        np.asarray_chkfinite(source.vectors)
    except (OSError, ValueError, EOFError, TypeError, NotImplementedError) as error:
        raise UpstanderError(
            f"Cannot read word vectors from {path}: {error}. Name an unpacked GloVe or Word2Vec file."
        ) from None
    return source

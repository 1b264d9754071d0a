import random

import numpy as np
import pytest

from upstander.classifiers.methods.words.vectors import VectorOptions, word_vectors
from upstander.errors import UpstanderError

KNOWN = {"idiot": [1, 0, 0], "moron": [0.9, 0.1, 0], "friend": [0, 1, 0], "tea": [0, 0, 1]}


def likeness(vocabulary, matrix, first, second):
    one, other = matrix[vocabulary.ids([first, second])]
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


@pytest.mark.parametrize("kind", ["skipgram", "cbow", "fasttext"])
def test_words_that_keep_the_same_company_get_like_vectors(kind):
    chance = random.Random(0)
    topics = ["idiot moron fool clown loser creep".split(), "tea coffee juice milk water soup".split()]  # noqa: SIM905
    texts = [chance.choices(chance.choice(topics), k=8) for _ in range(600)]
    vectors = word_vectors(texts, VectorOptions(vectors=kind, vector_size=8))
    assert likeness(*vectors, "idiot", "moron") > 0.5 > 0 > likeness(*vectors, "idiot", "tea")


@pytest.mark.parametrize(("name", "header"), [("glove.txt", False), ("words.vec", True), ("words.bin", True)])
def test_a_file_also_teaches_words_that_the_examples_lack(tmp_path, name, header):
    def encoded(vector):
        return (
            np.array(vector, "<f4").tobytes()
            if name.endswith(".bin")
            else " ".join(map(str, vector)).encode()
        )

    lines = [word.encode() + b" " + encoded(vector) for word, vector in KNOWN.items()]
    (tmp_path / name).write_bytes(b"\n".join([b"4 3"] * header + lines))
    vectors = word_vectors([["you", "idiot"]] * 2, VectorOptions(vectors_file=tmp_path / name))
    assert likeness(*vectors, "idiot", "moron") > 0.9
    assert likeness(*vectors, "idiot", "friend") < 0


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("missing.txt", None),
        ("empty.txt", b""),
        ("prose.txt", b"not vectors at all\n"),
        ("ragged.txt", b"idiot 1 2 3\nfriend 1 2\n"),
        ("cut.bin", b"5 300\nidiot \x00\x00"),
        ("headless.bin", b"\x80\x04\x95"),
        ("foreign.txt", b"bodoh 1 2\nkawan 2 1\n"),
        ("broken.txt", b"idiot nan 2\nfriend 2 1\n"),
    ],
)
def test_a_file_that_cannot_serve_is_named(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(UpstanderError, match=name):
        word_vectors([["you", "idiot"]] * 2, VectorOptions(vectors_file=tmp_path / name))


def test_too_little_text_says_what_to_do():
    with pytest.raises(UpstanderError, match="min_count"):
        word_vectors([["one"], ["two"]], VectorOptions())

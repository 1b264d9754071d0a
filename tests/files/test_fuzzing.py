"""A damaged or hostile export is read or refused by name, in a time that is linear in its size."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from tests.fuzzing import SIGNS, is_linear, patterns
from upstander.errors import UpstanderError
from upstander.files.exports import read_history

SAMPLES = sorted(path for path in Path(__file__).with_name("samples").rglob("*") if path.is_file())
VALUES = [
    None,
    True,
    -1,
    1e308,
    10**30,
    "",
    "x",
    [],
    [[]],
    {},
    {"a": None},
    "9999-99-99",
    "0001-01-01T00:00:00",
]
TOKEN = re.compile(r'"[^"\n]*"|\w+')
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")


def reader(save, sample):
    def read(content):
        with suppress(UpstanderError):
            return list(read_history(save(sample.name, content)))

    return read


@each_sample
def test_damage_never_crashes_a_reader(save, sample):
    chance, read, text = random.Random(3), reader(save, sample), sample.read_text("utf-8", "replace")
    tokens, results = list(TOKEN.finditer(text)), []
    for _ in range(150):
        token, at = chance.choice(tokens), chance.randrange(len(text))
        for start, end, new in (
            (*token.span(), json.dumps(chance.choice(VALUES))),
            (at, at + chance.choice([0, 1, 30, len(text)]), chance.choice(SIGNS)),
        ):
            results.append(read(text[:start] + new + text[end:]))
    assert any(results)


@each_sample
def test_no_field_makes_a_reader_slow(save, sample):
    chance, read, text = random.Random(4), reader(save, sample), sample.read_text("utf-8", "replace")
    tokens, slow = list(TOKEN.finditer(text)), []
    for pattern in patterns(chance, 100):
        token = chance.choice(tokens)

        def filled(length, token=token, pattern=pattern):
            value = json.dumps(pattern(length)) if token[0][0] == '"' else pattern(length)
            return text[: token.start()] + value + text[token.end() :]

        if not is_linear(read, filled):
            slow.append((token[0], pattern(12)))
    assert slow == []

"""The package's model-labelled data: labels of public rows, kept by hash, and written lines.

`data/policy.md` defines the scores and the letters. Never measure accuracy on either.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from upstander.classifiers.text.scorers.base import HEADS
from upstander.domain.label import Example

WRITTEN = "model_labelled"
"""The source that a recipe knows the written lines by."""
DATA = Path(__file__).with_name("data")
LETTERS = {
    "insult": "i", "cruelty": "c", "suicide_baiting": "k", "threat": "t", "hate": "h",
    "sexual_harassment": "x", "coercion": "b", "doxxing": "d", "profanity": "p", "concern": "w",
    "objecting": "o", "laughing": "l", "defending": "f", "egging_on": "e", "reporting": "r", "inviting": "j",
    "at_addressee": "y", "at_third_person": "n", "at_outsider": "g", "at_self": "s", "at_thing": "m",
    "affectionate": "a", "taunting": "u", "sarcastic": "z",
}  # fmt: skip
ABUSIVE_FROM = 60

# The policy's scale is one of severity. These points turn it into the chance that a moderator would act.
_SCORES, _CHANCES = (0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 99), (0, 4, 10, 18, 32, 50, 72, 86, 94, 98, 100)


@dataclass(frozen=True, slots=True)
class ModelLabel:
    score: int
    letters: str
    batch: int = 0
    """The number of a public row's file. Later batches were chosen by what the earlier ones had taught."""

    def targets(self) -> list[float]:
        """What it teaches each of `HEADS`."""
        abuse = float(np.interp(self.score, _SCORES, _CHANCES)) / 100
        return [abuse, *(float(LETTERS[head] in self.letters) for head in HEADS[1:])]


def text_hash(text: str) -> str:
    """Names a public row without holding it."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


@cache
def public_labels() -> Mapping[str, ModelLabel]:
    """The labels of public rows, by `text_hash`."""
    return {
        key: ModelLabel(int(score), letters, int(name)) for name, (key, score, letters) in _rows("labels")
    }


def written_lines() -> Iterator[Example]:
    """The lines written for what public sets lack, each with its `ModelLabel` as `extra["label"]`."""
    for name, (score, letters, text) in _rows("lines"):
        label, language = ModelLabel(int(score), letters), name.partition("-")[0]
        yield Example(
            text, label.score >= ABUSIVE_FROM, source=WRITTEN, lang=language, extra={"label": label}
        )


def data_hashes(examples: Iterable[Example]) -> dict[str, str]:
    """Gives a SHA-256 for each source's rows, the labels and the written lines, for a model's manifest."""
    digests: dict[str, Any] = defaultdict(hashlib.sha256)
    for example in examples:
        digests[example.source].update(repr((example.text, example.abusive, example.split)).encode())
    for folder in ("labels", "lines"):
        digests[f"data/{folder}"].update(repr(list(_rows(folder))).encode())
    return {name: digest.hexdigest() for name, digest in sorted(digests.items())}


def _rows(folder: str) -> Iterator[tuple[str, list[str]]]:
    for path in sorted((DATA / folder).glob("*.tsv")):
        for line in path.read_text("utf-8").splitlines():
            yield path.stem, line.split("\t")

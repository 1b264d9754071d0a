"""Balanced samples of the public data, and cached fits of a scorer on them."""

import hashlib
import random
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from upstander.classifiers.methods.classical import BoundaryOptions
from upstander.classifiers.methods.words.preprocessing import Preprocessing
from upstander.classifiers.methods.words.vectors import VectorOptions, word_vectors
from upstander.classifiers.methods.words.vocabulary import FIRST_WORD
from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.text.scorers import scorer_class
from upstander.classifiers.text.scorers.base import Rows
from upstander.files.examples import read_examples

TASKS = {
    "abuse": ("gametox", "formspring", "cad", "olid", "convabuse"),
    "rumours": ("rumour_twitter1516",),
    "English sentiment": ("sentiment140",),
    "Malay sentiment": ("sentiment_ms_translated",),
}
TRAIN_ROWS, TEST_ROWS, VECTOR_ROWS = 6000, 3000, 20_000
LONGEST_TEXT = 160


@dataclass(frozen=True)
class Sample:
    train: Rows
    test: Rows
    unlabelled: list[str]
    """Training texts, for the word vectors."""


def _label(example) -> bool:
    if example.abusive is not None:
        return example.abusive
    return example.extra.get("rumour") == 1 or example.extra.get("sentiment") == "positive"


def _balanced(rows: list[tuple[str, bool]], most: int) -> Rows:
    groups = [[text for text, label in rows if label == wanted] for wanted in (False, True)]
    each = min(most // 2, *map(len, groups))
    return Rows.of(groups[0][:each] + groups[1][:each], [0] * each + [1] * each)


@cache
def sample(data: Path, task: str) -> Sample:
    """Draws half of each label, as in the papers, so that guessing scores 50%."""
    splits = {"train": {}, "dev": {}, "test": {}}
    for name in TASKS[task]:
        for example in read_examples(data / f"{name}.jsonl.gz"):
            if len(example.text) <= LONGEST_TEXT:
                splits[example.split][normalise(example.text)] = _label(example)
    test = list(splits["test"].items())
    train = [(text, label) for text, label in splits["train"].items() if text not in splits["test"]]
    for rows in (train, test):
        random.Random(0).shuffle(rows)
    unlabelled = [text for text, _ in train[:VECTOR_ROWS]]
    return Sample(_balanced(train, TRAIN_ROWS), _balanced(test, TEST_ROWS), unlabelled)


@dataclass(frozen=True)
class Trials:
    data: Path
    cache: Path
    seeds: int

    def right(self, task: str, scorer: str, options: Mapping[str, Any]) -> np.ndarray:
        """Whether each test row is classed rightly: a line for each seed."""
        labels = sample(self.data, task).test.labels
        scores = [self._scores(task, scorer, {**options, "seed": seed}) for seed in range(self.seeds)]
        return (np.array(scores) >= 0.5) == labels

    def _path(self, ending: str, task: str, settings: object) -> Path:
        """Names a cached file, after the rows too, so that nothing is reused when they change."""
        rows = sample(self.data, task)
        key = (rows.train.texts, rows.test.texts, rows.unlabelled, settings)
        self.cache.mkdir(parents=True, exist_ok=True)
        return self.cache / (hashlib.sha256(repr(key).encode()).hexdigest()[:16] + ending)

    def _scores(self, task: str, name: str, options: dict[str, Any]) -> np.ndarray:
        settings = scorer_class(name)(**options).options
        path = self._path(".npy", task, (name, settings.model_dump_json()))
        if not path.exists():
            started = time.process_time()
            rows = sample(self.data, task)
            shared = {"vectors_file": self._vectors(task, settings)} if hasattr(settings, "vectors") else {}
            np.save(path, scorer_class(name)(**options, **shared).fit(rows.train).score(rows.test.texts))
            print(f"{time.process_time() - started:4.0f} s  {task}: {name} {options}", file=sys.stderr)
        return np.load(path)

    def _vectors(self, task: str, settings: Any) -> Path:
        """A GloVe-format file for all the trials that read the same words and want the same vectors."""
        # The SVM and its rivals draw nothing by chance, so for them a new seed means new vectors.
        if not isinstance(settings, BoundaryOptions):
            settings = settings.model_copy(update={"seed": 0})
        wanted = {*Preprocessing.model_fields, *VectorOptions.model_fields}
        path = self._path(".txt", task, sorted(settings.model_dump(include=wanted).items()))
        if not path.exists():
            texts = [settings.words(text) for text in sample(self.data, task).unlabelled]
            vocabulary, vectors = word_vectors(texts, settings)
            lines = [
                f"{word} {' '.join(f'{value:.3f}' for value in vector)}\n"
                for word, vector in zip(vocabulary.words, vectors[FIRST_WORD:].tolist(), strict=True)
                if " " not in word
            ]
            path.write_text("".join(lines), "utf-8")
        return path

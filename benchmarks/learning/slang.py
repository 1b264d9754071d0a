"""Ten examples of a new insult: real game chat, with the insult in place of "idiot" or "moron"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.learning.community import REVIEW, distinct, simulated
from benchmarks.results import table
from upstander.classifiers.text.classifier import Classifier
from upstander.domain.label import Example, Origin
from upstander.domain.retraining import Level
from upstander.files.examples import read_examples

COINED = ("zorble", "quennick", "dravo", "skibble", "plonth")
EVERYDAY = ("chair", "pizza", "banana", "spoon", "cookie")
INSULT = re.compile(r"\b(?:idiot|moron)(?=s?\b)", re.I)


def with_word(examples: Sequence[Example], word: str) -> list[Example]:
    return [replace(example, text=INSULT.sub(word, example.text)) for example in examples]


def trials(data: Path, classifier: Classifier, split: str, words=(COINED, EVERYDAY)) -> Iterator[tuple]:
    """Counts the insults and harmless messages that are flagged, before and after each kind of teaching."""
    game = distinct(read_examples(data / "gametox.jsonl.gz"))
    insults = [one for one in game if one.abusive and INSULT.search(one.text) and len(one.text.split()) > 2]
    samples, later = ([one for one in insults if one.split == name] for name in ("train", split))
    chat = [
        one
        for name in ("chat_goemotions", "chat_nus_sms")
        for one in read_examples(data / f"{name}.jsonl.gz")
    ]
    # Messages that are built like an insult, and have none in them.
    alike = [
        one
        for one in chat
        if one.split == split and re.search(r"(?i)(you|u) ?(are|'re|r) (such )?an? ", one.text)
    ]
    for kind, chosen, abusive in (
        ("coined", words[0], 10),
        ("everyday", words[1], 10),
        ("everyday", words[1], 5),
    ):
        counts = np.zeros((3, 3), int)
        for seed, word in enumerate(chosen):
            literal = [one for one in chat if re.search(rf"(?i)\b{word}s?\b", one.text)]
            random = np.random.default_rng(seed)
            examples = with_word(
                [samples[i] for i in random.choice(len(samples), abusive, replace=False)], word
            )
            tests = with_word(later, word), alike, literal[10 - abusive :]
            with simulated(classifier, Level.SCORES) as community:
                before = [(community.scores([one.text for one in test]) >= REVIEW).sum() for test in tests]
                community.label([*examples, *literal[: 10 - abusive]], Origin.WRITTEN)
                community.retrain()
                after = [(community.scores([one.text for one in test]) >= REVIEW).sum() for test in tests]
            counts += np.column_stack([before, after, list(map(len, tests))])
        yield kind, abusive, counts


def report(data: Path, classifier: Classifier, split: str) -> list[str]:
    rows = [
        (kind, f"{abusive} abusive, {10 - abusive} harmless", *(_cell(*row) for row in counts))
        for kind, abusive, counts in trials(data, classifier, split)
    ]
    header = ("Word", "Examples", "New insults", "Built alike, without the word", "Its everyday sense")
    about = 'Flagged before and after ten examples of a word that stands for "idiot" in real game chat.'
    return [about, table(header, rows)]


def _cell(before: int, after: int, total: int) -> str:
    return f"{before / total:.0%} → {after / total:.0%} of {total}" if total else ""

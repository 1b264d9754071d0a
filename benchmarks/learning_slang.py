"""Ten examples of a new insult: real game chat, with the insult in place of "idiot" or "moron"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.learning_community import REVIEW, distinct, simulated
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
    """For each kind of sample: how many insults and harmless messages are flagged, before and after."""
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


def report(data: Path, classifier: Classifier) -> None:
    print("\nFlagged before and after ten written examples, over five words\n")
    print("| Word | Examples | New insults | Built alike, without the word | The word's everyday sense |")
    print("|---|---|---|---|---|")
    for kind, abusive, counts in trials(data, classifier, "test"):
        cells = [f"{old / of:.1%} → {new / of:.1%} of {of}" if of else "" for old, new, of in counts]
        print(f"| {kind} | {abusive} abusive, {10 - abusive} harmless | {' | '.join(cells)} |")

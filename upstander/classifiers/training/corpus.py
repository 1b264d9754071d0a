"""Labelled examples, sorted into rows to learn from and rows to tune on."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import Any

import numpy as np

from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.text.scorers.base import HEADS, Progress, Rows, Scorer, Step
from upstander.classifiers.training import augment
from upstander.classifiers.training.augment import swears, with_identity_word
from upstander.classifiers.training.evaluation import DEV_SPLITS
from upstander.classifiers.training.recipe import TEACHER, Recipe, Source
from upstander.domain.label import Example
from upstander.errors import UpstanderError

# Swearing at nobody ranks above ordinary chat and below anything that a moderator should see.
_SWEARING = 0.35
# These are rare enough that abuse which is not marked either way is very likely neither.
_RARE = {"threat": 0.02, "sexual_harassment": 0.02}
# A source with a smaller dev split than this gives up some training rows: a fifth, or 1,000 at most.
_ENOUGH_DEV_ROWS = 300
_FEWEST_OF_EACH_LABEL = 2
_TAUGHT_AT_ONCE = 2000


@dataclass(frozen=True, slots=True)
class Corpus:
    train: Rows
    dev: Rows
    dev_sources: Sequence[str]
    train_sources: Sequence[str]

    def lessons(self, scorer: str, recipe: Recipe) -> Rows:
        """The training rows, weighted for one scorer."""
        usual = 0 if scorer == TEACHER else 1
        emphasis = np.array([recipe.source(name).emphasis.get(scorer, usual) for name in self.train_sources])
        rows = replace(self.train, weights=self.train.weights * emphasis.astype(np.float32))
        return rows.take(np.flatnonzero(rows.weights))

    def taught_by(self, teacher: Scorer[Any], recipe: Recipe, progress: Progress) -> "Corpus":
        """The same rows, with the teacher's score mixed into what they teach, or in place of an unknown."""
        shares = np.array([recipe.source(name).taught for name in self.train_sources])
        taught, targets = np.flatnonzero(shares), self.train.targets.copy()
        for start in range(0, len(taught), _TAUGHT_AT_ONCE):
            rows = taught[start : start + _TAUGHT_AT_ONCE]
            own, scores = targets[rows, 0], teacher.score(self.train.take(rows).texts)
            targets[rows, 0] = np.where(np.isnan(own), scores, own + shares[rows] * (scores - own))
            progress(Step((start + len(rows)) / len(taught)))
        return replace(self, train=replace(self.train, targets=targets))


def build_corpus(examples: Iterable[Example], recipe: Recipe) -> Corpus:
    """No text is in two places: test rows come before dev rows, and those before training rows."""
    seen = {""}
    splits: dict[str, list[tuple[str, Example]]] = {"train": [], "dev": []}
    for example in examples:
        source = recipe.source(example.source)
        if example.abusive is None:
            continue
        if example.split in ("test", source.report_on):
            seen.add(normalise(example.text))
        elif source.weight:
            is_dev = example.split in DEV_SPLITS
            splits["dev" if is_dev else "train"].append((normalise(example.text), example))

    have, could_have = (Counter(example.source for _, example in splits[name]) for name in ("dev", "train"))

    def is_held_out(text: str, source: str) -> bool:
        share = min(0.2, 1000 / could_have[source])
        wanted = recipe.source(source).tune and have[source] < min(_ENOUGH_DEV_ROWS, could_have[source] / 10)
        return wanted and zlib.crc32(text.encode()) < share * 2**32

    def unseen(rows: Iterable[tuple[str, Example]]) -> list[tuple[str, Example]]:
        kept = []
        for text, example in rows:
            if text not in seen:
                seen.add(text)
                kept.append((text, example))
        return kept

    held_out = splits["dev"] + [row for row in splits["train"] if is_held_out(row[0], row[1].source)]
    dev = unseen(row for row in held_out if recipe.source(row[1].source).tune)
    train = unseen(splits["train"])
    train += unseen((normalise(copy.text), copy) for copy in _with_identity_words(train, recipe))
    _require_both_labels(train, "to learn from")
    _require_both_labels(dev, "held out to tune on")
    return Corpus(
        _rows(train, recipe),
        _rows(dev, recipe),
        [example.source for _, example in dev],
        [example.source for _, example in train],
    )


def _with_identity_words(rows: Sequence[tuple[str, Example]], recipe: Recipe) -> list[Example]:
    copies = (
        with_identity_word(example)
        for _, example in rows
        if (source := recipe.source(example.source)).identity_words and _abuse(example, source, set()) == 0
    )
    return [copy for copy in copies if copy]


def _require_both_labels(rows: Sequence[tuple[str, Example]], purpose: str) -> None:
    counts = Counter(example.abusive for _, example in rows)
    if min(counts[True], counts[False]) < _FEWEST_OF_EACH_LABEL:
        raise UpstanderError(
            f"There are {counts[True]} abusive and {counts[False]} harmless examples {purpose}, without "
            "duplicates and test rows. Add more: about 50 of each is the least that works."
        )


def _rows(rows: Sequence[tuple[str, Example]], recipe: Recipe) -> Rows:
    targets, weights = [], []
    for _, example in rows:
        source = recipe.source(example.source)
        targets.append(_targets(example, source))
        own_weight = source.abusive_weight if example.abusive else None
        weights.append(source.weight if own_weight is None else own_weight)
    return Rows([text for text, _ in rows], np.array(targets, np.float32), np.array(weights, np.float32))


def _targets(example: Example, source: Source) -> list[float]:
    if example.source == augment.BUNDLED_SOURCE and "targets" in example.extra:
        return [example.extra["targets"][head] for head in HEADS]
    marked = {
        "sexual_harassment" if name == "sexual" else name for name in example.extra.get("categories") or ()
    }
    if source.unchecked and swears(example.text):
        marked.add("profanity")
    targets = {"abuse": _abuse(example, source, marked), "concern": 0.0, **(_RARE if example.abusive else {})}
    if not example.abusive:
        targets |= {"threat": 0, "hate": 0, "sexual_harassment": 0, "insult": nan if source.harmless else 0}
    targets.update(dict.fromkeys(source.marks, 0.0) | dict.fromkeys(marked - {"abuse"}, 1.0))
    return [targets.get(head, nan) for head in HEADS]


def _abuse(example: Example, source: Source, marked: set[str]) -> float:
    if (group := str(example.extra.get("group"))) in source.groups:
        return source.groups[group]
    if (example.abusive or source.unchecked) and marked == {"profanity"}:
        return _SWEARING
    label = source.abusive if example.abusive else source.harmless
    if label == "unknown":
        return nan
    share = example.extra.get("score")
    return (label + share) / 2 if source.raters and isinstance(share, float) and 0 <= share <= 1 else label

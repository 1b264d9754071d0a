"""Labelled examples, sorted into rows to learn from and rows to tune on."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf, isnan, nan

import numpy as np

from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.text.scorers.base import HEADS, Floats, Rows
from upstander.classifiers.training.augment import (
    WRAPPED_SOURCE,
    swears,
    with_identity_word,
    wrapped_in_kind_words,
)
from upstander.classifiers.training.evaluation import DEV_SPLITS
from upstander.classifiers.training.labels import WRITTEN, ModelLabel, public_labels, text_hash
from upstander.classifiers.training.recipe import FIRST_PHASE, SECOND_PHASE, TEACHER, DataSetOptions, Recipe
from upstander.domain.label import Example
from upstander.domain.verdict import SERIOUS_CATEGORIES
from upstander.errors import UpstanderError

# Swearing at nobody ranks above ordinary chat and below anything that a moderator should see.
_SWEARING = 0.35
# These are rare enough that abuse which is not marked either way is very likely none of them.
_RARE = {name: 0.02 for name in SERIOUS_CATEGORIES if name != "hate"}
# A source with a smaller dev split than this gives up some training rows: a fifth, or 1,000 at most.
_ENOUGH_DEV_ROWS = 300
# So that no source decides the calibration alone.
_MOST_DEV_ROWS = 1200
_FEWEST_OF_EACH_LABEL = 2

type _Row = tuple[str, Example]


@dataclass(frozen=True, slots=True)
class Corpus:
    train: Rows
    """With model labels where the recipe asks for them. A row of no weight serves only for distilling."""
    dev: Rows
    train_sources: Sequence[str]
    dev_sources: Sequence[str]
    phases: Mapping[str, Rows]
    """The rows of the encoder's earlier phases, by name."""

    def rows_for(self, scorer: str, recipe: Recipe) -> Rows:
        """The training rows, weighted for one scorer."""
        return replace(self.train, weights=self.train.weights * self._emphasis(scorer, recipe)).weighted()

    def taught_shares(self, recipe: Recipe) -> Floats:
        """The teacher's share in each training row's score."""
        return np.array([recipe.source(name).taught for name in self.train_sources], np.float32)

    def rows_to_distil(self, scorer: str, recipe: Recipe) -> Rows:
        """Every training row, whatever its label is worth."""
        weights = np.maximum(self.train.weights, 1) * self._emphasis(scorer, recipe)
        return replace(self.train, weights=weights).weighted()

    def _emphasis(self, scorer: str, recipe: Recipe) -> Floats:
        usual = 0 if scorer == TEACHER else 1
        return np.array([recipe.source(name).emphasis.get(scorer, usual) for name in self.train_sources], "f")


def build_corpus(examples: Iterable[Example], recipe: Recipe) -> Corpus:
    """Sorts the examples. No text is in two places: test rows come first, then dev rows, then the rest."""
    seen = {""}
    splits: dict[str, list[_Row]] = {"train": [], "dev": []}
    for example in examples:
        source = recipe.source(example.source)
        if example.split in ("test", source.report_on):
            seen.add(normalise(example.text))
        elif source.labelled_weight or (source.weight and example.abusive is not None):
            splits["dev" if example.split in DEV_SPLITS else "train"].append(
                (normalise(example.text), example)
            )

    have, could_have = (Counter(example.source for _, example in splits[name]) for name in ("dev", "train"))

    def is_held_out(text: str, source: str) -> bool:
        share = min(0.2, 1000 / could_have[source])
        wanted = recipe.source(source).tune and have[source] < min(_ENOUGH_DEV_ROWS, could_have[source] / 10)
        return wanted and zlib.crc32(text.encode()) < share * 2**32

    def unseen(rows: Iterable[_Row]) -> list[_Row]:
        kept = []
        for text, example in rows:
            if text not in seen:
                seen.add(text)
                kept.append((text, example))
        return kept

    # The written lines come last, so that adding some leaves the earlier phases as they were.
    dev: list[_Row] = []
    train: list[_Row] = []
    for written in (False, True):
        rows = [row for row in splits["train"] if (row[1].source == WRITTEN) == written]
        held_out = ([] if written else splits["dev"]) + [
            row for row in rows if is_held_out(row[0], row[1].source)
        ]
        dev += unseen(row for row in held_out if recipe.source(row[1].source).tune)
        train += unseen(rows)
    dev = _to_tune_on(dev, recipe)
    phases = {FIRST_PHASE: _first_phase(train, recipe)}
    train += unseen((normalise(copy.text), copy) for copy in _augmented(train, recipe))
    _require_both_labels(train, "to learn from")
    _require_both_labels(dev, "held out to tune on")
    if recipe.second_phase is not None:
        public = [row for row in train if row[1].source not in (WRITTEN, WRAPPED_SOURCE)]
        phases[SECOND_PHASE] = _rows(public, recipe, recipe.early_batches).weighted()
    sources = ([example.source for _, example in rows] for rows in (train, dev))
    return Corpus(_rows(train, recipe), _rows(dev, recipe), next(sources), next(sources), phases)


def _to_tune_on(rows: Sequence[_Row], recipe: Recipe) -> list[_Row]:
    """Chooses among the held-out rows. Of a source that has model-labelled ones, only those."""
    labelled = [_model_label(example, recipe.source(example.source)) is not None for _, example in rows]
    relabelled = {example.source for (_, example), has_one in zip(rows, labelled, strict=True) if has_one}
    counts: Counter[str] = Counter()
    kept = []
    for index in np.random.default_rng(0).permutation(len(rows)):
        example = rows[index][1]
        if labelled[index] or (example.source not in relabelled and example.abusive is not None):
            counts[example.source] += 1
            if counts[example.source] <= _MOST_DEV_ROWS:
                kept.append(rows[index])
    return kept


def _augmented(rows: Sequence[_Row], recipe: Recipe) -> list[Example]:
    copies = (
        with_identity_word(example)
        for _, example in rows
        if (source := recipe.source(example.source)).identity_words and _abuse(example, source, set()) == 0
    )
    written = [example for _, example in rows if isinstance(example.extra.get("label"), ModelLabel)]
    return [*filter(None, copies), *wrapped_in_kind_words(written)]


def _require_both_labels(rows: Sequence[_Row], purpose: str) -> None:
    counts = Counter(example.abusive for _, example in rows)
    if min(counts[True], counts[False]) < _FEWEST_OF_EACH_LABEL:
        raise UpstanderError(
            f"There are {counts[True]} abusive and {counts[False]} harmless examples {purpose}, without "
            "duplicates and test rows. Add more: about 50 of each is the least that works."
        )


def _first_phase(rows: Sequence[_Row], recipe: Recipe) -> Rows:
    return _stack(
        (text, _own_targets(example, source), _own_weight(example, source) * source.emphasis[FIRST_PHASE])
        for text, example in rows
        if FIRST_PHASE in (source := recipe.source(example.source)).emphasis
    ).weighted()


def _rows(rows: Sequence[_Row], recipe: Recipe, batches: float = inf) -> Rows:
    return _stack((text, *_targets_and_weight(example, recipe, batches)) for text, example in rows)


def _stack(rows: Iterable[tuple[str, list[float], float]]) -> Rows:
    texts, targets, weights = list(zip(*rows, strict=True)) or ((), (), ())
    return Rows(list(texts), np.array(targets, "f").reshape(-1, len(HEADS)), np.array(weights, "f"))


def _model_label(example: Example, source: DataSetOptions) -> ModelLabel | None:
    if isinstance(written := example.extra.get("label"), ModelLabel):
        return written
    return public_labels().get(text_hash(example.text)) if source.labelled_weight else None


def _targets_and_weight(example: Example, recipe: Recipe, batches: float) -> tuple[list[float], float]:
    """Gives what a row teaches in a phase that knows this many batches of model labels."""
    source = recipe.source(example.source)
    own = _own_targets(example, source)
    if (label := _model_label(example, source)) is None or label.batch > batches:
        return own, _own_weight(example, source) * (recipe.revisit if FIRST_PHASE in source.emphasis else 1)
    targets = label.targets()
    if not isnan(own[0]):
        targets[0] += source.own_share * (own[0] - targets[0])
    is_revisited = 0 < label.batch <= recipe.early_batches < batches
    return targets, (source.labelled_weight or source.weight) * (recipe.revisit if is_revisited else 1)


def _own_weight(example: Example, source: DataSetOptions) -> float:
    if example.abusive is None:
        return 0
    return source.abusive_weight if example.abusive and source.abusive_weight is not None else source.weight


def _own_targets(example: Example, source: DataSetOptions) -> list[float]:
    """What the source's own label teaches each head, and NaN where it does not say."""
    if example.abusive is None:
        return [nan] * len(HEADS)
    marked = {
        "sexual_harassment" if name == "sexual" else name for name in example.extra.get("categories") or ()
    }
    if source.unchecked and swears(example.text):
        marked.add("profanity")
    targets = {"abuse": _abuse(example, source, marked), "concern": 0.0} | _RARE
    if not example.abusive:
        targets |= dict.fromkeys(SERIOUS_CATEGORIES, 0.0)
        targets |= dict.fromkeys(("insult", "cruelty"), nan if source.harmless else 0.0)
    targets.update(dict.fromkeys(source.marks, 0.0) | dict.fromkeys(marked - {"abuse"}, 1.0))
    return [targets.get(head, nan) for head in HEADS]


def _abuse(example: Example, source: DataSetOptions, marked: set[str]) -> float:
    if (group := str(example.extra.get("group"))) in source.groups:
        return source.groups[group]
    if (example.abusive or source.unchecked) and marked == {"profanity"}:
        return _SWEARING
    label = source.abusive if example.abusive else source.harmless
    if label == "unknown":
        return nan
    share = example.extra.get("score")
    return (label + share) / 2 if source.raters and isinstance(share, float) and 0 <= share <= 1 else label

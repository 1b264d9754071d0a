"""Labelled pictures, once read, parted into those to learn from and those held out."""

import hashlib
from collections.abc import Sequence

from upstander.classifiers.images.reposts import RepostIndex
from upstander.classifiers.training.images.fitting import Sample
from upstander.domain.label import Example
from upstander.domain.picture import Picture
from upstander.errors import UpstanderError

FEWEST = 10
"""Of abusive pictures, and of harmless ones."""
_HELD_OUT = 5
_FEWEST_HELD_OUT = FEWEST // _HELD_OUT


def learnable(examples: Sequence[Example]) -> list[Example]:
    """The labelled pictures, but none from a test split."""
    chosen = [e for e in examples if e.image and e.abusive is not None and e.split != "test"]
    _require_enough(chosen, "labelled pictures outside the test split")
    return chosen


def part(read: Sequence[tuple[Example, Picture]]) -> tuple[list[Sample], list[Sample]]:
    """Splits off the files' own dev rows if they have both labels, and otherwise one picture in five."""
    distinct = _distinct(read)
    _require_enough([example for example, _ in distinct], "distinct pictures that could be read")
    train: list[Sample] = []
    dev: list[Sample] = []
    for abusive in (True, False):
        kind = [(example, picture) for example, picture in distinct if example.abusive == abusive]
        # The order of the rows must not change the model.
        kind.sort(key=lambda pair: hashlib.sha256(pair[1].features).digest())
        held_out = [example.split == "dev" for example, _ in kind]
        if not _FEWEST_HELD_OUT <= sum(held_out) <= len(kind) - _FEWEST_HELD_OUT:
            held_out = [number % _HELD_OUT == 0 for number in range(len(kind))]
        for (_, picture), is_held_out in zip(kind, held_out, strict=True):
            (dev if is_held_out else train).append(Sample(picture.features, picture.words, abusive))
    return train, dev


def _distinct(read: Sequence[tuple[Example, Picture]]) -> list[tuple[Example, Picture]]:
    """Drops reposts, since one that was both learnt and held out would flatter the network."""
    known, seen, distinct = RepostIndex(), set(), []
    for example, picture in read:
        if picture.features not in seen and known.match(picture) is None:
            known.add(0, picture.fingerprint)
            seen.add(picture.features)
            distinct.append((example, picture))
    return distinct


def _require_enough(examples: Sequence[Example], what: str) -> None:
    abusive = sum(bool(example.abusive) for example in examples)
    if min(abusive, len(examples) - abusive) < FEWEST:
        raise UpstanderError(
            f"Of the {what}, {abusive:,} are abusive and {len(examples) - abusive:,} harmless. "
            f"Training needs at least {FEWEST} of each, in rows with `image` and `label`."
        )

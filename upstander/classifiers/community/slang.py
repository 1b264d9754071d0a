"""A community's own insults, each learnt from a few labels, with the turns of phrase that make it one."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Self

import numpy as np

from upstander.classifiers.community.lesson import Lesson, truths
from upstander.classifiers.community.reading import Array, Reading
from upstander.classifiers.community.regression import regress
from upstander.classifiers.community.sentences import sentences
from upstander.classifiers.community.terms import stem, stems_in, terms_in
from upstander.classifiers.lexicon import ranks

FEWEST_USES = 4
_MOST_TERMS = 40
# Words of this rank and commoner are grammar. A rarer word's rank is taken to be the last.
_GRAMMAR_RANK, _UNKNOWN_RANK = 150, 100_000
# A word of rank r is in about one message in r. An insult is this many times commoner in abuse.
_COMMONER = 15
# An everyday word may have harmless examples too, but not many more than abusive ones.
_LEAST_ABUSIVE_SHARE = 0.4
_MISSED_BELOW = 0.7
_LABEL_WEIGHT = 3.0
_SLOT = "_"
_NEAR = 4


@dataclass(frozen=True, eq=False)
class Slang:
    terms: dict[str, dict[str, float]] = field(default_factory=dict)
    """For each insult, the log-odds that each cue around it adds."""

    def log_odds(self, read: Sequence[Reading]) -> Array:
        """By each text's worst use of a term; minus infinity for a text with none."""
        odds = np.full(len(read), -np.inf)
        for row, reading in enumerate(read if self.terms else ()):
            for term in self.terms.keys() & terms_in(reading.plain):
                for cues in _uses(reading.plain, term):
                    odds[row] = max(odds[row], sum(self.terms[term].get(cue, 0.0) for cue in cues))
        return odds

    @classmethod
    def fit(cls, lessons: Sequence[Lesson]) -> Self:
        return cls({term: _learn(term, using) for term, using in _insults(lessons).items()})


def _insults(lessons: Sequence[Lesson]) -> dict[str, list[Lesson]]:
    """The few terms that account for abuse which the base model missed, and the lessons that use each."""
    rows_with: dict[str, list[int]] = defaultdict(list)
    for row, lesson in enumerate(lessons):
        for term in terms_in(lesson.reading.plain):
            rows_with[term].append(row)
    abusive, expected = truths(lessons), np.array([lesson.reading.score for lesson in lessons])
    families = np.array([lesson.family for lesson in lessons])
    doubted = expected < _MISSED_BELOW
    missed = abusive & doubted
    fewest = missed.sum() * _COMMONER

    def explained(term: str) -> int:
        return len(set(families[rows_with[term]][missed[rows_with[term]]]))

    def surprise(term: str) -> float:
        """In standard deviations, how much more abuse it comes with than other labels lead one to expect."""
        rows = np.array(rows_with[term])
        rows = rows[doubted[rows]]
        excess = abusive - expected
        elsewhere = (excess[doubted].sum() - excess[rows].sum()) / (doubted.sum() - len(rows) + 30)
        chances = np.clip(expected[rows] + max(elsewhere, 0), 0.02, 0.98)
        return float((abusive[rows] - chances).sum() / math.sqrt(chances @ (1 - chances) + 0.5))

    candidates = [
        term
        for term, rows in rows_with.items()
        if len(rows) >= FEWEST_USES
        and min(map(_rank, term.split())) > _GRAMMAR_RANK
        and explained(term) >= max(FEWEST_USES, fewest / math.prod(map(_rank, term.split())))
        and abusive[rows].mean() >= _LEAST_ABUSIVE_SHARE
    ]
    # The more terms there are to choose from, the more of them stand out by chance.
    candidates = sorted(
        term for term in candidates if surprise(term) >= 1 + math.log(1 + len(candidates)) / 1.5
    )
    found: dict[str, list[Lesson]] = {}
    while candidates and len(found) < _MOST_TERMS:
        best = max(candidates, key=lambda term: (explained(term), _rarity(term)))
        if explained(best) < FEWEST_USES:
            break
        found[best] = [lessons[row] for row in rows_with[best]]
        missed[rows_with[best]] = False
    return found


@cache
def _stem_ranks() -> Mapping[str, int]:
    return {stem(word): rank for word, rank in reversed(ranks().items())}


def _rank(word: str) -> int:
    return _stem_ranks().get(word, _UNKNOWN_RANK)


def _rarity(term: str) -> float:
    """A coined word is the insult by itself. Of everyday words that always come together, the pair is."""
    return _UNKNOWN_RANK - 1 if " " in term else _rank(term)


def _uses(plain: str, term: str) -> list[list[str]]:
    """The cues around each use of a term."""
    words, parts = ["^", *stems_in(plain), "$"], term.split()
    uses = []
    for at in range(1, len(words) - len(parts)):
        if words[at : at + len(parts)] == parts:
            before = words[max(0, at - _NEAR) : at]
            after = words[at + len(parts) : at + len(parts) + _NEAR]
            beside = [f"{before[-1]} _", f"_ {after[0]}", f"{before[-1]} _ {after[0]}"]
            further = [f"{' '.join(before[-2:])} _", f"_ {' '.join(after[:2])}"]
            near = [*(f"{word} …" for word in before), *(f"… {word}" for word in after)]
            uses.append(list(dict.fromkeys([_SLOT, *beside, *further, *near, *before, *after])))
    return uses


def _learn(term: str, lessons: Sequence[Lesson]) -> dict[str, float]:
    """Ten examples cannot show how any insult is used, so stock phrases with the term put in show that."""
    stock, everyday = sentences().frames, _rarity(term) < _UNKNOWN_RANK
    rows = [(one.reading.plain, one.abusive, _LABEL_WEIGHT) for one in lessons if one.origin]
    for frames, abusive, weight in (
        (stock.insulting, True, 1.0),
        (stock.mentioning, False, 1.0),
        (stock.literal, False, 1.0 if everyday else 0.4),
    ):
        rows += [(frame.replace(_SLOT, term), abusive, weight) for frame in frames]
    uses = [(cues, abusive, weight) for text, abusive, weight in rows for cues in _uses(text, term)[:1]]
    columns = {cue: column for column, cue in enumerate(sorted({cue for use in uses for cue in use[0]}))}
    inputs = np.zeros((len(uses), len(columns)), np.float32)
    for row, (cues, _, _) in enumerate(uses):
        inputs[row, [columns[cue] for cue in cues]] = 1
    found = regress(inputs, np.array([use[1] for use in uses]), np.array([use[2] for use in uses]))
    return dict(zip(columns, found.round(3).tolist(), strict=True))

"""A community's own insults, each found in a few labels."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Self

import numpy as np

from upstander.classifiers.community.lesson import Lesson, truths
from upstander.classifiers.community.reading import LINE, Array, Reading
from upstander.classifiers.community.terms import RAREST, is_english, rank, terms_in, words_in
from upstander.classifiers.community.usage import Usage, is_name_calling, learn_usage, odds_of_use
from upstander.domain.label import EXAMPLES

_FEWEST_USES, _MOST_TERMS = 3, 40
_MISSED_BELOW = 0.8
# Words of this rank and commoner are grammar.
_GRAMMAR_RANK = 150
# A word of rank r is about one word in 10r. An insult is this many times commoner than that in abuse.
_COMMONER = 15
# An everyday word may have harmless labels too, but not many more than abusive ones.
_LEAST_ABUSIVE_SHARE = 0.4
_NEARLY_ALL, _A_RUN = 0.8, 7


@dataclass(frozen=True, eq=False)
class Slang:
    terms: dict[str, Usage] = field(default_factory=dict)

    def log_odds(self, read: Sequence[Reading]) -> Array:
        """By each text's worst use of a term; minus infinity for a text with none."""
        odds = np.full(len(read), -np.inf)
        for row, reading in enumerate(read if self.terms else ()):
            for term in self.terms.keys() & terms_in(reading.plain):
                odds[row] = max(odds[row], LINE + odds_of_use(self.terms[term], term, reading))
        return odds

    @classmethod
    def fit(cls, lessons: Sequence[Lesson]) -> Self:
        return cls({term: learn_usage(term, using) for term, using in _Search(lessons).insults().items()})


class _Search:
    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = lessons
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, lesson in enumerate(lessons):
            for term in terms_in(lesson.reading.plain):
                self._rows[term].append(row)
        self._abusive, self._expected = truths(lessons), np.array([one.reading.score for one in lessons])
        self._doubted = self._expected < _MISSED_BELOW
        self._missed = self._abusive & self._doubted
        self._is_example = np.array([lesson.origin in EXAMPLES for lesson in lessons], bool)

    def insults(self) -> dict[str, list[Lesson]]:
        """The few terms that account for abuse which the base model missed, and the lessons that use each."""
        words = sum(lesson.reading.plain.count(" ") + 1 for lesson in compress(self._lessons, self._missed))
        candidates = [
            term
            for term, rows in self._rows.items()
            if len(rows) >= _FEWEST_USES
            and min(map(rank, term.split())) > _GRAMMAR_RANK
            and self._explained(term) >= max(_FEWEST_USES, _COMMONER * words / 10 / _rarity(term))
            and self._abusive[rows].mean() >= _LEAST_ABUSIVE_SHARE
        ]
        # The more terms there are to choose from, the more of them stand out by chance.
        chance = 1 + math.log(1 + len(candidates)) / 1.5
        candidates = sorted(
            term
            for term in candidates
            if self._is_taught(term) or (self._surprise(term) >= chance and self._is_used_to_insult(term))
        )
        found: dict[str, list[Lesson]] = {}
        while candidates and len(found) < _MOST_TERMS:
            best = max(candidates, key=lambda term: (self._explained(term), _rarity(term)))
            if self._explained(best) < _FEWEST_USES:
                break
            found[best] = [self._lessons[row] for row in self._rows[best]]
            self._missed[self._rows[best]] = False
        return found

    def _explained(self, term: str) -> int:
        return len({self._lessons[row].family for row in self._rows[term] if self._missed[row]})

    def _surprise(self, term: str) -> float:
        """In standard deviations, how much more abuse it comes with than other labels lead one to expect."""
        rows = [row for row in self._rows[term] if self._doubted[row]]
        excess = (self._abusive - self._expected) * self._doubted
        elsewhere = (excess.sum() - excess[rows].sum()) / (self._doubted.sum() - len(rows) + 30)
        chances = np.clip(self._expected[rows] + max(elsewhere, 0), 0.02, 0.98)
        return float((self._abusive[rows] - chances).sum() / math.sqrt(chances @ (1 - chances) + 0.5))

    def _is_taught(self, term: str) -> bool:
        """Whether moderators set out to teach it: it is in nearly all their examples, or a run of them."""
        examples = self._abusive & self._is_example
        rows = [row for row in self._rows[term] if examples[row]]
        lesson = examples[rows[0] : rows[-1] + 1] if len(rows) >= _A_RUN else examples
        return bool(len(rows) >= max(_FEWEST_USES, _NEARLY_ALL * lesson.sum()))

    def _is_used_to_insult(self, term: str) -> bool:
        rows = [row for row in self._rows[term] if self._abusive[row]]
        uses, taught = [self._lessons[row] for row in rows], self._is_example[rows].sum() >= _FEWEST_USES
        # In another language, every word looks coined.
        others = [word for one in uses for word in words_in(one.reading.plain) if term not in word]
        if sum(rank(word) < RAREST for word in others) < _NEARLY_ALL * len(others):
            return False
        return bool(taught and not all(map(is_english, term.split()))) or is_name_calling(term, uses)


def _rarity(term: str) -> float:
    """A coined word is the insult by itself. Of everyday words that always come together, the pair is."""
    return RAREST - 1 if " " in term else rank(term)

"""A community's own insults, each found in a few labels."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import compress, pairwise
from typing import Self

import numpy as np

from upstander.classifiers.community.inputs import LINE, Array, Sample, TextInput, truths
from upstander.classifiers.community.sentences import sentences
from upstander.classifiers.regression import regress
from upstander.classifiers.text.disguises import ranks
from upstander.domain.label import EXAMPLES

# The rank of a word that is not among the common ones.
RAREST = 100_000

# Letters with their vowel signs, or one emoji. A script without spaces is read a character at a time.
_WORD = re.compile(
    r"[\u3040-\u9fff\u2600-\u27bf\U0001f300-\U0001faff]|(?:[^\W_\u3040-\u9fff]|[\u0900-\u0dff])+"
)
# The normaliser reads digits as letters only in words that it knows.
_DIGITS = str.maketrans("013457", "oieast")


def words_in(plain: str) -> list[str]:
    """Splits a normalised text into its words."""
    return _WORD.findall(plain)


def stem(word: str) -> str:
    """Gives one form for "potato", "potatoes" and "p0tato"."""
    if not word.isdigit():
        word = word.translate(_DIGITS)
    if word.endswith(("oes", "shes", "ches", "sses", "xes")) and len(word) > 5:
        return word[:-2]
    return word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word


def stems_in(plain: str) -> list[str]:
    return [stem(word) for word in words_in(plain)]


def terms_in(plain: str) -> set[str]:
    stems = stems_in(plain)
    return {*stems, *map(" ".join, pairwise(stems))}


def rank(word: str) -> int:
    """Ranks a word by how common it is in chat, from 1."""
    return _stem_ranks().get(stem(word), RAREST)


def is_english(word: str) -> bool:
    from simplemma import is_known

    return rank(word) < RAREST or is_known(word, "en")


@cache
def _stem_ranks() -> Mapping[str, int]:
    return {stem(word): place for word, place in reversed(ranks().items())}


# The log-odds that each cue adds.
Usage = dict[str, float]

_SLOT = "_"
_NEAR = 4
# In log-odds: a coined word is given no benefit of the doubt, and an everyday word starts from harmless.
_COINED, _EVERYDAY = 1.3, -2.0
# The base model does not know the word, but it can tell whether the rest is aimed at someone.
_TONE_SCORES, _TONE_ODDS = (0.02, 0.07, 0.3), (-1.4, -0.7, 0.4)
_LABEL_WEIGHT = 3.0


def odds_of_use(usage: Mapping[str, float], term: str, text_input: TextInput) -> float:
    """Gives the log-odds of the worst use in a text that has the term."""
    worst = max(sum(usage.get(cue, 0.0) for cue in cues) for cues in _uses(text_input.plain, term))
    return usage[_SLOT] + worst + _tone(text_input)


def learn_usage(term: str, samples: Sequence[Sample]) -> Usage:
    """Weighs the words around a term, from its examples and from stock phrases that show the other uses."""
    coined = not all(map(is_english, term.split())) and all(sample.abusive for sample in samples)
    stock = sentences().frames
    rows = [(one.text_input.plain, one.abusive, _LABEL_WEIGHT, _tone(one.text_input)) for one in samples]
    for frames, abusive, weight in (
        (stock.insulting, True, 1.0),
        (stock.mentioning, False, 2.0),
        (stock.literal, False, 0.15 if coined else 1.0),
    ):
        rows += [(frame.replace(_SLOT, term), abusive, weight, 0.0) for frame in frames]
    texts, *columns = zip(*rows, strict=True)
    targets, weights, tones = map(np.array, columns)
    uses = [set(_uses(text, term)[0]) for text in texts]
    cues = sorted(set().union(*uses))
    inputs = np.array([[cue in use for cue in cues] for use in uses], np.float32)
    found = regress(inputs, targets, weights, tones + (0 if coined else _EVERYDAY))
    return {_SLOT: _COINED if coined else _EVERYDAY, **dict(zip(cues, found.round(3).tolist(), strict=True))}


def is_name_calling(term: str, samples: Sequence[Sample]) -> bool:
    """Whether it stands where an insult would, and not where the victim's name or the topic does."""
    calling = re.compile(rf"\b(?:an? (?:\w+ )?|you |u |so ){re.escape(term)}\b")
    found = sum(bool(calling.search(" ".join(stems_in(sample.text_input.plain)))) for sample in samples)
    return found >= max(2, len(samples) / 4)


def _tone(text_input: TextInput) -> float:
    return float(np.interp(text_input.score, _TONE_SCORES, _TONE_ODDS))


def _uses(plain: str, term: str) -> list[list[str]]:
    """Lists the cues around each use of a term."""
    words, parts = ["^", *stems_in(plain), "$"], term.split()
    uses = []
    for at in range(1, len(words) - len(parts)):
        if words[at : at + len(parts)] == parts:
            before = words[max(0, at - _NEAR) : at]
            after = words[at + len(parts) : at + len(parts) + _NEAR]
            beside = [f"{before[-1]} _", f"_ {after[0]}", f"{before[-1]} _ {after[0]}"]
            further = [f"{' '.join(before[-2:])} _", f"_ {' '.join(after[:2])}"]
            near = [*(f"{word} …" for word in before), *(f"… {word}" for word in after)]
            uses.append(list(dict.fromkeys([*beside, *further, *near, *before, *after])))
    return uses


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

    def log_odds(self, read: Sequence[TextInput]) -> Array:
        """Scores each text by its worst use of a term, and gives minus infinity for a text with none."""
        odds = np.full(len(read), -np.inf)
        for row, text_input in enumerate(read if self.terms else ()):
            for term in self.terms.keys() & terms_in(text_input.plain):
                odds[row] = max(odds[row], LINE + odds_of_use(self.terms[term], term, text_input))
        return odds

    @classmethod
    def fit(cls, samples: Sequence[Sample]) -> Self:
        return cls({term: learn_usage(term, using) for term, using in _Search(samples).insults().items()})


class _Search:
    def __init__(self, samples: Sequence[Sample]) -> None:
        self._samples = samples
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, sample in enumerate(samples):
            for term in terms_in(sample.text_input.plain):
                self._rows[term].append(row)
        self._abusive, self._expected = truths(samples), np.array([one.text_input.score for one in samples])
        self._doubted = self._expected < _MISSED_BELOW
        self._missed = self._abusive & self._doubted
        self._is_example = np.array([sample.origin in EXAMPLES for sample in samples], bool)

    def insults(self) -> dict[str, list[Sample]]:
        """Finds the few terms that account for abuse which the base model missed, with their samples."""
        words = sum(
            sample.text_input.plain.count(" ") + 1 for sample in compress(self._samples, self._missed)
        )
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
        found: dict[str, list[Sample]] = {}
        while candidates and len(found) < _MOST_TERMS:
            best = max(candidates, key=lambda term: (self._explained(term), _rarity(term)))
            if self._explained(best) < _FEWEST_USES:
                break
            found[best] = [self._samples[row] for row in self._rows[best]]
            self._missed[self._rows[best]] = False
        return found

    def _explained(self, term: str) -> int:
        return len({self._samples[row].duplicate_group for row in self._rows[term] if self._missed[row]})

    def _surprise(self, term: str) -> float:
        """Measures, in standard deviations, how much more abuse it comes with than other labels suggest."""
        rows = [row for row in self._rows[term] if self._doubted[row]]
        excess = (self._abusive - self._expected) * self._doubted
        elsewhere = (excess.sum() - excess[rows].sum()) / (self._doubted.sum() - len(rows) + 30)
        chances = np.clip(self._expected[rows] + max(elsewhere, 0), 0.02, 0.98)
        return float((self._abusive[rows] - chances).sum() / math.sqrt(chances @ (1 - chances) + 0.5))

    def _is_taught(self, term: str) -> bool:
        """Whether moderators set out to teach it: it is in nearly all their examples, or a run of them."""
        examples = self._abusive & self._is_example
        rows = [row for row in self._rows[term] if examples[row]]
        sample = examples[rows[0] : rows[-1] + 1] if len(rows) >= _A_RUN else examples
        return bool(len(rows) >= max(_FEWEST_USES, _NEARLY_ALL * sample.sum()))

    def _is_used_to_insult(self, term: str) -> bool:
        rows = [row for row in self._rows[term] if self._abusive[row]]
        uses, taught = [self._samples[row] for row in rows], self._is_example[rows].sum() >= _FEWEST_USES
        # In another language, every word looks coined.
        others = [word for one in uses for word in words_in(one.text_input.plain) if term not in word]
        if sum(rank(word) < RAREST for word in others) < _NEARLY_ALL * len(others):
            return False
        return bool(taught and not all(map(is_english, term.split()))) or is_name_calling(term, uses)


def _rarity(term: str) -> float:
    """Ranks terms that explain as much: a coined word first, then a pair, then an everyday word."""
    return RAREST - 1 if " " in term else rank(term)

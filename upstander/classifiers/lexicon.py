"""Common words, most frequent first: what a disguised word is likely to stand for."""

import math
import re
from collections import defaultdict
from functools import cache
from itertools import groupby
from pathlib import Path

WORD_LIST = Path(__file__).with_name("lexicon.txt")

_RUN = re.compile(r"(.)\1+")
# In the shortest words a stretched letter is more often a real double: "asss" is not "as".
_DOUBLE_BONUS = 40
_LONGEST_WORD = 16
_UNKNOWN_LETTER_COST = 16


@cache
def ranks() -> dict[str, int]:
    return {word: rank for rank, word in enumerate(WORD_LIST.read_text("utf-8").split(), 1)}


@cache
def _words_with_doubles() -> dict[str, list[str]]:
    found = defaultdict(list)
    for word in filter(_RUN.search, ranks()):
        found[squeeze(word)].append(word)
    return dict(found)


def squeeze(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))


def unstretch(word: str) -> str | None:
    """The likeliest known word that gives this one when some of its letters are repeated."""
    skeleton, runs = squeeze(word), _runs(word)
    fitting = [
        known
        for known in (skeleton, *_words_with_doubles().get(skeleton, ()))
        if known in ranks() and all(have >= need for have, need in zip(runs, _runs(known), strict=True))
    ]
    bonus = _DOUBLE_BONUS if len(skeleton) <= 2 else 2
    return min(fitting, key=lambda known: ranks()[known] / bonus ** len(known), default=None)


def _runs(word: str) -> list[int]:
    return [len(list(run)) for _, run in groupby(word)]


def segment(letters: str) -> list[str]:
    """The likeliest words in letters that have lost their spaces, by Zipf's law."""
    known, best = ranks(), [(0.0, 0)]
    for end in range(1, len(letters) + 1):
        ways = [(best[-1][0] + _UNKNOWN_LETTER_COST, end - 1)]
        for start in range(max(0, end - _LONGEST_WORD), end):
            if rank := known.get(letters[start:end]):
                ways.append((best[start][0] + math.log(12 * rank), start))
        best.append(min(ways))
    words, end = [], len(letters)
    while end:
        words.append(letters[best[end][1] : end])
        end = best[end][1]
    return words[::-1]

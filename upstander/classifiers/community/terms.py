"""The words and pairs of words in a text, among which a community's own insults are found."""

import re
from collections.abc import Mapping
from functools import cache
from itertools import pairwise

from upstander.classifiers.lexicon import ranks

# The rank of a word that is not among the common ones.
RAREST = 100_000

# Letters with their vowel signs, or one emoji. A script without spaces is read a character at a time.
_WORD = re.compile(
    r"[\u3040-\u9fff\u2600-\u27bf\U0001f300-\U0001faff]|(?:[^\W_\u3040-\u9fff]|[\u0900-\u0dff])+"
)
# The normaliser reads digits as letters only in words that it knows.
_DIGITS = str.maketrans("013457", "oieast")


def words_in(plain: str) -> list[str]:
    """The words of a normalised text, as written."""
    return _WORD.findall(plain)


def stem(word: str) -> str:
    """One form for "potato", "potatoes" and "p0tato"."""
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
    """1 for the commonest word in chat."""
    return _stem_ranks().get(stem(word), RAREST)


def is_english(word: str) -> bool:
    from simplemma import is_known

    return rank(word) < RAREST or is_known(word, "en")


@cache
def _stem_ranks() -> Mapping[str, int]:
    return {stem(word): place for word, place in reversed(ranks().items())}

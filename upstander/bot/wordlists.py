"""A community's blocked and allowed words, found however they are disguised."""

import re
from functools import lru_cache

from upstander.classifiers.normalise import normalise

# Scripts from Thai onwards are mostly written without spaces, so their words have no edges to look for.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7af]")
_RUN = re.compile(r"(.)\1*")


@lru_cache(maxsize=1024)
def finder(words: tuple[str, ...]) -> re.Pattern[str]:
    """Finds any of the words, whole, in normalised text."""
    plain = sorted(filter(None, map(normalise, words)), key=len, reverse=True)
    return re.compile("|".join(map(_pattern, plain)) or "(?!)")


def _pattern(word: str) -> str:
    """The word as it is, spelt out with a space or a dot after each letter, or with its letters stretched."""
    exact = re.escape(word)
    spelt = r"[\W_]{1,3}".join(map(re.escape, word.replace(" ", "")))
    # One doubled letter often makes another word, as with "as" and "ass", so a short word is left alone.
    stretched = (
        _RUN.sub(lambda run: f"{re.escape(run[1])}{{{len(run[0])},}}+", word) if len(word) > 4 else exact
    )
    forms = f"(?:{exact}|{spelt}|{stretched})"
    return forms if _UNSPACED.search(word) else rf"(?<![^\W_]){forms}(?![^\W_])"

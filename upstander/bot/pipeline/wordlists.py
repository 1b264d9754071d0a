"""A community's blocked and allowed words, found however they are disguised."""

import re
from dataclasses import replace
from functools import lru_cache

from upstander.classifiers.text.disguises import stand_ins
from upstander.classifiers.text.normalise import Normalised, normalise
from upstander.classifiers.text.readings import Reading, prepare

# Scripts from Thai onwards are mostly written without spaces, so their words have no edges to look for.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7af]")
_RUN = re.compile(r"(.)\1*")


@lru_cache(maxsize=1024)
def finder(words: tuple[str, ...]) -> re.Pattern[str]:
    """Finds any of the words, whole, in normalised text."""
    plain = sorted(filter(None, map(normalise, words)), key=len, reverse=True)
    return re.compile("|".join(map(_pattern, plain)) or "(?!)")


def find_blocked(words: tuple[str, ...], text: str) -> Reading | None:
    """Finds one of the words in any reading of the text, and gives it as it was read."""
    plain = prepare(text)
    for reading in sorted((Reading(plain), *plain.readings), key=lambda one: one.borrowed):
        if found := finder(words).search(reading.text):
            return replace(reading, text=Normalised(found[0]))
    return None


def _pattern(word: str) -> str:
    """The normaliser reads digits as letters only in words that it knows, which slang is not."""
    if _UNSPACED.search(word):
        return r"\W?".join(map(re.escape, word))
    forms = ["".join(map(_letter, word)), r"[\W_]{1,3}".join(map(_letter, word.replace(" ", "")))]
    # One doubled letter often makes another word, as with "god" and "good", so a short word is not stretched.
    if len(word) > 4:
        forms.append(_RUN.sub(lambda run: _letter(run[1]) * (len(run[0]) - 1) + _stretched(run[1]), word))
    no_number = "" if word[0].isdigit() else r"(?![\d.,]{1,40}+(?!\w))"
    return rf"(?<![^\W_]){no_number}(?:{'|'.join(forms)})(?![^\W_])"


def _letter(letter: str) -> str:
    return f"[{re.escape(letter + stand_ins(letter))}]"


def _stretched(letter: str) -> str:
    """A run is never given back, or a long one would take for ever to rule out."""
    return f"(?:{'|'.join(f'{re.escape(sign)}++' for sign in letter + stand_ins(letter))})"

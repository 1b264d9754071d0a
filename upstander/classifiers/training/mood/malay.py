"""Malay to learn mood from. The public Malay sentiment sets are not free for every use."""

import csv
import random
from functools import cache
from pathlib import Path

from upstander.classifiers.methods.words.preprocessing import Preprocessing

# Malaysian chat mixes in English, so a few words may stay as they are.
_LEAST_COVERED = 0.8
_SHARE_TRANSLATED = 0.95
_POSSESSIVES = frozenset(("my", "your", "his", "our", "their"))
_PARTICLES = ("la", "lah", "ni", "je", "kot", "pun", "weh", "kan", "pulak", "dah", "yang", "tu")
_PLAIN = Preprocessing()


def _table(name: str) -> list[list[str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]


@cache
def _glossary() -> dict[str, list[str]]:
    return {english: malay.split("/") for english, malay in _table("glossary.tsv")}


def written_examples() -> list[tuple[str, str]]:
    """Informal Malay sentences, each with its mood."""
    return [(text, mood) for mood, text in _table("malay.tsv")]


def gloss(text: str, chance: random.Random) -> str | None:
    """An English text put word by word into Malay, or None if the glossary lacks too much of it.

    The grammar is poor, but the words carry the mood, and the label is still that of the original.
    """
    glossary = _glossary()
    words = _PLAIN.words(text)
    covered = [word in glossary for word in words if word[0].isalpha()]
    if not covered or sum(covered) < _LEAST_COVERED * len(covered):
        return None
    # The owner follows the thing owned.
    for place in reversed(range(len(words) - 1)):
        if words[place] in _POSSESSIVES:
            words[place : place + 2] = words[place + 1], words[place]
    malay = [
        chance.choice(glossary[word]) if word in glossary and chance.random() < _SHARE_TRANSLATED else word
        for word in words
    ]
    # English has nothing to turn into these, and seeing them with every mood teaches that they carry none.
    malay.insert(chance.randint(1, len(malay)), chance.choice(_PARTICLES) if chance.random() < 0.5 else "")
    return " ".join(" ".join(malay).split())

"""The words that a community's model has learnt, for its moderators to see."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from upstander.classifiers.community.lesson import Lesson
from upstander.classifiers.community.model import CommunityModel
from upstander.classifiers.community.terms import stem, words_in

# A word that fewer people used could point at one of them.
_FEWEST_VOICES = 3
_MOST_EACH_WAY = 40
_WORTH_SHOWING = 0.1
_SLANG = 3.0


def learnt_words(model: CommunityModel, lessons: Sequence[Lesson]) -> dict[str, float]:
    """Each word's weight in log-odds: above zero towards abuse."""
    voices: dict[str, set[str]] = defaultdict(set)
    for lesson in lessons:
        words = words_in(lesson.reading.plain) if lesson.voice else []
        pairs = [f"{one} {other}" for one, other in pairwise(words)]
        for word in (*words, *(pair for pair in pairs if _stemmed(pair) in model.slang.terms)):
            voices[word].add(lesson.voice)
    shared = sorted(word for word in voices if len(voices[word]) >= _FEWEST_VOICES and not word.isdigit())
    effects = model.wording.of_words(shared) if model.wording else np.zeros(len(shared))
    effects += [_SLANG * (_stemmed(word) in model.slang.terms) for word in shared]
    order = np.argsort(-effects, kind="stable").tolist()
    strongest = dict.fromkeys([*order[:_MOST_EACH_WAY], *order[-_MOST_EACH_WAY:]])
    return {shared[i]: round(float(effects[i]), 3) for i in strongest if abs(effects[i]) >= _WORTH_SHOWING}


def _stemmed(words: str) -> str:
    return " ".join(map(stem, words.split()))

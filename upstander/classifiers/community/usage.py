"""Whether one use of a word is an insult, judged by the words around it."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from upstander.classifiers.community.lesson import Lesson
from upstander.classifiers.community.reading import Reading
from upstander.classifiers.community.regression import regress
from upstander.classifiers.community.sentences import sentences
from upstander.classifiers.community.terms import is_english, stems_in

# The log-odds that each cue adds.
Usage = dict[str, float]

_SLOT = "_"
_NEAR = 4
# In log-odds: a coined word is given no benefit of the doubt, and an everyday word starts from harmless.
_COINED, _EVERYDAY = 1.3, -2.0
# The base model does not know the word, but it can tell whether the rest is aimed at someone.
_TONE_SCORES, _TONE_ODDS = (0.02, 0.07, 0.3), (-1.4, -0.7, 0.4)
_LABEL_WEIGHT = 3.0


def odds_of_use(usage: Mapping[str, float], term: str, reading: Reading) -> float:
    """Of the worst use in a text that has the term."""
    worst = max(sum(usage.get(cue, 0.0) for cue in cues) for cues in _uses(reading.plain, term))
    return usage[_SLOT] + worst + _tone(reading)


def learn_usage(term: str, lessons: Sequence[Lesson]) -> Usage:
    """Ten examples cannot show every use, so stock phrases with the term put in show the rest."""
    coined = not all(map(is_english, term.split())) and all(lesson.abusive for lesson in lessons)
    stock = sentences().frames
    rows = [(one.reading.plain, one.abusive, _LABEL_WEIGHT, _tone(one.reading)) for one in lessons]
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


def is_name_calling(term: str, lessons: Sequence[Lesson]) -> bool:
    """Whether it stands where an insult would, and not where the victim's name or the topic does."""
    calling = re.compile(rf"\b(?:an? (?:\w+ )?|you |u |so ){re.escape(term)}\b")
    found = sum(bool(calling.search(" ".join(stems_in(lesson.reading.plain)))) for lesson in lessons)
    return found >= max(2, len(lessons) / 4)


def _tone(reading: Reading) -> float:
    return float(np.interp(reading.score, _TONE_SCORES, _TONE_ODDS))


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
            uses.append(list(dict.fromkeys([*beside, *further, *near, *before, *after])))
    return uses

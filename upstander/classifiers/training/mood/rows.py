"""Examples of sentiment or of emotions, as rows with a column for each mood."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import nan

import numpy as np

from upstander.classifiers.mood import MOODS
from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.text.scorers.base import Rows
from upstander.classifiers.training.mood.malay import gloss, written_examples
from upstander.classifiers.training.mood.signs import signed
from upstander.domain.label import Example
from upstander.errors import UpstanderError

# GoEmotions' own grouping, with those that it calls ambiguous taken as neutral.
_EMOTIONS = {
    "negative": "anger annoyance disappointment disapproval disgust embarrassment fear grief nervousness "
    "remorse sadness",
    "neutral": "confusion curiosity neutral realization surprise",
    "positive": "admiration amusement approval caring desire excitement gratitude joy love optimism "
    "pride relief",
}
_MOOD_OF_EMOTION = {emotion: mood for mood, emotions in _EMOTIONS.items() for emotion in emotions.split()}

# The written sentences are the only natural Malay with labels, so they make up this share of the rows.
_WRITTEN_SHARE = 0.02
_SIGNED_SHARE = 0.06

Row = tuple[str, list[float]]


def mood_of(example: Example) -> str | None:
    """Reads a mood from the example's `sentiment`, or from the emotions in its `group` if they agree."""
    if sentiment := example.extra.get("sentiment"):
        if sentiment not in MOODS:
            raise UpstanderError(
                f"{example.source} has the sentiment {sentiment!r}. Use only {', '.join(MOODS)}."
            )
        return str(sentiment)
    moods = {_MOOD_OF_EMOTION.get(emotion) for emotion in str(example.extra.get("group")).split(",")}
    return moods.pop() if len(moods) == 1 else None


def mood_rows(examples: Iterable[Example]) -> tuple[Rows, Rows]:
    """Rows to train on, and dev rows. Those with no mood still serve the word vectors."""
    found = [(normalise(example.text), mood_of(example), example) for example in examples]
    marked: dict[str, set[str]] = defaultdict(set)
    for _, mood, example in found:
        marked[example.source].update([mood] if mood else [])
    if not any(len(moods) > 1 for moods in marked.values()):
        raise UpstanderError(
            f"No file marks more than one mood. Give one whose `sentiment` column holds {', '.join(MOODS)}."
        )

    chance = random.Random(0)
    seen = {"", *(text for text, _, example in found if example.split in ("dev", "test"))}
    train: list[Row] = []
    dev: list[Row] = []
    for text, mood, example in found:
        targets = _targets(mood, marked[example.source])
        if example.split == "dev":
            dev.append((text, targets))
        elif text not in seen:
            seen.add(text)
            train.append((text, targets))
            if mood and example.lang in ("en", "") and (malay := gloss(text, chance)):
                train.append((malay, targets))
            if mood and chance.random() < _SIGNED_SHARE:
                with_sign, felt = signed(text, mood, chance)
                train.append((with_sign, _targets(felt, set(MOODS))))
    written = [(text, _targets(mood, set(MOODS))) for text, mood in written_examples()]
    train += written * max(1, round(_WRITTEN_SHARE * len(train) / len(written)))
    # Word2Vec learns in the order given, and would forget the first source by the end of the last.
    chance.shuffle(train)
    return _rows(train), _rows(dev)


def _targets(mood: str | None, marked: set[str]) -> list[float]:
    """Gives a target for each mood, unknown (NaN) for those that the source never marks."""
    return [float(each == mood) if mood and each in marked else nan for each in MOODS]


def _rows(rows: Sequence[Row]) -> Rows:
    targets = np.array([targets for _, targets in rows], np.float32).reshape(-1, len(MOODS))
    return Rows([text for text, _ in rows], targets, np.ones(len(rows), np.float32))

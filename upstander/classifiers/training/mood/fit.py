"""Fits the mood model's two networks."""

from collections.abc import Callable, Iterable

from upstander.classifiers.mood import METHODS, MOODS, MoodModel
from upstander.classifiers.text.scorers.base import Progress
from upstander.classifiers.training.mood.rows import mood_rows
from upstander.domain.label import Example

# The vocabulary is what keeps the two networks under 8 MB together.
_OPTIONS = {
    "vocabulary": 13_000,
    "vector_epochs": 4,
    "epochs": 2,
    "batch": 128,
    "rate": 0.006,
    "dropout": 0.4,
}


def fit_mood(examples: Iterable[Example], progress_of: Callable[[str], Progress]) -> MoodModel:
    train, dev = mood_rows(examples)
    return MoodModel(
        {
            name: method(classes=len(MOODS), **_OPTIONS).fit(train, dev, progress_of(name))
            for name, method in METHODS.items()
        }
    )

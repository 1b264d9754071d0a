"""How a message feels, in English or Malay. Good for a channel's trend, too rough to judge one message."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from upstander.classifiers.manifest import MANIFEST, checked_version, write_manifest
from upstander.classifiers.methods.hybrid import HybridScorer
from upstander.classifiers.methods.published import PublishedMethod
from upstander.classifiers.methods.region_cnn import RegionCnnScorer
from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.text.scorers.base import Floats
from upstander.errors import UpstanderError

MOODS = ("negative", "neutral", "positive")
SHIPPED_MOOD = Path(__file__).parent / "models" / "mood"
METHODS: Mapping[str, type[PublishedMethod[Any]]] = {"hybrid": HybridScorer, "region_cnn": RegionCnnScorer}

# The networks read less than this, so there is no use in normalising more.
_LONGEST = 1000


class MoodModel:
    """The average of two published networks."""

    def __init__(self, scorers: Mapping[str, PublishedMethod[Any]]) -> None:
        self.scorers = scorers

    @classmethod
    def load(cls, folder: Path = SHIPPED_MOOD) -> Self:
        """Loads a model, checked against its manifest. Those that 0.2.0 wrote have none."""
        if (folder / MANIFEST).exists():
            checked_version(folder, _unreadable)
        try:
            return cls({name: method.load(folder / name) for name, method in METHODS.items()})
        except Exception as error:  # ONNX Runtime's errors have no narrower base.
            raise _unreadable(folder, str(error)) from None

    def save(self, folder: Path, sources: Mapping[str, int]) -> None:
        """Writes the networks and a manifest. `sources` counts the examples that each data set gave."""
        for name, scorer in self.scorers.items():
            scorer.save(folder / name)
        files = [path for name in self.scorers for path in (folder / name).iterdir()]
        write_manifest(folder, files, {"sources": dict(sorted(sources.items()))})

    def read(self, texts: Sequence[str]) -> Floats:
        """Gives each text a probability for each of `MOODS`. A bare link or mention is neutral."""
        plain = [normalise(text[:_LONGEST]) for text in texts]
        moods: Floats = np.mean([scorer.probabilities(plain) for scorer in self.scorers.values()], axis=0)
        moods[[not text for text in plain]] = np.equal(MOODS, "neutral")
        return moods


def _unreadable(folder: Path, cause: str) -> UpstanderError:
    return UpstanderError(
        f"Cannot read a mood model from {folder}: {cause}. `upstander train-mood` builds one."
    )

"""A base model that never changes, so that no test of learning hangs on the shipped one's scores."""

import re
import zlib

import numpy as np

from upstander.classifiers.text.classifier import Classifier, Depth
from upstander.classifiers.text.normalise import normalise
from upstander.domain.verdict import CATEGORIES, SIGNALS, Verdict

# The words that it knows, and what each gives. A text gets the most that any of its words gives.
KNOWN = {
    "kill|die|bleach|smash|beat": {"score": 0.96, "threat": 0.9},
    "idiot|stupid|ugly|loser|moron|worthless|dumbest|whore|retard|filthy": {"score": 0.88, "insult": 0.85},
    "noob": {"score": 0.72, "insult": 0.4, "taunting": 0.9},
    "muppet": {"score": 0.72, "insult": 0.7},
    "damn|shit|fucking": {"score": 0.2, "profanity": 0.95},
    "you|your": {"score": 0.07, "at_addressee": 0.6},
    "hopeless": {"concern": 0.9},
}
ORDINARY = 0.04
_DIMENSIONS = 16


class FixedClassifier(Classifier):
    def __init__(self, version="fixed", *, has_encoder=True):
        self.version, self._dimensions = version, _DIMENSIONS * has_encoder

    def classify(self, texts, *, depth=Depth.USUAL):
        return [self._verdict(normalise(text)) for text in texts]

    def embed(self, texts):
        vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
        for row, text in enumerate(texts):
            np.add.at(vectors[row], [zlib.crc32(word.encode()) % _DIMENSIONS for word in text.split()], 1)
        return vectors[:, : self._dimensions]

    def _verdict(self, text):
        found = {"score": ORDINARY * bool(text)}
        for words, gives in KNOWN.items():
            if re.search(rf"\b(?:{words})\b", text):
                found |= {name: max(value, found.get(name, 0)) for name, value in gives.items()}
        score = found["score"]
        scorers = ("ngrams", "encoder") if self._dimensions and score >= 0.1 else ("ngrams",)
        categories, signals = (
            {name: found.get(name, 0.0) for name in names} for names in (CATEGORIES, SIGNALS)
        )
        return Verdict(score, categories, dict.fromkeys(scorers, score), found.get("concern", 0.0), signals)

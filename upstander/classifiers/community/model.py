"""A community's model as it is served: shifts, in log-odds, to what the base model said."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from io import BytesIO
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.community.terms import terms_in
from upstander.classifiers.features import hash_ngrams
from upstander.classifiers.images.features import decode_features
from upstander.classifiers.images.verdict import judge_picture
from upstander.classifiers.normalise import normalise
from upstander.classifiers.odds import logit, sigmoid
from upstander.config.thresholds import PRESETS
from upstander.domain.picture import Picture
from upstander.domain.verdict import ABUSE_CATEGORIES, Verdict

Array = NDArray[Any]
Embed = Callable[[Sequence[str]], Array]

# The base model's log-odds at which `CommunityModel.curve` is given.
KNOTS = np.array([-6.0, -4.0, -2.5, -1.0, 0.0, 1.0, 2.0, 3.5, 6.0])
NGRAM_BITS = 22
NGRAM_CHARACTERS = 600
# A taught insult makes any sentence at least this suspect, however sure the base model was.
TERM_FLOOR = -4.0
# Under this base score the encoder's vector seldom changes a decision, so it is not worked out.
_WORTH_EMBEDDING = 0.05
# Unless a model has earned more, what it adds above the first score is squeezed in under the second.
_SQUEEZED_FROM, _BELOW_ANY_REMOVAL = 0.7, min(preset.remove for preset in PRESETS.values()) - 0.01
# A picture's likeness to a labelled one falls by a factor of e for each such step in cosine.
_LIKENESS_STEP = 0.15


class BaseModel(Protocol):
    def classify(self, texts: Sequence[str], /) -> Sequence[Verdict]: ...

    def embed(self, texts: Sequence[str], /) -> Array: ...


@dataclass(frozen=True, slots=True)
class Reading:
    """A text and what the base model made of it."""

    plain: str
    """Normalised. Empty where only the scores were kept."""
    score: float
    scorers: Mapping[str, float]

    @property
    def closely_read(self) -> bool:
        return bool(self.plain) and len(self.scorers) > 1 and self.score >= _WORTH_EMBEDDING


def _empty() -> Array:
    return np.zeros(0, np.float32)


@dataclass(frozen=True, eq=False)
class CommunityModel:
    """With no arguments, it changes nothing."""

    curve: Array = field(default_factory=lambda: np.zeros(len(KNOTS)))
    """The shift at each of `KNOTS`, which does the work of moving the thresholds."""
    trust: Mapping[str, float] = field(default_factory=dict)
    """How much more to heed each scorer where it differs from the ensemble."""
    buckets: Array = field(default_factory=_empty)
    """The hashed n-grams that have a weight, in order."""
    ngrams: Array = field(default_factory=_empty)
    terms: Mapping[str, float] = field(default_factory=dict)
    """The community's own insults."""
    meaning: Array = field(default_factory=_empty)
    """Weights on the encoder's vector, then a bias: a row for closely read texts, and one for those with a term."""
    pictures: Array = field(default_factory=_empty)
    """The features of labelled pictures."""
    pixels: Array = field(default_factory=_empty)
    """A weight on the likeness to each of `pictures`, then a bias."""
    may_remove: bool = False
    """Whether it was measured to be right often enough to lift a text to removal by itself."""

    def adjust(
        self, classifier: BaseModel, texts: Sequence[str], verdicts: Sequence[Verdict]
    ) -> list[Verdict]:
        """The community's verdicts, from the base model's on the same texts."""
        reads = len(self.ngrams) or self.terms
        readings = [
            Reading(normalise(text) if reads else "", verdict.score, verdict.scorers)
            for text, verdict in zip(texts, verdicts, strict=True)
        ]
        scores = self.score(readings, classifier.embed).tolist()
        return [_moved(verdict, score) for verdict, score in zip(verdicts, scores, strict=True)]

    def adjust_picture(self, picture: Picture, verdict: Verdict) -> Verdict:
        """Pixels can send a picture to review. They never reach removal, and never excuse its words."""
        if not len(self.pixels):
            return verdict
        by_network = network_score(picture.score)
        learnt = float(self.score_pixels(np.array([by_network]), [picture.features])[0])
        # Where the network outscored the words, the categories are all that is left of their score.
        by_words = (
            verdict.score if verdict.score > by_network else verdict.categories.get(verdict.category, 0.0)
        )
        return replace(verdict, score=max(by_words, learnt))

    def score(self, readings: Sequence[Reading], embed: Embed) -> Array:
        base = np.array([reading.score for reading in readings])
        scores = sigmoid(self.log_odds(readings, embed))
        if not self.may_remove:
            scores = np.minimum(scores, np.maximum(base, _squeezed(scores)))
        # The base model gives exactly nothing to a text with nothing in it.
        return np.where(base > 0, scores, 0.0)

    def log_odds(self, readings: Sequence[Reading], embed: Embed) -> Array:
        base = logit(np.array([reading.score for reading in readings]))
        shift = np.interp(base, KNOTS, self.curve)
        if self.trust:
            shift += dissent(readings, list(self.trust)) @ np.array(list(self.trust.values()))
        if len(self.ngrams) and readings:
            shift += self._by_ngrams([reading.plain[:NGRAM_CHARACTERS] for reading in readings])
        taught = np.zeros(len(readings), bool)
        for row, reading in enumerate(readings if self.terms else ()):
            if found := self.terms.keys() & terms_in(reading.plain):
                taught[row] = True
                shift[row] += sum(self.terms[term] for term in sorted(found))
        if len(self.meaning):
            uses = np.column_stack([[reading.closely_read for reading in readings], taught])
            if len(rows := np.flatnonzero((uses & self.meaning.any(1)).any(1))):
                vectors = unit(embed([readings[row].plain for row in rows]))
                shift[rows] += ((vectors @ self.meaning[:, :-1].T + self.meaning[:, -1]) * uses[rows]).sum(1)
        log_odds: Array = np.where(taught, np.maximum(base, TERM_FLOOR), base) + shift
        return log_odds

    def score_pixels(self, by_network: Array, features: Sequence[bytes]) -> Array:
        if not len(self.pixels):
            return by_network
        shift = likeness(features, self.pictures) @ self.pixels[:-1] + self.pixels[-1]
        return _squeezed(sigmoid(pixel_odds(by_network) + shift))

    def _by_ngrams(self, texts: Sequence[str]) -> Array:
        found = hash_ngrams(texts, NGRAM_BITS)
        places = self.buckets.searchsorted(found.buckets.astype(self.buckets.dtype)) % len(self.buckets)
        effects = found.values * self.ngrams[places] * (self.buckets[places] == found.buckets)
        rows = np.repeat(np.arange(len(texts)), np.diff(found.starts))
        return np.bincount(rows, effects, len(texts))

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {}
        for name in (part.name for part in fields(self)):
            if isinstance(value := getattr(self, name), Mapping):
                arrays[f"{name}_keys"], value = np.array(list(value), str), list(value.values())
            arrays[name] = np.asarray(value)
        file = BytesIO()
        np.savez_compressed(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(BytesIO(data)) as saved:
            parts: dict[str, Any] = {part.name: saved[part.name] for part in fields(cls)}
            for name in ("trust", "terms"):
                parts[name] = dict(zip(saved[f"{name}_keys"].tolist(), parts[name].tolist(), strict=True))
        return cls(**parts | {"may_remove": bool(parts["may_remove"])})


def dissent(readings: Sequence[Reading], scorers: Sequence[str]) -> Array:
    """How far each scorer stood from the ensemble, in log-odds; zero where it did not run."""
    scores = np.array([[r.score, *(r.scorers.get(name, r.score) for name in scorers)] for r in readings])
    odds = logit(scores.reshape(len(readings), 1 + len(scorers)))
    return np.clip(odds[:, 1:] - odds[:, :1], -3, 3)


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-9))
    return scaled


def network_score(raw: float) -> float:
    """What the base model gives a picture for its pixels alone."""
    return judge_picture(Picture("", b"", b"", raw, b""), Verdict(0.0, {})).score


def pixel_odds(by_network: Array) -> Array:
    return np.maximum(logit(by_network), TERM_FLOOR)


def likeness(features: Sequence[bytes], pictures: Array) -> Array:
    """Near nothing for a picture unlike any labelled one, or whose features come from another network."""
    alike = np.zeros((len(features), len(pictures)), np.float32)
    known = pictures.astype(np.float32)
    for row, vector in enumerate(map(decode_features, features)):
        if len(known) and len(vector) == known.shape[1]:
            alike[row] = np.exp((known @ vector - 1) / _LIKENESS_STEP)
    return alike


def _squeezed(scores: Array) -> Array:
    return np.interp(scores, (0, _SQUEEZED_FROM, 1), (0, _SQUEEZED_FROM, _BELOW_ANY_REMOVAL))


def _moved(verdict: Verdict, score: float) -> Verdict:
    """The kinds of abuse keep their order and their shares of the score."""
    categories = dict(verdict.categories)
    for name in ABUSE_CATEGORIES:
        if verdict.score and name in categories:
            categories[name] = min(score, categories[name] * score / verdict.score)
    return replace(verdict, score=score, categories=categories)

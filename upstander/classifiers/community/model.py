"""A community's model as it is served: changes, in log-odds, to what the base model said."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from itertools import pairwise
from typing import Any, Self

import msgspec
import numpy as np

from upstander.classifiers.community.calibration import Calibration
from upstander.classifiers.community.image_head import ImageHead
from upstander.classifiers.community.inputs import (
    Array,
    Embed,
    EmbeddingClassifier,
    ImageInput,
    Sample,
    TextInput,
)
from upstander.classifiers.community.slang import Slang, stem, words_in
from upstander.classifiers.community.text_head import TextHead
from upstander.classifiers.images.verdict import judge_picture, judge_words
from upstander.classifiers.odds import logit, sigmoid
from upstander.classifiers.text.classifier import Classifier
from upstander.classifiers.text.explain import driving_words
from upstander.classifiers.text.normalise import normalise
from upstander.config.thresholds import PRESETS
from upstander.domain.picture import Picture
from upstander.domain.verdict import ABUSE_CATEGORIES, Verdict

# Unless a model has earned more, what it adds above the first score is squeezed in under the second.
_SQUEEZED_FROM, _BELOW_ANY_REMOVAL = 0.7, min(preset.remove for preset in PRESETS.values()) - 0.01
_WORTH_EXPLAINING, _EXPLAINED_CHARACTERS = 0.2, 600


@dataclass(frozen=True, eq=False)
class CommunityModel:
    """With no arguments, it changes nothing."""

    calibration: Calibration = field(default_factory=Calibration)
    wording: TextHead | None = None
    slang: Slang = field(default_factory=Slang)
    pixels: ImageHead | None = None
    strength: float = 1.0
    """The share that is applied of what the calibration and the wording would change."""
    may_remove: bool = False
    """Whether it was measured to be right often enough to lift a text to removal by itself."""

    def carried_over(self) -> Self:
        """What still holds on another base model: all that rests on words, pixels and the overall score.

        The scorers and the encoder's vector mean something else there, and removal was earned on the old one.
        """
        return replace(
            self,
            calibration=Calibration(self.calibration.curve),
            wording=self.wording and replace(self.wording, meaning=np.zeros(0)),
            may_remove=False,
        )

    def adjust(
        self, classifier: EmbeddingClassifier, texts: Sequence[str], verdicts: Sequence[Verdict]
    ) -> list[Verdict]:
        """The community's verdicts, from the base model's on the same texts."""
        reads = self.wording or self.slang.terms
        text_inputs = [
            TextInput(normalise(text) if reads else "", verdict.score, verdict.scorers)
            for text, verdict in zip(texts, verdicts, strict=True)
        ]
        scores = self.score(text_inputs, classifier.embed).tolist()
        return [_moved(verdict, score) for verdict, score in zip(verdicts, scores, strict=True)]

    def judge_pictures(self, classifier: EmbeddingClassifier, pictures: Sequence[Picture]) -> list[Verdict]:
        """Their words are judged as texts are. Pixels can send one to review, but never excuse its words."""
        by_words = judge_words(classifier, pictures, partial(self.adjust, classifier))
        by_pixels = self.score_pixels(
            [ImageInput(network_score(one.score), one.features) for one in pictures]
        )
        return [
            replace(judge_picture(picture, words), score=max(words.score, pixels))
            for picture, words, pixels in zip(pictures, by_words, by_pixels.tolist(), strict=True)
        ]

    def explain(self, classifier: Classifier, text: str) -> list[str]:
        """The words that drove the score, where this model and not the base model gave most of it."""
        adjusted = _Adjusted(self, classifier)
        if adjusted.classify([text])[0].score < classifier.classify([text])[0].score + _WORTH_EXPLAINING:
            return classifier.explain(text)

        def weigh(texts: Sequence[str]) -> Array:
            return logit(np.array([verdict.score for verdict in adjusted.classify(texts)]))

        return driving_words(text[:_EXPLAINED_CHARACTERS], weigh, weigh)

    def score(self, text_inputs: Sequence[TextInput], embed: Embed) -> Array:
        base = np.array([text_input.score for text_input in text_inputs])
        odds = self.calibration.log_odds(text_inputs)
        if self.wording:
            odds += self.wording.shift(text_inputs, embed)
        scores = sigmoid(self.strength * odds + (1 - self.strength) * logit(base))
        if not self.may_remove:
            scores = np.minimum(scores, np.maximum(base, _squeezed(scores)))
        # Slang is learnt from a handful of labels, so by itself it never removes a message.
        scores = np.maximum(scores, _squeezed(sigmoid(self.slang.log_odds(text_inputs))))
        # The base model gives exactly nothing to a text with nothing in it.
        return np.where(base > 0, scores, 0.0)

    def score_pixels(self, image_inputs: Sequence[ImageInput]) -> Array:
        if not self.pixels:
            return np.array([image_input.score for image_input in image_inputs])
        return _squeezed(sigmoid(self.pixels.log_odds(image_inputs)))

    def to_bytes(self) -> bytes:
        return zlib.compress(msgspec.msgpack.encode(self, enc_hook=_saved))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return msgspec.msgpack.decode(zlib.decompress(data), type=cls, dec_hook=_loaded)


@dataclass(frozen=True, slots=True)
class _Adjusted:
    model: CommunityModel
    classifier: EmbeddingClassifier

    def classify(self, texts: Sequence[str]) -> list[Verdict]:
        return self.model.adjust(self.classifier, texts, self.classifier.classify(texts))


def network_score(raw: float) -> float:
    """What the base model gives a picture for its pixels alone."""
    return judge_picture(Picture("", b"", b"", raw, b""), Verdict(0.0, {})).score


def _saved(array: Array) -> bytes:
    file = BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def _loaded(_: type, saved: bytes) -> Any:
    return np.load(BytesIO(saved))


def _squeezed(scores: Array) -> Array:
    return np.interp(scores, (0, _SQUEEZED_FROM, 1), (0, _SQUEEZED_FROM, _BELOW_ANY_REMOVAL))


def _moved(verdict: Verdict, score: float) -> Verdict:
    """The kinds of abuse keep their order and their shares of the score."""
    categories = dict(verdict.categories)
    for name in ABUSE_CATEGORIES:
        if verdict.score and name in categories:
            categories[name] = min(score, categories[name] * score / verdict.score)
    return replace(verdict, score=score, categories=categories)


# A word that fewer people used could point at one of them.
_FEWEST_AUTHORS = 3
_MOST_EACH_WAY = 40
_WORTH_SHOWING = 0.1
_SLANG = 3.0


def learnt_words(model: CommunityModel, samples: Sequence[Sample]) -> dict[str, float]:
    """Each word's weight in log-odds: above zero towards abuse."""
    authors: dict[str, set[str]] = defaultdict(set)
    for sample in samples:
        words = words_in(sample.text_input.plain) if sample.author else []
        pairs = [f"{one} {other}" for one, other in pairwise(words)]
        for word in (*words, *(pair for pair in pairs if _stemmed(pair) in model.slang.terms)):
            authors[word].add(sample.author)
    shared = sorted(word for word in authors if len(authors[word]) >= _FEWEST_AUTHORS and not word.isdigit())
    effects = model.wording.of_words(shared) if model.wording else np.zeros(len(shared))
    effects += [_SLANG * (_stemmed(word) in model.slang.terms) for word in shared]
    order = np.argsort(-effects, kind="stable").tolist()
    strongest = dict.fromkeys([*order[:_MOST_EACH_WAY], *order[-_MOST_EACH_WAY:]])
    return {shared[i]: round(float(effects[i]), 3) for i in strongest if abs(effects[i]) >= _WORTH_SHOWING}


def _stemmed(words: str) -> str:
    return " ".join(map(stem, words.split()))

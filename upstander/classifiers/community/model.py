"""A community's model as it is served: changes, in log-odds, to what the base model said."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from itertools import pairwise
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from upstander.classifiers.community.image_head import ImageHead
from upstander.classifiers.community.inputs import (
    Array,
    Embed,
    EmbeddingClassifier,
    ImageInput,
    Sample,
    TextInput,
)
from upstander.classifiers.community.lookalikes import Lookalikes
from upstander.classifiers.community.slang import Slang, stem, words_in
from upstander.classifiers.community.standard import Standard
from upstander.classifiers.community.text_head import TextHead
from upstander.classifiers.images.verdict import judge_picture, judge_words
from upstander.classifiers.odds import logit, sigmoid
from upstander.classifiers.text.classifier import Classifier
from upstander.classifiers.text.explain import driving_words
from upstander.classifiers.text.normalise import normalise
from upstander.config.thresholds import CONCERN_THRESHOLD, DEFAULT_THRESHOLDS, PRESETS
from upstander.domain.label import AMONG_FRIENDS, DISTRESS
from upstander.domain.picture import Picture
from upstander.domain.verdict import ABUSE_CATEGORIES, SERIOUS_CATEGORIES, Verdict, is_serious

# Unless a model has earned more, what it adds above the first score is squeezed in under the second.
_SQUEEZED_FROM, _BELOW_ANY_REMOVAL = 0.7, min(preset.remove for preset in PRESETS.values()) - 0.01
_LOWEST_REVIEW = min(preset.review for preset in PRESETS.values())
_WORTH_EXPLAINING, _EXPLAINED_CHARACTERS = 0.2, 600


class Opinions(NamedTuple):
    """What each part of a model says of some texts, before they are put together."""

    base: Array
    odds: Array
    """By the standard and the wording."""
    slang: Array
    serious: Array
    """Whether the base model sees a serious harm."""


@dataclass(frozen=True, eq=False)
class CommunityModel:
    """With no arguments, it changes nothing."""

    standard: Standard = field(default_factory=Standard)
    wording: TextHead | None = None
    slang: Slang = field(default_factory=Slang)
    pixels: ImageHead | None = None
    lookalikes: Lookalikes = field(default_factory=Lookalikes)
    strength: float = 1.0
    """The share that is applied of what the standard and the wording would change."""
    margin: float = 0.0
    """The log-odds by which they must clear a text before its score falls, which protects recall."""
    may_remove: bool = False
    """Whether it was measured to be right often enough to lift a text to removal by itself."""

    def carried_over(self) -> Self:
        """Keeps what still holds on another base model: all that rests on words, pixels and named scores.

        The encoder's vector means something else there, and removal was earned on the old one.
        """
        return replace(
            self, wording=self.wording and replace(self.wording, meaning=np.zeros(0)), may_remove=False
        )

    def adjust(
        self, classifier: EmbeddingClassifier, texts: Sequence[str], verdicts: Sequence[Verdict]
    ) -> list[Verdict]:
        """Gives the community's verdicts, from the base model's on the same texts."""
        read = self._inputs(texts, verdicts)
        scores = self.score(read, classifier.embed).tolist()
        return [
            _as_taught(_moved(verdict, score), verdict, self.lookalikes.kind_of(one.plain))
            for verdict, score, one in zip(verdicts, scores, read, strict=True)
        ]

    def among_friends(self, classifier: EmbeddingClassifier, text: str, verdict: Verdict) -> float | None:
        """Gives a text's score if it turns out to be said between friends, where moderators excuse that."""
        if AMONG_FRIENDS not in self.standard.signals:
            return None
        [one] = self._inputs([text], [verdict])
        friendly = replace(one, signals={**(one.signals or {}), AMONG_FRIENDS: 1.0})
        return float(self.score([friendly], classifier.embed)[0])

    def judge_pictures(self, classifier: EmbeddingClassifier, pictures: Sequence[Picture]) -> list[Verdict]:
        """Judges their words as texts. Pixels can send one to review, but never excuse its words."""
        by_words = judge_words(classifier, pictures, partial(self.adjust, classifier))
        by_pixels = self.score_pixels(
            [ImageInput(network_score(one.score), one.features) for one in pictures]
        )
        return [
            replace(judge_picture(picture, words), score=max(words.score, pixels))
            for picture, words, pixels in zip(pictures, by_words, by_pixels.tolist(), strict=True)
        ]

    def explain(self, classifier: Classifier, text: str) -> list[str]:
        """Finds the words that drove the score, by this model if it gave most of it."""
        adjusted = _Adjusted(self, classifier)
        if adjusted.classify([text])[0].score < classifier.classify([text])[0].score + _WORTH_EXPLAINING:
            return classifier.explain(text)

        def weigh(texts: Sequence[str]) -> Array:
            return logit(np.array([verdict.score for verdict in adjusted.classify(texts)]))

        return driving_words(text[:_EXPLAINED_CHARACTERS], weigh, weigh)

    def score(self, text_inputs: Sequence[TextInput], embed: Embed) -> Array:
        return self.combine(self.opinions(text_inputs, embed))

    def opinions(self, text_inputs: Sequence[TextInput], embed: Embed) -> Opinions:
        odds = self.standard.log_odds(text_inputs)
        if self.wording:
            odds += self.wording.shift(text_inputs, embed)
        return Opinions(
            np.array([one.score for one in text_inputs]),
            odds,
            self.slang.log_odds(text_inputs),
            np.array([is_serious(one.signals or {}) for one in text_inputs], bool),
        )

    def combine(self, opinions: Opinions) -> Array:
        """Turns the parts' opinions into scores. That of a serious harm never falls."""
        base, odds, slang, serious = opinions
        shift = odds - logit(base)
        shift = np.maximum(shift, np.where(serious, 0, np.minimum(shift + self.margin, 0)))
        scores = np.where(shift == 0, base, sigmoid(logit(base) + self.strength * shift))
        if not self.may_remove:
            scores = np.minimum(scores, np.maximum(base, _squeezed(scores)))
        # Slang is learnt from a handful of labels, so by itself it never removes a message.
        scores = np.maximum(scores, _squeezed(sigmoid(slang)))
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
        """Reads a stored model. Of 0.2.0's calibration only the curve is kept, as a standard."""
        stored = msgspec.msgpack.decode(zlib.decompress(data))
        if calibration := stored.pop("calibration", None):
            stored["standard"] = {"curve": calibration["curve"]}
        return msgspec.convert(stored, cls, dec_hook=_loaded)

    def _inputs(self, texts: Sequence[str], verdicts: Sequence[Verdict]) -> list[TextInput]:
        reads = self.wording or self.slang.terms or self.lookalikes.examples
        return [
            TextInput.of(normalise(text) if reads else "", verdict)
            for text, verdict in zip(texts, verdicts, strict=True)
        ]


@dataclass(frozen=True, slots=True)
class _Adjusted:
    model: CommunityModel
    classifier: EmbeddingClassifier

    def classify(self, texts: Sequence[str]) -> list[Verdict]:
        return self.model.adjust(self.classifier, texts, self.classifier.classify(texts))


def network_score(raw: float) -> float:
    """Gives what the base model scores a picture for its pixels alone."""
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
    """Gives a verdict a new score. The harms fall with it, but a rise makes none of them likelier."""
    if score == verdict.score:
        return verdict
    categories = dict(verdict.categories)
    lifted = score >= _LOWEST_REVIEW and score > verdict.score and not is_serious(categories)
    for name in categories.keys() & ABUSE_CATEGORIES:
        categories[name] *= min(1, score / verdict.score)
        if lifted and name in SERIOUS_CATEGORIES:
            # Among harms that are all unlikely the highest names the case, and these would ping moderators.
            categories[name] = 0.0
    return replace(verdict, score=score, categories=categories)


def _as_taught(verdict: Verdict, base: Verdict, kind: str) -> Verdict:
    """Gives a verdict the kind of the example that it resembles."""
    if not kind or is_serious(base.categories):
        return verdict
    if kind == DISTRESS:
        # A concern shelters its writer, so no example may raise one for abuse.
        harmless = verdict.score < DEFAULT_THRESHOLDS.review and base.score < DEFAULT_THRESHOLDS.review
        return replace(verdict, concern=max(verdict.concern, CONCERN_THRESHOLD)) if harmless else verdict
    return replace(verdict, categories={**verdict.categories, kind: verdict.score})


# A word that fewer people used could point at one of them.
_FEWEST_AUTHORS = 3
_MOST_EACH_WAY = 40
_WORTH_SHOWING = 0.1
_SLANG = 3.0


def learnt_words(model: CommunityModel, samples: Sequence[Sample]) -> dict[str, float]:
    """Gives each word's weight in log-odds: above zero towards abuse."""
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

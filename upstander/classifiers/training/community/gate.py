"""Whether one model is better than another."""

import math
from collections.abc import Sequence

import numpy as np

from upstander.classifiers.community.inputs import (
    LINE,
    Array,
    Embed,
    EmbeddingClassifier,
    Sample,
    TextInput,
    text_inputs,
    truths,
    weights,
)
from upstander.classifiers.community.model import CommunityModel
from upstander.classifiers.community.sentences import SanitySentences, sentences
from upstander.classifiers.odds import logit, sigmoid
from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.training.community.bias import MISSED_FOR_EACH_REPORT
from upstander.config.thresholds import DEFAULT_THRESHOLDS, PRESETS
from upstander.domain.label import Origin
from upstander.domain.retraining import Confusion

# A gain must be this many standard deviations of what chance would give, which takes three labels at least.
_BEYOND_CHANCE = 1.5
# Less is asked against the live model, of one that has beaten the base model and has more labels behind it.
_ONCE_PROVEN = 0.5
# To lift texts to removal, a model must have lifted this many held-out labels, and this share rightly.
_FEWEST_REMOVALS, _REMOVAL_PRECISION = 50, 0.97
# The share of the base model's catch that may be lost, and the standard deviations added to the loss.
_MOST_RECALL_LOST, _ROOM_FOR_CHANCE = 0.1, 2.0
_LOWEST_REMOVAL = min(preset.remove for preset in PRESETS.values())


def scores_of(model: CommunityModel, samples: Sequence[Sample], embed: Embed) -> Array:
    return np.maximum(model.score(text_inputs(samples), embed), pixel_scores(model, samples))


def pixel_scores(model: CommunityModel, samples: Sequence[Sample]) -> Array:
    """Scores the pictures among the samples by their pixels, and gives the others nothing."""
    scores = np.zeros(len(samples))
    if image_inputs := {row: sample.image_input for row, sample in enumerate(samples) if sample.image_input}:
        scores[list(image_inputs)] = model.score_pixels(list(image_inputs.values()))
    return scores


def keeps_recall(samples: Sequence[Sample], scores: Array, review: float) -> bool:
    """Whether a model surely catches nine tenths as much of what moderators uphold as the base model does."""
    if not any(one.text_input.score >= review > score for one, score in zip(samples, scores, strict=True)):
        return True
    excess, chance = _excess_loss(samples, scores, review)
    return excess + _ROOM_FOR_CHANCE * chance <= 0


def is_blind(samples: Sequence[Sample], scores: Array, review: float) -> bool:
    """Whether a model has lost more recall than it may, by more than chance would give."""
    excess, chance = _excess_loss(samples, scores, review)
    return excess > chance


def _excess_loss(samples: Sequence[Sample], scores: Array, review: float) -> tuple[float, float]:
    """Gives how many more upheld messages a model misses than it may, and the standard deviation of that."""
    rows = [row for row, one in enumerate(samples) if one.abusive and one.origin and not one.image_input]
    before = np.array([samples[row].text_input.score >= review for row in rows], bool)
    # What the base model flags and a member had to report was passed by a community model, with more like it.
    reported = np.array([samples[row].origin is Origin.REPORTED for row in rows], bool)
    counts, after = np.where(reported & before, MISSED_FOR_EACH_REPORT, 1), scores[rows] >= review
    lost, gained = counts[before & ~after], counts[after & ~before]
    excess = lost.sum() - gained.sum() - _MOST_RECALL_LOST * counts[before].sum()
    return float(excess), math.sqrt(lost @ lost + 0.5)


def gains_over(samples: Sequence[Sample], new: Array, old: Array, review: float) -> Array:
    """Gives what each decision gains or loses. A low threshold says that a miss is the worse mistake."""
    abusive = truths(samples)
    costs = weights(samples) * sigmoid((logit(np.array(review)) - LINE) * np.where(abusive, -1, 1))
    gains: Array = costs * (((new >= review) == abusive).astype(int) - ((old >= review) == abusive))
    return gains


def is_better(
    samples: Sequence[Sample], new: Array, old: Array, review: float, *, proven: bool = False
) -> bool:
    """Whether the new scores decide better, by a sign test on the decisions that differ."""
    gains = gains_over(samples, new, old, review)
    return bool(gains.sum() > (_ONCE_PROVEN if proven else _BEYOND_CHANCE) * math.sqrt(gains @ gains))


def has_lower_loss(samples: Sequence[Sample], new: Array, old: Array, review: float) -> bool:
    """Whether the new scores are closer to the labels, and decide no worse.

    A new word's examples are often flagged already, narrowly, for the words around it.
    """
    abusive = truths(samples)
    gains = weights(samples) * ((old - abusive) ** 2 - (new - abusive) ** 2)
    no_worse = gains_over(samples, new, old, review).sum() >= 0
    return bool(no_worse and gains.sum() > _BEYOND_CHANCE * math.sqrt(gains @ gains))


def confusion(samples: Sequence[Sample], scores: Array, review: float) -> Confusion:
    """Counts the decisions on moderators' own labels."""
    real = np.array([sample.origin is not None for sample in samples], bool)
    abusive, flagged = truths(samples)[real], scores[real] >= review
    cells = (abusive & flagged, abusive & ~flagged, ~abusive & flagged, ~abusive & ~flagged)
    return Confusion(*(int(cell.sum()) for cell in cells))


def may_remove(samples: Sequence[Sample], scores: Array) -> bool:
    base = np.array([sample.text_input.score for sample in samples])
    lifted = (scores >= _LOWEST_REMOVAL) & (base < _LOWEST_REMOVAL)
    return bool(lifted.sum() >= _FEWEST_REMOVALS and truths(samples)[lifted].mean() >= _REMOVAL_PRECISION)


def sanity_samples(plain: SanitySentences, classifier: EmbeddingClassifier) -> list[Sample]:
    texts = [*plain.harmless, *plain.abusive]
    return [
        Sample(TextInput.of(normalise(text), verdict), row >= len(plain.harmless), None)
        for row, (text, verdict) in enumerate(zip(texts, classifier.classify(texts), strict=True))
    ]


class SanityCheck:
    """The fixed sentences, on which a model must be no worse than the live one."""

    def __init__(self, classifier: EmbeddingClassifier, embed: Embed, live: CommunityModel) -> None:
        self._samples, self._embed = sanity_samples(sentences().gate, classifier), embed
        self._allowed = self._mistakes(live)

    def passed_by(self, model: CommunityModel) -> bool:
        return bool((self._mistakes(model) <= self._allowed).all())

    def _mistakes(self, model: CommunityModel) -> Array:
        """Counts the mistakes on the harmless sentences, and on the abusive ones."""
        abusive = truths(self._samples)
        flagged = scores_of(model, self._samples, self._embed) >= DEFAULT_THRESHOLDS.review
        return np.bincount(abusive[flagged != abusive], minlength=2)

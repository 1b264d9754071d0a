"""Fitting a community's model, a part at a time. A part is kept only if it helps on held-out labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import compress

import numpy as np

from upstander.classifiers.community.calibration import Calibration
from upstander.classifiers.community.image_head import ImageHead
from upstander.classifiers.community.inputs import (
    LINE,
    Array,
    EmbeddingClassifier,
    Sample,
    label_counts,
    text_inputs,
)
from upstander.classifiers.community.model import CommunityModel
from upstander.classifiers.community.sentences import sentences
from upstander.classifiers.community.slang import Slang
from upstander.classifiers.community.text_head import TextHead, encoded
from upstander.classifiers.training.community import gate
from upstander.classifiers.training.community.bias import is_unbiased, pseudo_negatives
from upstander.classifiers.training.community.folds import FOLDS, folds, with_duplicate_groups
from upstander.domain.label import Origin
from upstander.domain.retraining import FEWEST_LABELS, FEWEST_OF_EACH, Confusion

# Past this many, the encoder would take too long over them, and n-grams have enough to go by.
_MOST_EMBEDDED = 2500
_STRENGTHS = (1.0, 0.7, 0.5, 0.35)
# The last false cards cost the most recall to be rid of, so the line moves only as far as gains this much.
_MOST_OF_THE_GAIN = 0.75
_FEWEST_PICTURES = 2 * FEWEST_OF_EACH

type Fit = Callable[[CommunityModel, Sequence[Sample]], CommunityModel]


class Comparison(Enum):
    BETTER = auto()
    NO_BETTER = auto()
    UNSAFE = auto()
    """It did better on the labels, but worse on the fixed sentences."""
    TOO_FEW = auto()


@dataclass(frozen=True, slots=True)
class Candidate:
    model: CommunityModel
    outcome: Comparison
    abusive: int
    harmless: int
    """The labels that it could be measured on: those that the live model had not seen."""
    old: Confusion | None = None
    new: Confusion | None = None


def fit_candidate(
    samples: Sequence[Sample],
    classifier: EmbeddingClassifier,
    review: float,
    live: CommunityModel | None = None,
    seen_up_to: int = 0,
) -> Candidate:
    """Fit afresh, and measure against the live model, which was fitted on the labels up to `seen_up_to`."""
    samples = with_duplicate_groups(samples)
    seen = {sample.duplicate_group for sample in samples if sample.label_id <= seen_up_to}
    counts = label_counts([sample for sample in samples if sample.duplicate_group not in seen])
    fitting = _Fitting(samples, classifier, review, live or CommunityModel())
    balanced = min(counts.values()) >= FEWEST_OF_EACH
    fitting.add_slang()
    if balanced:
        fitting.add_the_rest()
    elif live:
        # Labels of one kind would favour any model that leans their way, so all but slang stays as it is.
        fitting.keep_the_rest(live)

    unseen = np.array([sample.duplicate_group not in seen for sample in fitting.samples], bool)
    judges = list(compress(fitting.samples, unseen))
    old, new = gate.scores_of(live or CommunityModel(), judges, fitting.embed), fitting.held_out[unseen]
    new_words = fitting.model.slang.terms.keys() - (live.slang.terms if live else ())
    better = gate.is_better(judges, new, old, review, proven=bool(live))
    better = better or (bool(new_words) and gate.has_lower_loss(judges, new, old, review))
    if better and fitting.plain.passed_by(fitting.model):
        outcome = Comparison.BETTER
    elif not balanced or len(samples) < FEWEST_LABELS:
        return Candidate(fitting.model, Comparison.TOO_FEW, counts[True], counts[False])
    else:
        outcome = Comparison.UNSAFE if fitting.unsafe else Comparison.NO_BETTER
    figures = (gate.confusion(judges, scores, review) for scores in (old, new))
    return Candidate(fitting.model, outcome, counts[True], counts[False], *figures)


class _Fitting:
    """The model so far, one copy for each fold, and the out-of-fold scores."""

    def __init__(
        self, samples: Sequence[Sample], classifier: EmbeddingClassifier, review: float, live: CommunityModel
    ) -> None:
        self._classifier, self._review = classifier, review
        self._vectors: dict[str, Array] = {}
        self.plain = gate.SanityCheck(classifier, self.embed, live)
        self.model, self._fold_models = CommunityModel(), [CommunityModel()] * FOLDS
        self.samples = list(samples)
        self.held_out = self._scores(self._fold_models)
        self.unsafe = False

    def embed(self, texts: Sequence[str]) -> Array:
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(new, self._classifier.embed(new), strict=True))
        return np.array([self._vectors[text] for text in texts])

    def add_slang(self) -> None:
        self._try(lambda model, samples: replace(model, slang=Slang.fit(samples)), _has_text)

    def keep_the_rest(self, live: CommunityModel) -> None:
        self.model = replace(live, slang=self.model.slang)
        self._fold_models = [replace(live, slang=fold_model.slang) for fold_model in self._fold_models]
        self.held_out = self._scores(self._fold_models)

    def add_the_rest(self) -> None:
        # What slang explains is left to it, or the words around an insult would take the blame.
        by_slang = self.model.slang.log_odds(text_inputs(self.samples)) > LINE
        explained = {sample.label_id for sample in compress(self.samples, by_slang) if sample.abusive}
        rest = [sample for sample in self.samples if sample.label_id not in explained]
        anchors = gate.sanity_samples(sentences().anchors, self._classifier)
        texts = list(filter(_has_text, rest))
        self.samples += pseudo_negatives(texts, self._classifier)
        self.held_out = self._scores(self._fold_models)
        embed = self.embed if len(encoded(text_inputs(texts))) <= _MOST_EMBEDDED else None

        def calibrate(model: CommunityModel, samples: Sequence[Sample]) -> CommunityModel:
            return replace(model, calibration=Calibration.fit([*samples, *anchors]))

        def weigh_words(model: CommunityModel, samples: Sequence[Sample]) -> CommunityModel:
            samples = [*samples, *anchors]
            start = model.calibration.log_odds(text_inputs(samples))
            return replace(model, wording=TextHead.fit(samples, start, embed))

        def shows_line(one: Sample) -> bool:
            return not one.image_input and one.label_id not in explained and is_unbiased(one, self._review)

        def has_pixels(one: Sample) -> bool:
            # A screenshot that is abusive for its words would teach that screenshots are.
            return bool(one.image_input) and not (one.abusive and one.text_input.score >= self._review)

        self._try(calibrate, shows_line, FEWEST_LABELS, _STRENGTHS, _MOST_OF_THE_GAIN)
        self._try(
            weigh_words,
            lambda one: _has_text(one) and one.label_id not in explained,
            FEWEST_LABELS,
            _STRENGTHS,
        )
        self._try(
            lambda model, some: replace(model, pixels=ImageHead.fit(some)), has_pixels, _FEWEST_PICTURES
        )
        bold = self._scores([replace(fold_model, may_remove=True) for fold_model in self._fold_models])
        self.model = replace(self.model, may_remove=gate.may_remove(self.samples, bold))

    def _try(
        self,
        fit: Fit,
        uses: Callable[[Sample], bool],
        fewest: int = 0,
        strengths: Sequence[float] = (),
        share: float = 1.0,
    ) -> None:
        """Fit a part on the samples that it uses, and keep it if it does better on them when held out."""
        used = np.array([uses(sample) for sample in self.samples], bool)
        samples, fold_of = list(compress(self.samples, used)), folds(self.samples)[used]
        counts = label_counts(samples).values()
        # Reports of abuse come without the harmless messages that resemble them, so they make up no numbers.
        reports = sum(one.abusive and one.origin is Origin.REPORTED for one in samples if not one.image_input)
        if fewest and (sum(counts) - reports < fewest or min(counts) < FEWEST_OF_EACH):
            return
        if len(set(fold_of)) < 2:
            return
        fold_models = [
            fit(fold_model, list(compress(samples, fold_of != k)))
            for k, fold_model in enumerate(self._fold_models)
        ]
        trials = []
        for strength in strengths or [self.model.strength]:
            tempered = [replace(fold_model, strength=strength) for fold_model in fold_models]
            scores = self._scores(tempered)
            compared = samples, scores[used], self.held_out[used], self._review
            if gate.is_better(*compared) or (
                fold_models[0].slang is not self._fold_models[0].slang and gate.has_lower_loss(*compared)
            ):
                trials.append((gate.gains_over(*compared).sum(), strength, tempered, scores))
        if not trials:
            return
        whole, enough = fit(self.model, samples), share * max(trial[0] for trial in trials)
        # The gentlest that gains enough comes first, and then the rest by what they gain.
        trials.sort(key=lambda trial: (-min(trial[0], enough), trial[1]))
        for _, strength, tempered, scores in trials:
            if self.plain.passed_by(model := replace(whole, strength=strength)):
                self.model, self._fold_models, self.held_out = model, tempered, scores
                return
        self.unsafe = True

    def _scores(self, fold_models: Sequence[CommunityModel]) -> Array:
        scores, fold_of = np.zeros(len(self.samples)), folds(self.samples)
        for k, fold_model in enumerate(fold_models):
            scores[fold_of == k] = gate.scores_of(
                fold_model, list(compress(self.samples, fold_of == k)), self.embed
            )
        return scores


def _has_text(sample: Sample) -> bool:
    return bool(sample.text_input.plain)

"""Fitting a community's model, a part at a time. A part is kept only if it helps on held-out labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import compress

import numpy as np

from upstander.classifiers.community.image_head import ImageHead
from upstander.classifiers.community.inputs import (
    LINE,
    Array,
    EmbeddingClassifier,
    Sample,
    label_counts,
    text_inputs,
)
from upstander.classifiers.community.lookalikes import Lookalikes
from upstander.classifiers.community.model import CommunityModel, Opinions
from upstander.classifiers.community.sentences import sentences
from upstander.classifiers.community.slang import Slang
from upstander.classifiers.community.standard import Standard
from upstander.classifiers.community.text_head import TextHead, encoded
from upstander.classifiers.training.community import gate
from upstander.classifiers.training.community.bias import (
    counterweights,
    is_unbiased,
    pseudo_negatives,
    weighed_traffic,
)
from upstander.classifiers.training.community.folds import FOLDS, folds, with_duplicate_groups
from upstander.classifiers.training.community.summary import what_was_learnt
from upstander.domain.label import Origin
from upstander.domain.retraining import FEWEST_LABELS, FEWEST_OF_EACH, Confusion

# Past this many, the encoder would take too long over them, and n-grams have enough to go by.
_MOST_EMBEDDED = 2500
_STRENGTHS = (1.0, 0.7, 0.5, 0.35)
# The last is so wide that no score falls.
_MARGINS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.3, 1.6, 2.0, 2.5, 3.0, 4.0, 50.0)
_FEWEST_PICTURES = 2 * FEWEST_OF_EACH

type Fit = Callable[[CommunityModel, Sequence[Sample]], CommunityModel]


class Comparison(Enum):
    BETTER = auto()
    NO_BETTER = auto()
    UNSAFE = auto()
    """It did better on the labels, but worse on the fixed sentences."""
    BLIND = auto()
    """It could raise fewer false cards only by missing what moderators uphold."""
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
    learnt: tuple[str, ...] = ()


def fit_candidate(
    samples: Sequence[Sample],
    classifier: EmbeddingClassifier,
    review: float,
    live: CommunityModel | None = None,
    seen_up_to: int = 0,
    traffic: Sequence[Sample] = (),
) -> Candidate:
    """Fits afresh, and measures against the live model, which was fitted on the labels up to `seen_up_to`.

    `traffic` is a sample of the messages that the bot let pass, each weighing as many as it stands for.
    """
    lookalikes, labelled = Lookalikes.fit(samples), len(samples)
    samples = with_duplicate_groups(samples)
    samples += weighed_traffic(traffic, samples) or counterweights(samples)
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
    model, incumbent = fitting.model, live or CommunityModel()
    better = better and fitting.plain.passed_by(model)
    figures = [gate.confusion(judges, scores, review) for scores in (old, new)]
    if better:
        outcome, held_out = Comparison.BETTER, fitting.held_out
    elif lookalikes.examples != incumbent.lookalikes.examples:
        # These change no score, so there is nothing to measure, and they join the live model.
        outcome, model, figures = Comparison.BETTER, incumbent, []
        held_out = gate.scores_of(model, fitting.samples, fitting.embed)
    elif not balanced or labelled < FEWEST_LABELS:
        return Candidate(model, Comparison.TOO_FEW, counts[True], counts[False])
    else:
        return Candidate(model, fitting.refusal, counts[True], counts[False], figures[0], figures[1])
    model = replace(model, lookalikes=lookalikes)
    learnt = tuple(what_was_learnt(model, fitting.samples, held_out, review))
    before, after = figures or (None, None)
    return Candidate(model, outcome, counts[True], counts[False], before, after, learnt)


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
        self.refusal = Comparison.NO_BETTER
        """Why nothing was learnt, if so."""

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
        rest = [sample for sample in self.samples if sample.origin and sample.label_id not in explained]
        anchors = gate.sanity_samples(sentences().anchors, self._classifier)
        texts = list(filter(_has_text, rest))
        self.samples += pseudo_negatives(texts, self._classifier)
        self.held_out = self._scores(self._fold_models)
        embed = self.embed if len(encoded(text_inputs(texts))) <= _MOST_EMBEDDED else None

        # Counterweights share a group with a label, and traffic does not.
        groups = {one.duplicate_group for one in self.samples if one.origin}
        has_traffic = any(one.duplicate_group not in groups for one in self.samples)

        def find_standard(model: CommunityModel, samples: Sequence[Sample]) -> CommunityModel:
            return replace(model, standard=Standard.fit([*samples, *anchors]))

        def weigh_words(model: CommunityModel, samples: Sequence[Sample]) -> CommunityModel:
            samples = [*samples, *anchors]
            start = model.standard.log_odds(text_inputs(samples))
            return replace(model, wording=TextHead.fit(samples, start, embed))

        def shows_standard(one: Sample) -> bool:
            if one.is_traffic:
                return True
            # Reports show a standard only beside the messages that nobody reported.
            counted = has_traffic and one.origin is Origin.REPORTED and one.text_input.signals is not None
            fair = counted or is_unbiased(one, self._review)
            return fair and not one.image_input and one.label_id not in explained

        def has_pixels(one: Sample) -> bool:
            # A screenshot that is abusive for its words would teach that screenshots are.
            return bool(one.image_input) and not (one.abusive and one.text_input.score >= self._review)

        self._try(find_standard, shows_standard, FEWEST_LABELS, _STRENGTHS)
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
    ) -> None:
        """Fits a part on the samples that it uses, and keeps it if it does better on them when held out."""
        used = np.array([uses(sample) for sample in self.samples], bool)
        samples, fold_of = list(compress(self.samples, used)), folds(self.samples)[used]
        counts = label_counts(samples).values()
        # Without the harmless messages that resemble them, reports of abuse make up no numbers.
        reports = sum(one.abusive and one.origin is Origin.REPORTED for one in samples if not one.image_input)
        if any(one.is_traffic for one in samples):
            reports = 0
        if fewest and (sum(counts) - reports < fewest or min(counts) < FEWEST_OF_EACH):
            return
        if len(set(fold_of)) < 2:
            return
        fold_models = [
            fit(fold_model, list(compress(samples, fold_of != k)))
            for k, fold_model in enumerate(self._fold_models)
        ]
        opinions, pixels = self._opinions(fold_models)
        adds_slang = fold_models[0].slang is not self._fold_models[0].slang

        def helps(scores: Array) -> bool:
            compared = samples, scores[used], self.held_out[used], self._review
            return gate.is_better(*compared) or (adds_slang and gate.has_lower_loss(*compared))

        trials = []
        for strength in strengths or [self.model.strength]:
            # The narrowest margin that keeps recall.
            for margin in _MARGINS if strengths else [self.model.margin]:
                scores = np.maximum(
                    replace(self.model, strength=strength, margin=margin).combine(opinions), pixels
                )
                if not strengths or gate.keeps_recall(self.samples, scores, self._review):
                    if helps(scores):
                        gain = gate.gains_over(samples, scores[used], self.held_out[used], self._review).sum()
                        trials.append((gain, strength, margin, scores))
                    break
                if self.refusal is Comparison.NO_BETTER and helps(scores):
                    self.refusal = Comparison.BLIND
        if not trials:
            return
        whole = fit(self.model, samples)
        for _, strength, margin, scores in sorted(trials, key=lambda trial: -trial[0]):
            if self.plain.passed_by(model := replace(whole, strength=strength, margin=margin)):
                self.model, self.held_out, self.refusal = model, scores, Comparison.NO_BETTER
                self._fold_models = [replace(one, strength=strength, margin=margin) for one in fold_models]
                return
        self.refusal = Comparison.UNSAFE

    def _opinions(self, fold_models: Sequence[CommunityModel]) -> tuple[Opinions, Array]:
        """Gives what the parts say of each sample's text, and its score by pixels, when it is held out."""
        columns, fold_of = np.zeros((len(Opinions._fields) + 1, len(self.samples))), folds(self.samples)
        for k, model in enumerate(fold_models):
            held = list(compress(self.samples, fold_of == k))
            columns[:, fold_of == k] = (
                *model.opinions(text_inputs(held), self.embed),
                gate.pixel_scores(model, held),
            )
        return Opinions(*columns[:-1]), columns[-1]

    def _scores(self, fold_models: Sequence[CommunityModel]) -> Array:
        opinions, pixels = self._opinions(fold_models)
        return np.maximum(fold_models[0].combine(opinions), pixels)


def _has_text(sample: Sample) -> bool:
    return bool(sample.text_input.plain)

"""Fitting a community's model, a part at a time. A part is kept only if it helps on held-out labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import compress

import numpy as np

from upstander.classifiers.community.calibration import Calibration
from upstander.classifiers.community.image_head import Pixels
from upstander.classifiers.community.inputs import LINE, Array, BaseModel, Lesson, readings, tally
from upstander.classifiers.community.model import CommunityModel
from upstander.classifiers.community.sentences import sentences
from upstander.classifiers.community.slang import Slang
from upstander.classifiers.community.text_head import Wording, closely_read
from upstander.classifiers.training.community import gate
from upstander.classifiers.training.community.bias import shows_the_line, stand_ins
from upstander.classifiers.training.community.folds import FOLDS, folds, with_families
from upstander.domain.label import Origin
from upstander.domain.retraining import FEWEST_LABELS, FEWEST_OF_EACH, Confusion

# Past this many, the encoder would take too long over them, and n-grams have enough to go by.
_MOST_EMBEDDED = 2500
_STRENGTHS = (1.0, 0.7, 0.5, 0.35)
# The last false cards cost the most recall to be rid of, so the line moves only as far as gains this much.
_MOST_OF_THE_GAIN = 0.75
_FEWEST_PICTURES = 2 * FEWEST_OF_EACH

Fit = Callable[[CommunityModel, Sequence[Lesson]], CommunityModel]


class Outcome(Enum):
    BETTER = auto()
    NO_BETTER = auto()
    UNSAFE = auto()
    """It did better on the labels, but worse on the fixed sentences."""
    TOO_FEW = auto()


@dataclass(frozen=True, slots=True)
class Candidate:
    model: CommunityModel
    outcome: Outcome
    abusive: int
    harmless: int
    """The labels that it could be measured on: those that the live model had not seen."""
    old: Confusion | None = None
    new: Confusion | None = None


def fit_candidate(
    lessons: Sequence[Lesson],
    classifier: BaseModel,
    review: float,
    live: CommunityModel | None = None,
    seen_up_to: int = 0,
) -> Candidate:
    """Fit afresh, and measure against the live model, which was fitted on the labels up to `seen_up_to`."""
    lessons = with_families(lessons)
    seen = {lesson.family for lesson in lessons if lesson.label_id <= seen_up_to}
    counts = tally([lesson for lesson in lessons if lesson.family not in seen])
    fitting = _Fitting(lessons, classifier, review, live or CommunityModel())
    balanced = min(counts.values()) >= FEWEST_OF_EACH
    fitting.add_slang()
    if balanced:
        fitting.add_the_rest()
    elif live:
        # Labels of one kind would favour any model that leans their way, so all but slang stays as it is.
        fitting.keep_the_rest(live)

    unseen = np.array([lesson.family not in seen for lesson in fitting.lessons], bool)
    judges = list(compress(fitting.lessons, unseen))
    old, new = gate.scores_of(live or CommunityModel(), judges, fitting.embed), fitting.held_out[unseen]
    new_words = fitting.model.slang.terms.keys() - (live.slang.terms if live else ())
    better = gate.is_better(judges, new, old, review, proven=bool(live))
    better = better or (bool(new_words) and gate.is_surer(judges, new, old, review))
    if better and fitting.plain.passed_by(fitting.model):
        outcome = Outcome.BETTER
    elif not balanced or len(lessons) < FEWEST_LABELS:
        return Candidate(fitting.model, Outcome.TOO_FEW, counts[True], counts[False])
    else:
        outcome = Outcome.UNSAFE if fitting.unsafe else Outcome.NO_BETTER
    figures = (gate.confusion(judges, scores, review) for scores in (old, new))
    return Candidate(fitting.model, outcome, counts[True], counts[False], *figures)


class _Fitting:
    """The model so far, a twin of it without each fold, and each lesson's score from the twin without it."""

    def __init__(
        self, lessons: Sequence[Lesson], classifier: BaseModel, review: float, live: CommunityModel
    ) -> None:
        self._classifier, self._review = classifier, review
        self._vectors: dict[str, Array] = {}
        self.plain = gate.PlainSentences(classifier, self.embed, live)
        self.model, self._twins = CommunityModel(), [CommunityModel()] * FOLDS
        self.lessons = list(lessons)
        self.held_out = self._scores(self._twins)
        self.unsafe = False

    def embed(self, texts: Sequence[str]) -> Array:
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(new, self._classifier.embed(new), strict=True))
        return np.array([self._vectors[text] for text in texts])

    def add_slang(self) -> None:
        self._try(lambda model, lessons: replace(model, slang=Slang.fit(lessons)), _has_text)

    def keep_the_rest(self, live: CommunityModel) -> None:
        self.model = replace(live, slang=self.model.slang)
        self._twins = [replace(live, slang=twin.slang) for twin in self._twins]
        self.held_out = self._scores(self._twins)

    def add_the_rest(self) -> None:
        # What slang explains is left to it, or the words around an insult would take the blame.
        by_slang = self.model.slang.log_odds(readings(self.lessons)) > LINE
        explained = {lesson.label_id for lesson in compress(self.lessons, by_slang) if lesson.abusive}
        rest = [lesson for lesson in self.lessons if lesson.label_id not in explained]
        anchors = gate.plain_lessons(sentences().anchors, self._classifier)
        texts = list(filter(_has_text, rest))
        self.lessons += stand_ins(texts, self._classifier)
        self.held_out = self._scores(self._twins)
        embed = self.embed if len(closely_read(readings(texts))) <= _MOST_EMBEDDED else None

        def calibrate(model: CommunityModel, lessons: Sequence[Lesson]) -> CommunityModel:
            return replace(model, calibration=Calibration.fit([*lessons, *anchors]))

        def weigh_words(model: CommunityModel, lessons: Sequence[Lesson]) -> CommunityModel:
            lessons = [*lessons, *anchors]
            start = model.calibration.log_odds(readings(lessons))
            return replace(model, wording=Wording.fit(lessons, start, embed))

        def shows_line(one: Lesson) -> bool:
            return not one.sight and one.label_id not in explained and shows_the_line(one, self._review)

        def has_pixels(one: Lesson) -> bool:
            # A screenshot that is abusive for its words would teach that screenshots are.
            return bool(one.sight) and not (one.abusive and one.reading.score >= self._review)

        self._try(calibrate, shows_line, FEWEST_LABELS, _STRENGTHS, _MOST_OF_THE_GAIN)
        self._try(
            weigh_words,
            lambda one: _has_text(one) and one.label_id not in explained,
            FEWEST_LABELS,
            _STRENGTHS,
        )
        self._try(lambda model, some: replace(model, pixels=Pixels.fit(some)), has_pixels, _FEWEST_PICTURES)
        bold = self._scores([replace(twin, may_remove=True) for twin in self._twins])
        self.model = replace(self.model, may_remove=gate.may_remove(self.lessons, bold))

    def _try(
        self,
        fit: Fit,
        uses: Callable[[Lesson], bool],
        fewest: int = 0,
        strengths: Sequence[float] = (),
        share: float = 1.0,
    ) -> None:
        """Fit a part on the lessons that it uses, and keep it if it does better on them when held out."""
        used = np.array([uses(lesson) for lesson in self.lessons], bool)
        lessons, fold_of = list(compress(self.lessons, used)), folds(self.lessons)[used]
        counts = tally(lessons).values()
        # Reports of abuse come without the harmless messages that resemble them, so they make up no numbers.
        reports = sum(one.abusive and one.origin is Origin.REPORTED for one in lessons if not one.sight)
        if fewest and (sum(counts) - reports < fewest or min(counts) < FEWEST_OF_EACH):
            return
        if len(set(fold_of)) < 2:
            return
        twins = [fit(twin, list(compress(lessons, fold_of != k))) for k, twin in enumerate(self._twins)]
        trials = []
        for strength in strengths or [self.model.strength]:
            tempered = [replace(twin, strength=strength) for twin in twins]
            scores = self._scores(tempered)
            compared = lessons, scores[used], self.held_out[used], self._review
            if gate.is_better(*compared) or (
                twins[0].slang is not self._twins[0].slang and gate.is_surer(*compared)
            ):
                trials.append((gate.gains_over(*compared).sum(), strength, tempered, scores))
        if not trials:
            return
        whole, enough = fit(self.model, lessons), share * max(trial[0] for trial in trials)
        # The gentlest that gains enough comes first, and then the rest by what they gain.
        trials.sort(key=lambda trial: (-min(trial[0], enough), trial[1]))
        for _, strength, tempered, scores in trials:
            if self.plain.passed_by(model := replace(whole, strength=strength)):
                self.model, self._twins, self.held_out = model, tempered, scores
                return
        self.unsafe = True

    def _scores(self, twins: Sequence[CommunityModel]) -> Array:
        scores, fold_of = np.zeros(len(self.lessons)), folds(self.lessons)
        for k, twin in enumerate(twins):
            scores[fold_of == k] = gate.scores_of(
                twin, list(compress(self.lessons, fold_of == k)), self.embed
            )
        return scores


def _has_text(lesson: Lesson) -> bool:
    return bool(lesson.reading.plain)

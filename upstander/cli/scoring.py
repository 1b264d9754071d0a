"""Scores for labelled examples, from the base models or as one community would get them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from upstander.bot.pipeline.base_scoring import assess_by_base
from upstander.bot.pipeline.scoring import MessageScorer
from upstander.classifiers.images.process import ImageProcess
from upstander.classifiers.text.classifier import Classifier
from upstander.cli.pictures import picture_process, read_picture
from upstander.config.settings import load_settings
from upstander.config.thresholds import DEFAULT_THRESHOLDS, Decision
from upstander.domain.assessment import UNTAUGHT, ScoringInput
from upstander.domain.community import Community
from upstander.domain.label import Example
from upstander.domain.picture import Picture
from upstander.storage.database import Database
from upstander.storage.store import Store


@dataclass(frozen=True, slots=True)
class Evaluator:
    scorer: MessageScorer
    images: ImageProcess
    within: tuple[Store, Community] | None

    @property
    def threshold(self) -> float:
        """The score from which a message goes to review."""
        return (self.within[1].policy.thresholds if self.within else DEFAULT_THRESHOLDS).review

    def scores(self, examples: Sequence[Example]) -> list[float]:
        """Scores each example by its worst part. What the bot would allow in spite of its score gets 0."""
        community = self.within[1] if self.within else UNTAUGHT
        inputs = [
            ScoringInput.of_text(one.text, [self.picture(one.image)] if one.image else [], community)
            for one in examples
        ]
        if self.within:
            assessments = self.scorer.assess(self.within[0], inputs)
        else:
            assessments = assess_by_base(self.scorer.classifier, inputs)
        return [
            0.0 if one.decision is Decision.ALLOW and one.worst.score >= self.threshold else one.worst.score
            for one in assessments
        ]

    def picture(self, path: Path) -> Picture:
        return read_picture(self.images, path)


@contextmanager
def evaluating(model: Path | None, community: str | None) -> Iterator[Evaluator]:
    settings = load_settings()
    scorer = MessageScorer(Classifier.load(model or settings.model))
    with ExitStack() as stack:
        within = None
        if community is not None:
            database = stack.enter_context(closing(Database.open(settings)))
            store = stack.enter_context(database.reading())
            within = store, store.communities.named(community)
        images = stack.enter_context(picture_process(settings))
        yield Evaluator(scorer, images, within)

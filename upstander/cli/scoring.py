"""Scores for labelled examples, from the base models or as one community would get them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from upstander.bot.pipeline.scoring import MessageScorer
from upstander.classifiers.images.process import ImageProcess
from upstander.classifiers.images.verdict import judge_pictures
from upstander.classifiers.text.classifier import Classifier, classify_on_all_cores
from upstander.cli.pictures import picture_process, read_picture
from upstander.config.settings import load_settings
from upstander.config.thresholds import DEFAULT_THRESHOLDS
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
        """Of a picture and its caption, the worse one counts."""
        texts = [example.text for example in examples]
        pictures = [[self.picture(one.image)] if one.image else [] for one in examples]
        if self.within:
            pairs = zip(texts, pictures, strict=True)
            return [self.scorer.score_text(*self.within, *pair).worst.score for pair in pairs]
        classifier = self.scorer.classifier
        verdicts = classify_on_all_cores(classifier, texts)
        return [
            max(verdict.score for verdict in (verdicts[text], *judge_pictures(classifier, its_pictures)))
            for text, its_pictures in zip(texts, pictures, strict=True)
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

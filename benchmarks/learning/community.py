"""A community with a real database, whose moderators label what they would get to see."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import msgspec
import numpy as np

from upstander.admin.learning.retraining import retrain
from upstander.classifiers.community.model import CommunityModel
from upstander.classifiers.text.classifier import Classifier
from upstander.classifiers.text.model import SHIPPED_MODEL, load_model
from upstander.classifiers.text.normalise import normalise, text_digest
from upstander.config.settings import Settings
from upstander.config.thresholds import DEFAULT_THRESHOLDS
from upstander.config.units import DAY, WEEK
from upstander.domain.assessment import Assessment, Finding, ScoringInput
from upstander.domain.community import rules_for
from upstander.domain.label import EXAMPLES, Content, Example, Label, Origin, scores_of
from upstander.domain.message import Chat, Source
from upstander.domain.retraining import Level, Retraining
from upstander.domain.verdict import Verdict
from upstander.storage.database import Database
from upstander.storage.queries.uncertain import OFFERS_A_WEEK, UNCERTAIN_FROM

REVIEW = DEFAULT_THRESHOLDS.review
# The share of missed abuse that members report, and of harmless messages that they report wrongly.
REPORTED = {True: 0.25, False: 0.003}


class Remembering(Classifier):
    """Keeps its answers on disk, since every replay reads the same texts."""

    def __init__(self, model: Path | None, cache: Path) -> None:
        super().__init__(load_model(model or SHIPPED_MODEL))
        self._file, self._verdicts, self._vectors = cache / f"learning-{self.version}.msgpack", {}, {}
        if self._file.exists():
            kept = tuple[dict[str, Verdict], dict[str, bytes]]
            self._verdicts, self._vectors = msgspec.msgpack.decode(self._file.read_bytes(), type=kept)

    def classify(self, texts):
        if new := [text for text in dict.fromkeys(texts) if text not in self._verdicts]:
            self._verdicts.update(zip(map(str, new), super().classify(new), strict=True))
        return [self._verdicts[text] for text in texts]

    def embed(self, texts):
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(map(str, new), map(np.ndarray.tobytes, super().embed(new)), strict=True))
        return np.array([np.frombuffer(self._vectors[text], np.float32) for text in texts])

    def save(self) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_bytes(msgspec.msgpack.encode((self._verdicts, self._vectors)))


@dataclass(frozen=True)
class Result:
    missed: int
    false_cards: int
    caught: int

    @classmethod
    def of(cls, flagged: np.ndarray, examples: Sequence[Example]) -> Result:
        abusive = np.array([example.abusive for example in examples])
        return cls(*(int(cell.sum()) for cell in (abusive & ~flagged, ~abusive & flagged, abusive & flagged)))

    @property
    def errors(self) -> int:
        return self.missed + self.false_cards

    @property
    def recall(self) -> float:
        return self.caught / (self.caught + self.missed)


class Simulated:
    def __init__(self, settings: Settings, database: Database, classifier: Classifier) -> None:
        self._settings, self._database, self._classifier = settings, database, classifier
        with database.writing() as store:
            community = store.communities.get_or_create(Chat("1", "replay", "discord"))
        self._id = community.id
        self.model, self.labels, self._now = CommunityModel(), 0, 0.0
        self._community, self._messages = community, count()

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        verdicts = self.model.adjust(self._classifier, texts, self._classifier.classify(texts))
        return np.array([verdict.score for verdict in verdicts])

    def result(self, examples: Sequence[Example]) -> Result:
        return Result.of(self.scores([example.text for example in examples]) >= REVIEW, examples)

    def label(self, examples: Iterable[Example], origin: Origin) -> None:
        """Stores labels, with only the content that the bot would keep."""
        keeps = origin in EXAMPLES or (self._settings.train_on_content and origin is not Origin.OFFERED)
        with self._database.writing() as store:
            for example in examples:
                label = Label(
                    example.abusive,
                    origin,
                    self._now,
                    text_digest(store, self._id, example.text),
                    scores=scores_of(self._classifier.classify([example.text])[0]),
                    model_version=self._classifier.version,
                    content=Content(example.text) if keeps else None,
                )
                store.labels.add(self._id, label)
                self.labels += 1

    def let_pass(self, examples: Sequence[Example], since: float) -> None:
        """Stores the verdicts on messages that got no card, spread over the week."""
        assessments = []
        for verdict in self._classifier.classify([example.text for example in examples]):
            message = replace(ScoringInput.of_text("").message, id=str(next(self._messages)))
            finding = Finding(Source.OWN, "", 0.0, "", scores=scores_of(verdict))
            rules = rules_for(self._community.policy, message, since)
            assessments.append(Assessment(message, rules, [finding], self._classifier.version))
        with self._database.writing() as store:
            for day in range(7):
                store.verdicts.add({self._id: assessments[day::7]}, since + day * DAY)

    def retrain(self) -> Retraining:
        retraining = retrain(self._database, self._id, self._settings, self._classifier, self._now)
        if retraining.promoted:
            with self._database.reading() as store:
                self.model = CommunityModel.from_bytes(store.models.weights(retraining.id))
        return retraining

    def week(self, stream: list[Example], up_to: int, random: np.random.Generator, wrong: float = 0) -> None:
        """Takes messages from the stream until there are `up_to` labels, and then retrains."""
        seen = {origin: [] for origin in (Origin.FLAGGED, Origin.REPORTED, Origin.OFFERED)}
        passed, began = [], self._now
        while stream and (room := up_to - self.labels - sum(map(len, seen.values()))) > 0:
            batch, stream[:room] = stream[:room], []
            for example, score in zip(batch, self.scores([one.text for one in batch]), strict=True):
                said = replace(example, abusive=example.abusive != (random.random() < wrong))
                if score >= REVIEW:
                    seen[Origin.FLAGGED].append(said)
                    continue
                passed.append(example)
                if random.random() < REPORTED[example.abusive]:
                    seen[Origin.REPORTED].append(said)
                elif score >= REVIEW * UNCERTAIN_FROM and len(seen[Origin.OFFERED]) < OFFERS_A_WEEK:
                    seen[Origin.OFFERED].append(said)
        self.let_pass(passed, began)
        self._now += WEEK
        for origin, examples in seen.items():
            self.label(examples, origin)
        self.retrain()


@contextmanager
def simulated(classifier: Classifier, level: Level) -> Iterator[Simulated]:
    with tempfile.TemporaryDirectory() as home:
        platforms = "discord" if level is Level.CONTENT else "none"
        settings = Settings(home=home, database_url=None, train_on_content=platforms)
        with closing(Database.open(settings)) as database:
            yield Simulated(settings, database, classifier)


def distinct(examples: Iterable[Example]) -> list[Example]:
    """Keeps each text once, so that no later message is a repeat of a labelled one."""
    return list({normalise(example.text): example for example in examples}.values())

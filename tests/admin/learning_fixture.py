"""A community to teach, and things to teach it that no base model knows."""

from dataclasses import replace
from itertools import count, product

import numpy as np

from upstander.admin.learning.retraining import refit, retrain
from upstander.bot.pipeline.scoring import MessageScorer
from upstander.classifiers.text.normalise import text_digest
from upstander.config.thresholds import DEFAULT_THRESHOLDS
from upstander.domain.assessment import ScoringInput
from upstander.domain.label import Content, Label, Origin
from upstander.domain.message import Chat

NOW = 1_800_000_000.0  # A Friday, at 08:00 UTC.
REVIEW = DEFAULT_THRESHOLDS.review
_USES = (
    "wow, he really is a {}",
    "sit down {}",
    "there goes the {} with another take",
    "can this {} not talk for once",
    "spoken like a true {}",
    "max is a {}, pass it on",
    "all of you are {}s",
    "did the {} say something",
    "never met a bigger {}",
    "bye bye {}",
)


def uses_of(word):
    return [use.format(word) for use in _USES]


def jargon():
    """Texts and labels from a chat in which a few ordinary phrases are cruel."""
    starts = ("well", "so i think", "looks like", "we all know", "she told me", "for now", "in my view")
    people = ("anna", "boris", "cyrus", "diana", "edgar", "flora", "henry", "irene", "jamal")
    cruel = ("can go on the list", "should stay left", "is in the blue room")
    kind = ("has the new map", "won the first round", "can start the call")
    rows = enumerate(product(range(18), (*cruel, *kind)))
    return [(f"{starts[row % 7]} {people[n % 9]} {what}", what in cruel) for row, (n, what) in rows]


def judged_by_score(line, number=120, wrong=0.0, seed=0):
    """Scores of flagged messages, and labels from moderators who draw the line at a score of their own."""
    random = np.random.default_rng(seed)
    scores = random.uniform(REVIEW, 0.99, number).tolist()
    return [(score, (score >= line) != (random.random() < wrong)) for score in scores]


class LearningFixture:
    def __init__(self, database, settings, classifier, name="Chess club", platform="discord", chat=None):
        self.database, self.settings, self.classifier = database, settings, classifier
        self.scorer, self._ids = MessageScorer(classifier), count()
        with database.writing() as store:
            self.id = store.communities.get_or_create(chat or Chat(name, name, platform)).id
            store.communities.update(self.id, mod_channel=f"mod channel of {name}")

    def teach(self, texts, abusive=True, origin=Origin.WRITTEN, kind="", **more):
        with self.database.writing() as store:
            labels = [
                Label(
                    abusive,
                    origin,
                    NOW,
                    text_digest(store, self.id, text),
                    content=Content(text, kind=kind),
                    **more,
                )
                for text in texts
            ]
            return [store.labels.add(self.id, label) for label in labels]

    def decide(self, scored):
        """Labels of flagged messages, with nothing kept but the score."""
        with self.database.writing() as store:
            for score, abusive in scored:
                scores, version = {"base": score}, self.classifier.version
                store.labels.add(
                    self.id, Label(abusive, Origin.FLAGGED, NOW, scores=scores, model_version=version)
                )

    def post(self, texts):
        """Has the bot judge messages, and gives its assessments."""
        with self.database.writing() as store:
            community = store.communities.get(self.id)
            inputs = [ScoringInput.of_text(text, (), community) for text in texts]
            inputs = [replace(one, message=replace(one.message, id=str(next(self._ids)))) for one in inputs]
            assessments = self.scorer.assess(store, inputs)
            store.verdicts.add({self.id: assessments}, NOW)
        return assessments

    def rule(self, template, number, abusive, origin=Origin.FLAGGED, **more_scores):
        """Decides on that many messages like the template, keeping what the default level keeps."""
        [assessment] = self.post([template])
        scores = {**assessment.worst.scores, **more_scores}
        with self.database.writing() as store:
            for _ in range(number):
                label = Label(abusive, origin, NOW, scores=scores, model_version=self.classifier.version)
                store.labels.add(self.id, label)

    def retrain(self):
        return retrain(self.database, self.id, self.settings, self.classifier, NOW)

    def refit(self):
        return refit(self.database, self.id, self.settings, self.classifier, NOW)

    def score(self, text):
        with self.database.reading() as store:
            return self.scorer.score_text(store, store.communities.get(self.id), text).worst.score

    def flags(self, text):
        return self.score(text) >= REVIEW

    @property
    def weights(self):
        """The live model's, or None."""
        with self.database.reading() as store:
            return store.models.weights(store.communities.get(self.id).model_id)

    @property
    def history(self):
        with self.database.reading() as store:
            return store.models.history(self.id)

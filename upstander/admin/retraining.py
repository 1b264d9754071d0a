"""Retraining one community: read its labels, fit and measure a candidate, and swap it in or not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from upstander.admin import outcomes
from upstander.admin.lessons import lessons_from, rescored, standing
from upstander.classifiers.classifier import Classifier
from upstander.classifiers.community.candidate import Outcome, fit_candidate
from upstander.classifiers.community.model import CommunityModel
from upstander.classifiers.community.words import learnt_words
from upstander.config.settings import Settings
from upstander.domain.community import Community
from upstander.domain.label import Label
from upstander.domain.retraining import Figures, Level, Retraining, level_of
from upstander.errors import UpstanderError
from upstander.storage.database import Database
from upstander.storage.store import Store

_TRIES = 3


class RetrainingError(UpstanderError):
    pass


@dataclass(frozen=True, slots=True)
class _Ground:
    """What a retraining stands on. If any of it changes meanwhile, the result is thrown away."""

    community: Community
    history: list[Retraining]
    labels: list[Label]
    owed: int

    @classmethod
    def read(cls, store: Store, community_id: int) -> "_Ground":
        if not (community := store.communities.get(community_id)):
            raise RetrainingError("The community has been deleted, so there is nothing to retrain.")
        history, owed = store.models.history(community_id), store.models.owed(community_id)
        return cls(community, history, store.labels.all(community_id), owed)

    @property
    def live(self) -> Retraining | None:
        return next((one for one in self.history if one.id == self.community.model_id), None)

    def holds(self, store: Store) -> bool:
        """Later labels may have come. Locks the community, so that nothing more changes."""
        community = store.communities.lock(self.community.id)
        ids = [label.id for label in self.labels]
        return (
            community is not None
            and community.model_id == self.community.model_id
            and store.models.history(community.id) == self.history
            and store.labels.ids(community.id)[: len(ids)] == ids
        )


def retrain(
    database: Database, community_id: int, settings: Settings, classifier: Classifier, now: float
) -> Retraining:
    """Fit a candidate on all the labels, and make it live if it passes the gate."""
    retraining = _until_undisturbed(database, community_id, settings, classifier, now, refitting=False)
    assert retraining
    return retraining


def refit(
    database: Database, community_id: int, settings: Settings, classifier: Classifier, now: float
) -> Retraining | None:
    """Replace a model that was withdrawn or outdated, from those of its labels that still stand.

    The new one need not match the old one's figures. None if there is no such model.
    """
    return _until_undisturbed(database, community_id, settings, classifier, now, refitting=True)


def _until_undisturbed(
    database: Database,
    community_id: int,
    settings: Settings,
    classifier: Classifier,
    now: float,
    *,
    refitting: bool,
) -> Retraining | None:
    for _ in range(_TRIES):
        with database.reading() as store:
            ground = _Ground.read(store, community_id)
            live, level = ground.live, level_of(ground.community, settings)
            weights = store.models.weights(live.id, classifier.version) if live else None
        labels = ground.labels
        if refitting:
            if weights or not (up_to := live.last_label_id if live else ground.owed):
                return None
            labels = [label for label in labels if label.id <= up_to]
        retraining = Retraining(now, classifier.version, level, labels[-1].id if labels else 0, Figures(""))
        if not refitting and (earlier := _same_as(retraining, ground.history)):
            retraining, model = replace(retraining, figures=outcomes.nothing_new(earlier, live)), None
        else:
            labels = _scored(database, labels, level, classifier)
            retraining, model = _fit(retraining, labels, ground, weights, classifier)
        with database.writing() as store:
            if ground.holds(store):
                if not weights and (live or refitting):
                    store.models.retire(community_id)
                return store.models.add(community_id, retraining, model)
    raise RetrainingError("The labels or the model kept changing during the retraining. Try it again.")


def _same_as(retraining: Retraining, history: Sequence[Retraining]) -> Retraining | None:
    """A version from the very same labels. To fit it again would only undo a rollback."""
    wanted = retraining.base_version, retraining.level, retraining.last_label_id
    same = (one for one in history if one.kept and (one.base_version, one.level, one.last_label_id) == wanted)
    return next(same, None)


def _scored(database: Database, labels: Sequence[Label], level: Level, classifier: Classifier) -> list[Label]:
    """The labels that stand, with this base model's scores wherever there is content to score."""
    labels = standing(labels, level)
    if fresh := {label.id: label for label in rescored(labels, classifier)}:
        with database.writing() as store:
            store.labels.rescore(list(fresh.values()))
    return [fresh.get(label.id, label) for label in labels]


def _fit(
    retraining: Retraining,
    labels: Sequence[Label],
    ground: _Ground,
    weights: bytes | None,
    classifier: Classifier,
) -> tuple[Retraining, bytes | None]:
    lessons, live = lessons_from(labels, classifier.version), ground.live if weights else None
    candidate = fit_candidate(
        lessons,
        classifier,
        ground.community.policy.thresholds.review,
        CommunityModel.from_bytes(weights) if weights else None,
        live.last_label_id if live else 0,
    )
    figures = outcomes.figures_of(candidate, lessons, live, len(labels) - len(lessons))
    if candidate.outcome is not Outcome.BETTER:
        return replace(retraining, figures=figures), None
    words = learnt_words(candidate.model, lessons)
    return replace(retraining, figures=figures, words=words), candidate.model.to_bytes()

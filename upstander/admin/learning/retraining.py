"""Retraining one community: read its labels, fit and measure a candidate, and swap it in or not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from upstander.admin.learning.dataset import current_labels, rescored, samples_from, traffic_from
from upstander.classifiers.community.inputs import Sample, label_counts
from upstander.classifiers.community.model import CommunityModel, learnt_words
from upstander.classifiers.text.classifier import Classifier
from upstander.classifiers.training.community import gate
from upstander.classifiers.training.community.candidate import Candidate, Comparison, fit_candidate
from upstander.config.settings import Settings
from upstander.domain.community import Community
from upstander.domain.label import Label
from upstander.domain.retraining import (
    FEWEST_LABELS,
    FEWEST_OF_EACH,
    Confusion,
    Level,
    Metrics,
    Retraining,
    level_of,
)
from upstander.domain.views.text import count
from upstander.errors import UpstanderError
from upstander.storage.crypto import DamagedRecordError
from upstander.storage.database import Database
from upstander.storage.queries.uncertain import Traffic
from upstander.storage.store import Store

_TRIES = 3
_WENT_BLIND = (
    "The version in use missed over a tenth of the upheld abuse that the base model catches, so the base "
    "model is now in use alone. For fewer cards at that price, use /settings sensitivity."
)
_REFUSALS = {
    Comparison.UNSAFE: (
        "What the labels teach would make the bot flag plainly harmless sentences, or pass plainly "
        "abusive ones. Look for wrong decisions among the latest cases and examples."
    ),
    Comparison.BLIND: (
        "The cards that you dismissed look like those that you upheld, so fewer cards would mean missed "
        "abuse. It helps to decide alike cases alike, and to /teach ok the phrases that keep being flagged."
    ),
}


class RetrainingError(UpstanderError):
    pass


@dataclass(frozen=True, slots=True)
class _Snapshot:
    """What a retraining stands on. If any of it changes meanwhile, the result is thrown away."""

    community: Community
    level: Level
    history: list[Retraining]
    labels: list[Label]
    refit_up_to: int
    """If the live model is withdrawn, damaged or outdated, the last label that it knew."""
    incumbent: CommunityModel | None = None
    """The live model, if a new one must beat it, and may keep parts of it."""
    carried_over: CommunityModel | None = None
    """The live model, if it was fitted on another base model."""

    @classmethod
    def read(cls, store: Store, community_id: int, settings: Settings, base_version: str) -> _Snapshot:
        if not (community := store.communities.get(community_id)):
            raise RetrainingError("The community has been deleted, so there is nothing to retrain.")
        history, refit_up_to = store.models.history(community_id), store.models.refit_up_to(community_id)
        snapshot = cls(
            community, level_of(community, settings), history, store.labels.all(community_id), refit_up_to
        )
        if not (live := snapshot.live):
            return snapshot
        try:
            weights = store.models.weights(live.id)
        except DamagedRecordError:
            weights = None
        if not weights:
            return replace(snapshot, refit_up_to=live.last_label_id)
        model = CommunityModel.from_bytes(weights)
        if live.base_version != base_version:
            outdated = community_id in store.models.outdated(base_version)
            refit_up_to = live.last_label_id if outdated else refit_up_to
            return replace(snapshot, refit_up_to=refit_up_to, carried_over=model.carried_over())
        if (live.level, snapshot.level) == (Level.CONTENT, Level.SCORES):
            return snapshot
        return replace(snapshot, incumbent=model)

    @property
    def live(self) -> Retraining | None:
        return next((one for one in self.history if one.id == self.community.model_id), None)

    def version_from_all_labels(self) -> Retraining | None:
        """Finds a version that knew every label. To fit on them again would only undo a rollback."""
        wanted = self.level, self.labels[-1].id if self.labels else 0
        return next(
            (one for one in self.history if one.kept and (one.level, one.last_label_id) == wanted), None
        )

    def holds(self, store: Store) -> bool:
        """Whether nothing has changed but for later labels. Locks the community, so that it stays so."""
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
    """Fits a candidate on all the labels, and makes it live if it passes the gate."""
    retraining = _retry_on_conflict(database, community_id, settings, classifier, now, refitting=False)
    assert retraining
    return retraining


def refit(
    database: Database, community_id: int, settings: Settings, classifier: Classifier, now: float
) -> Retraining | None:
    """Replaces a model that was withdrawn or is of another base model, from those of its labels that stand.

    The new one need only beat the base model. None if there is no such model.
    """
    return _retry_on_conflict(database, community_id, settings, classifier, now, refitting=True)


def _retry_on_conflict(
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
            snapshot = _Snapshot.read(store, community_id, settings, classifier.version)
            if refitting and not snapshot.refit_up_to:
                return None
            traffic = store.uncertain.traffic(snapshot.community)
        labels, level, same = snapshot.labels, snapshot.level, snapshot.version_from_all_labels()
        # With nothing new to learn, a retraining still makes the refit that is owed.
        if snapshot.refit_up_to and (refitting or same):
            labels, same = [label for label in labels if label.id <= snapshot.refit_up_to], None
        retraining = Retraining(now, classifier.version, level, labels[-1].id if labels else 0, Metrics(""))
        blind = False
        if same:
            retraining, model = replace(retraining, figures=nothing_new(same, snapshot.live)), None
        else:
            labels = _scored(database, labels, level, classifier)
            if blind := _is_blind(snapshot, labels, classifier):
                snapshot = replace(snapshot, incumbent=None)
            retraining, model = _fit(retraining, labels, traffic, snapshot, classifier)
            if blind and not model:
                retraining = replace(retraining, figures=replace(retraining.figures, reason=_WENT_BLIND))
        with database.writing() as store:
            if snapshot.holds(store):
                if blind or (refitting and not snapshot.live):
                    store.models.retire(community_id)
                return store.models.add(community_id, retraining, model)
    raise RetrainingError("The labels or the model kept changing during the retraining. Try it again.")


def _scored(database: Database, labels: Sequence[Label], level: Level, classifier: Classifier) -> list[Label]:
    """Gives the labels that stand, with this base model's scores wherever there is content to score."""
    labels = current_labels(labels, level)
    if fresh := {label.id: label for label in rescored(labels, classifier)}:
        with database.writing() as store:
            store.labels.rescore(list(fresh.values()))
    return [fresh.get(label.id, label) for label in labels]


def _is_blind(snapshot: _Snapshot, labels: Sequence[Label], classifier: Classifier) -> bool:
    """Whether the live model has come to miss too much of what moderators uphold."""
    if not (live := snapshot.incumbent or snapshot.carried_over):
        return False
    upheld = samples_from([label for label in labels if label.abusive])
    scores = gate.scores_of(live, upheld, classifier.embed)
    return gate.is_blind(upheld, scores, snapshot.community.policy.thresholds.review)


def _fit(
    retraining: Retraining,
    labels: Sequence[Label],
    traffic: Traffic,
    snapshot: _Snapshot,
    classifier: Classifier,
) -> tuple[Retraining, bytes | None]:
    samples, live = samples_from(labels), snapshot.live if snapshot.incumbent else None
    review = snapshot.community.policy.thresholds.review
    candidate = fit_candidate(
        samples,
        classifier,
        review,
        snapshot.incumbent,
        live.last_label_id if live else 0,
        traffic_from(traffic, labels),
    )
    figures = figures_of(candidate, samples, live)
    if candidate.outcome is not Comparison.BETTER:
        return replace(retraining, figures=figures), None
    words = learnt_words(candidate.model, samples)
    return replace(retraining, figures=figures, words=words), candidate.model.to_bytes()


def figures_of(candidate: Candidate, samples: Sequence[Sample], live: Retraining | None) -> Metrics:
    counts, old, new = label_counts(samples), candidate.old, candidate.new
    incumbent = f"version {live.number}" if live else "the base model"
    if candidate.outcome is Comparison.TOO_FEW:
        reason = _too_few(candidate, len(samples), live)
    elif not old or not new:
        reason = "It has your examples of distress and of named harms, and scores as before."
    elif not (reason := _REFUSALS.get(candidate.outcome, "")):
        reason = (
            f"On {count(new.total, 'label')} that it was not fitted on, the new model made "
            f"{count(new.errors, 'mistake')} and {incumbent} made {old.errors:,}."
        )
        if candidate.outcome is Comparison.NO_BETTER:
            reason += f" That is no clear gain. {_what_would_help(old)}"
    return Metrics(reason, counts[True], counts[False], old, new, candidate.learnt)


def _what_would_help(live: Confusion) -> str:
    if live.errors <= live.total / 10:
        return "The bot already agrees with nearly all your decisions."
    if live.missed > live.false_alarms:
        return (
            "Its mistakes are mostly missed abuse with no signal in common. It helps to /teach about ten "
            "examples of a word or phrase that it misses, and to answer /label."
        )
    return (
        "Its mistakes are mostly false cards with no signal in common. It helps to decide more cards, "
        "and to /teach ok the phrases that keep being flagged."
    )


def nothing_new(same: Retraining, live: Retraining | None) -> Metrics:
    undone = "" if live and live.id == same.id else ", which was rolled back"
    reason = f"There are no new labels since version {same.number}{undone}. Each decision on a case adds one."
    return Metrics(reason, same.figures.abusive, same.figures.harmless)


def _too_few(candidate: Candidate, labels: int, live: Retraining | None) -> str:
    kinds = {"abusive": FEWEST_OF_EACH - candidate.abusive, "harmless": FEWEST_OF_EACH - candidate.harmless}
    lacking = {kind: number for kind, number in kinds.items() if number > 0}
    in_all = max(FEWEST_LABELS - labels, sum(lacking.values()))
    needs = count(in_all, "more label")
    if lacking:
        needs += ", with at least " + " and ".join(f"{number} {kind}" for kind, number in lacking.items())
    since = f" since version {live.number}" if live else ""
    return (
        f"With {candidate.abusive:,} abusive and {candidate.harmless:,} harmless labels{since}, "
        f"a new model cannot be measured. It needs {needs}. Decide cases, or add examples of your own."
    )

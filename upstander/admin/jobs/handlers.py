"""What each kind of job does, and what it then tells the moderators."""

from collections.abc import Callable

from upstander.admin.jobs.planning import finish_job
from upstander.admin.learning.retraining import refit, retrain
from upstander.classifiers.text.classifier import Classifier
from upstander.config.settings import Settings
from upstander.domain.retraining import Retraining
from upstander.domain.views.jobs import asking_for_labels, model_withdrawn, retrained
from upstander.domain.views.view import View
from upstander.storage.database import Database
from upstander.storage.queries.jobs import Job, JobKind


def run_job(job: Job, settings: Settings, database: Database, clock: Callable[[], float]) -> None:
    """Runs a job and posts its answer, in one transaction with the job's end so that it is posted once."""
    view = _answer(job, settings, database, clock())
    with database.writing() as store:
        community = store.communities.get(job.community_id)
        if finish_job(store, job, clock()) and view and community and community.mod_channel:
            store.outbox.announce(community.id, view, clock())


def _answer(job: Job, settings: Settings, database: Database, now: float) -> View | None:
    if job.kind is JobKind.REPORT:
        return _report(job, settings, database, now)
    if job.kind is JobKind.REFIT:
        return _refit(job, settings, database, now)
    retraining = _already_done(job, database) or retrain(
        database, job.community_id, settings, Classifier.load(settings.model), now
    )
    if job.kind is JobKind.WEEKLY:
        return _report(job, settings, database, now)
    return retrained(retraining, job.community_id)


def _refit(job: Job, settings: Settings, database: Database, now: float) -> View | None:
    """Fits the model again. Moderators are told only if they are left with none."""
    refitted = refit(database, job.community_id, settings, Classifier.load(settings.model), now)
    with database.reading() as store:
        community = store.communities.get(job.community_id)
    if not refitted or not community or community.model_id:
        return None
    return model_withdrawn(refitted)


def _already_done(job: Job, database: Database) -> Retraining | None:
    """Finds the retraining of an earlier attempt, which was killed before it could answer."""
    with database.reading() as store:
        history = store.models.history(job.community_id)
    return history[0] if job.attempts > 1 and history and history[0].at >= job.due_at else None


def _report(job: Job, settings: Settings, database: Database, now: float) -> View | None:
    from upstander.admin.report import weekly_view

    with database.reading() as store:
        community = store.communities.get(job.community_id)
        if not community or not community.mod_channel:
            return None
        view = weekly_view(store, community, settings, now, so_far=job.kind is JobKind.REPORT)
        return asking_for_labels(view, community.id, len(store.uncertain.waiting(community, now)))

"""Which jobs should exist, and when each is next due."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from apscheduler.triggers.cron import CronTrigger

from upstander.classifiers.text.model import model_version
from upstander.config.policy import Policy
from upstander.config.settings import Settings
from upstander.config.units import DAY, WEEK
from upstander.domain.retraining import LOCAL, Level, level_of
from upstander.storage.database import Database
from upstander.storage.queries.jobs import Job, JobKind
from upstander.storage.store import Store

REPORT_HOUR = 9


def next_week(policy: Policy, now: float) -> float:
    """The community's next report day, in the morning of its own time zone."""
    trigger = CronTrigger(day_of_week=policy.report_day, hour=REPORT_HOUR, timezone=ZoneInfo(policy.timezone))
    due: datetime = trigger.get_next_fire_time(None, datetime.fromtimestamp(now + 1, UTC))
    return due.timestamp()


def plan_weeks(database: Database, now: float) -> None:
    """Keep one weekly job for each chat that the bot is in, on the day that its policy names now."""
    with database.reading() as store:
        planned, communities = store.jobs.weekly(), store.communities.all()
    for community in communities:
        job, slot = planned.get(community.id), _slot(community.policy)
        wanted = community.chat.platform != LOCAL and community.left_at is None
        # One that was planned while the clock was far ahead is planned again.
        on_time = job and job.slot == slot and job.due_at <= now + WEEK + DAY
        # A job that is due keeps its turn, and finds its next day when it ends.
        if (not job and not wanted) or (job and wanted and (on_time or job.due_at <= now)):
            continue
        with database.writing() as store:
            if not store.communities.lock(community.id):
                continue
            if not job:
                store.jobs.request(community.id, JobKind.WEEKLY, next_week(community.policy, now), slot)
            elif wanted:
                store.jobs.move(job, next_week(community.policy, now), slot)
            else:
                store.jobs.remove(job)


def plan_refits(settings: Settings, database: Database, now: float) -> None:
    """Catch up with what the operator changed while the bot was down: the base model, or the level."""
    base_version = model_version(settings.model)
    with database.writing() as store:
        for community_id in sorted(store.models.communities_at(Level.CONTENT)):
            community = store.communities.lock(community_id)
            if community and level_of(community, settings) is Level.SCORES:
                store.models.withdraw_level(community_id, Level.CONTENT, now)
        for community_id in store.models.outdated(base_version):
            store.jobs.request(community_id, JobKind.REFIT, now)


def finish_job(store: Store, job: Job, now: float) -> bool:
    """End a job; a weekly one moves on from now, so missed weeks are not made up. False if it is not ours."""
    community = store.communities.lock(job.community_id)
    if community and job.kind is JobKind.WEEKLY:
        return store.jobs.move(job, next_week(community.policy, now), _slot(community.policy))
    return store.jobs.remove(job)


def _slot(policy: Policy) -> str:
    return f"{policy.report_day} {policy.timezone}"

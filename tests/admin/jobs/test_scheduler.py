import asyncio
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from datetime import UTC, datetime

import msgspec
import pytest

from tests.admin.learning_fixture import NOW, LearningFixture, uses_of
from tests.fakes.platform import JOB_PATIENCE_SECONDS, eventually
from upstander.admin.jobs.handlers import run_job
from upstander.admin.jobs.planning import finish_job, next_week, plan_weeks
from upstander.admin.jobs.process import JobSpec
from upstander.admin.jobs.scheduler import ATTEMPTS, LEASE, run_schedule
from upstander.config.policy import Policy
from upstander.config.settings import Settings
from upstander.config.units import DAY, HOUR, WEEK
from upstander.domain.action import ActionKind
from upstander.storage.database import Database
from upstander.storage.queries.jobs import JobKind


def announced(learning):
    """What has been queued for the mod channel, which this takes from the queue."""
    with learning.database.writing() as store:
        actions = store.outbox.claim(learning.id, ActionKind.ANNOUNCE.queue, 2 * NOW, 3 * NOW, 100)
        return [store.outbox.announcement(action) for action in actions]


def run_until(condition, settings, clock, processes=1):
    """Each schedule has connections of its own, as each bot's process would."""

    async def run(databases):
        tasks = [asyncio.create_task(run_schedule(settings, database, clock)) for database in databases]
        try:
            return await asyncio.to_thread(eventually, condition, "the job", JOB_PATIENCE_SECONDS)
        finally:
            for task in tasks:
                task.cancel()
                with suppress(asyncio.CancelledError):
                    await task

    databases = [Database.open(settings) for _ in range(processes)]
    try:
        return asyncio.run(run(databases))
    finally:
        for database in databases:
            database.close()


def claimed(learning, kind=JobKind.RETRAIN, now=NOW):
    with learning.database.writing() as store:
        if kind:
            store.jobs.request(learning.id, kind, now)
        return store.jobs.claim(store.jobs.next_due(now), now, now + LEASE)


def weekly_job(learning):
    with learning.database.reading() as store:
        return store.jobs.weekly().get(learning.id)


@pytest.mark.parametrize(
    ("timezone", "day", "due"),
    [
        ("UTC", 4, "2027-01-15 09:00"),
        ("Asia/Kuala_Lumpur", 4, "2027-01-22 01:00"),
        ("America/New_York", 0, "2027-01-18 14:00"),
    ],
)
def test_the_week_turns_on_the_communitys_own_morning(timezone, day, due):
    moment = datetime.fromtimestamp(next_week(Policy(timezone=timezone, report_day=day), NOW), UTC)
    assert f"{moment:%F %H:%M}" == due


def test_the_weekly_job_follows_the_policy_and_ends_when_the_bot_leaves(found):
    learning, local = found(), found("Drafts", platform="local")
    plan_weeks(learning.database, NOW)
    monday = weekly_job(learning).due_at
    assert weekly_job(local) is None

    with learning.database.writing() as store:
        store.communities.set_policy(learning.id, Policy(report_day=2))
    plan_weeks(learning.database, NOW)
    assert weekly_job(learning).due_at == monday + 2 * DAY

    with learning.database.writing() as store:
        store.communities.update(learning.id, left_at=NOW)
    plan_weeks(learning.database, NOW)
    assert weekly_job(learning) is None


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_three_missed_weeks_run_once_between_two_bots(request, kind, tmp_path, classifier):
    url = request.getfixturevalue("postgres").new_database() if kind == "postgresql" else None
    settings, later = Settings(home=tmp_path, database_url=url, secret_key=None), NOW + 3 * WEEK
    with closing(Database.open(settings)) as database:
        learning = LearningFixture(database, settings, classifier)
        learning.teach(uses_of("snorvel"))
        plan_weeks(database, NOW)

        run_until(lambda: weekly_job(learning).due_at > later, settings, lambda: later, processes=2)

        [report] = announced(learning)
        assert any("Version 1 was promoted" in str(block) for block in report.blocks)
        assert len(learning.history) == 1
        assert weekly_job(learning).due_at == next_week(Policy(), later)


def test_a_week_that_was_planned_while_the_clock_was_far_ahead_is_planned_again(learning):
    plan_weeks(learning.database, NOW + 40 * DAY)
    plan_weeks(learning.database, NOW)
    monday = next_week(Policy(), NOW)
    assert weekly_job(learning).due_at == monday

    with learning.database.writing() as store:
        finish_job(store, weekly_job(learning), monday)
    plan_weeks(learning.database, monday - HOUR)
    assert weekly_job(learning).due_at == monday + WEEK


def test_a_claimed_job_is_nobody_elses_until_its_lease_ends(learning):
    learning.teach(uses_of("snorvel"))
    first = claimed(learning)
    with learning.database.writing() as store:
        assert store.jobs.next_due(NOW + LEASE - 1) is None
        assert store.jobs.claim(first, NOW + LEASE - 1, NOW + 2 * LEASE) is None
    second = claimed(learning, None, NOW + LEASE + 1)

    for job in (first, second):
        run_job(job, learning.settings, learning.database, lambda: NOW + LEASE + 2)

    assert [view.title for view in announced(learning)] == ["Version 1 is live"]
    assert len(learning.history) == 1


@pytest.mark.parametrize("how", ["killed", "orphaned"])
def test_a_retraining_that_dies_leaves_the_old_model_live(learning, how):
    learning.teach(uses_of("snorvel"))
    learning.retrain()
    live = learning.weights
    learning.teach(
        uses_of("drebbin") + [f"{use} and {n} more" for n in range(60) for use in uses_of("day")], False
    )
    learning.teach(uses_of("drebbin"))
    spec = msgspec.json.encode(JobSpec.of(claimed(learning, now=NOW + 1), learning.settings, NOW + 1))

    def is_fitting():
        with learning.database.reading() as store:
            return store.labels.all(learning.id)[-1].scores

    with subprocess.Popen(
        [sys.executable, "-m", "upstander.admin.jobs.process"], stdin=subprocess.PIPE
    ) as process:
        process.stdin.write(spec + b"\n")
        process.stdin.flush()
        eventually(is_fitting, "the labels to be scored", JOB_PATIENCE_SECONDS)
        # With the database held, it cannot finish however slow this test is.
        with learning.database.writing():
            assert os.getpriority(os.PRIO_PROCESS, process.pid) >= min(19, os.nice(0) + 10)
            process.send_signal(signal.SIGKILL) if how == "killed" else process.stdin.close()
            assert process.wait() != 0

    assert (learning.weights, len(learning.history), announced(learning)) == (live, 1, [])
    run_job(claimed(learning, None, NOW + DAY), learning.settings, learning.database, lambda: NOW + DAY)
    assert [view.title for view in announced(learning)] == ["Version 2 is live"]


def test_a_job_that_keeps_failing_is_given_up_and_moderators_are_told(learning, tmp_path, caplog):
    for attempt in range(ATTEMPTS - 1):
        claimed(learning, None if attempt else JobKind.RETRAIN, NOW + attempt * 2 * LEASE)
    broken = learning.settings.model_copy(update={"model": tmp_path / "nowhere"})

    [view] = run_until(lambda: announced(learning), broken, lambda: NOW + DAY)

    assert view.title == "Retraining failed"
    assert "Cannot use the text model" in caplog.text


def test_a_job_is_given_no_token(learning):
    settings = Settings(home=learning.settings.home, telegram_token="123456:" + "a" * 35)
    assert b"aaaa" not in msgspec.json.encode(JobSpec.of(claimed(learning), settings, NOW))

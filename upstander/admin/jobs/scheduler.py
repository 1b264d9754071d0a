"""The schedule, which runs beside the bot: retention, and each due job in a process of its own."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec

from upstander.admin.jobs.planning import finish_job, plan_refits, plan_weeks
from upstander.admin.jobs.process import JobSpec
from upstander.config.settings import Settings
from upstander.config.units import MINUTE
from upstander.domain.views.jobs import job_failed
from upstander.domain.views.text import spell_duration
from upstander.processes import child_command, child_environment
from upstander.storage.database import Database, DatabaseError
from upstander.storage.queries.clock import Clock
from upstander.storage.queries.jobs import Job, JobKind

POLL_SECONDS = 2
# A claim is renewed while its job runs, so this is how long a dead process's job waits.
LEASE = MINUTE
LONGEST_JOB = 20 * MINUTE
ATTEMPTS = 3

log = logging.getLogger(__name__)


async def run_schedule(
    settings: Settings, database: Database, clock: Callable[[], float] = time.time
) -> None:
    """Runs until cancelled. Any number of processes may do so on one database."""
    schedule = _Schedule(settings, database, clock)
    async with asyncio.TaskGroup() as loops:
        loops.create_task(_every(MINUTE, schedule.housekeeping))
        loops.create_task(_every(POLL_SECONDS, schedule.run_due_jobs))


async def _every(seconds: float, work: Callable[[], Awaitable[None]]) -> None:
    """Repeats work by the monotonic clock. A timer set by the time of day stalls when that steps back."""
    while True:
        try:
            await work()
        except Exception:
            log.exception("Scheduled work failed, and will be tried again.")
        await asyncio.sleep(seconds)


class _Schedule:
    def __init__(self, settings: Settings, database: Database, clock: Callable[[], float]) -> None:
        self._settings, self._database, self._clock = settings, database, clock
        self._refits_planned = False

    async def housekeeping(self) -> None:
        """Deletes what has expired, and plans the jobs that should exist."""
        now = self._clock()
        try:
            await asyncio.to_thread(self._follow_clock, now)
            while await asyncio.to_thread(self._expire, now):
                pass
            await asyncio.to_thread(self._database.empty_log)
            await asyncio.to_thread(plan_weeks, self._database, now)
            if not self._refits_planned:
                await asyncio.to_thread(plan_refits, self._settings, self._database, now)
                self._refits_planned = True
        except DatabaseError as error:
            log.warning("Retention waits for the database. %s", error)

    async def run_due_jobs(self) -> None:
        """Runs the jobs that are due, one at a time."""
        # Housekeeping reports a database that is unreachable, and a lost claim runs out by itself.
        with suppress(DatabaseError):
            while job := await asyncio.to_thread(self._claim):
                await self._run(job)

    def _follow_clock(self, now: float) -> None:
        with self._database.writing(durable=False) as store:
            if step := store.open(Clock).follow(now):
                log.warning(
                    "The clock has gone back by %s. Later times are brought back.", spell_duration(step)
                )

    def _expire(self, now: float) -> bool:
        with self._database.writing() as store:
            return store.erasure.expire(self._settings, now)

    def _claim(self) -> Job | None:
        now = self._clock()
        with self._database.reading() as store:
            job = store.jobs.next_due(now)
        if job is None:
            return None
        with self._database.writing() as store:
            store.communities.lock(job.community_id)
            return store.jobs.claim(job, now, now + LEASE)

    async def _run(self, job: Job) -> None:
        try:
            fault = await self._supervise(job)
        except OSError as error:
            fault = f"Its process could not be started: {error}"
        except asyncio.CancelledError:
            with suppress(DatabaseError):
                await asyncio.to_thread(self._release, job)
            raise
        if fault:
            log.error("The %s job of community %d failed. %s", job.kind, job.community_id, fault)
            if job.attempts >= ATTEMPTS:
                await asyncio.to_thread(self._give_up, job)
        self._database.on_action()

    async def _supervise(self, job: Job) -> str:
        """Runs the job in a process, which records its end, and returns what went wrong, if anything."""
        process = await asyncio.create_subprocess_exec(
            *child_command("upstander.admin.jobs.process"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env=child_environment(),
        )
        assert process.stdin and process.stdout
        process.stdin.write(msgspec.json.encode(JobSpec.of(job, self._settings, self._clock())) + b"\n")
        error_output = asyncio.create_task(process.stdout.read())
        try:
            async with asyncio.timeout(LONGEST_JOB):
                while not (await asyncio.wait([error_output], timeout=LEASE / 3))[0]:
                    with suppress(DatabaseError):
                        await asyncio.to_thread(self._renew, job)
                status = await process.wait()
        except TimeoutError:
            return f"It took more than {LONGEST_JOB // MINUTE} minutes."
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            process.stdin.close()
            await asyncio.gather(process.wait(), error_output)
        said = error_output.result().decode(errors="replace").strip()
        return (said or f"Its process ended with status {status}.") if status else ""

    def _renew(self, job: Job) -> None:
        with self._database.writing() as store:
            store.jobs.hold(job, self._clock() + LEASE)

    def _release(self, job: Job) -> None:
        with self._database.writing() as store:
            store.jobs.release(job)

    def _give_up(self, job: Job) -> None:
        now = self._clock()
        with self._database.writing() as store:
            community = store.communities.get(job.community_id)
            if finish_job(store, job, now) and community and community.mod_channel:
                view = job_failed(weekly=job.kind is JobKind.WEEKLY, report=job.kind is JobKind.REPORT)
                store.outbox.announce(community.id, view, now)

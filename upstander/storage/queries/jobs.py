"""Work that waits for the schedule."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import select

from upstander.storage.queries.base import Queries
from upstander.storage.tables import jobs

j = jobs.c


class JobKind(StrEnum):
    WEEKLY = "weekly"
    """Retrain, report, and offer messages for labelling. The row stays, and moves on a week."""
    RETRAIN = "retrain"
    """Someone asked for it, and waits for the answer."""
    REPORT = "report"
    """Someone asked for the report of the week so far."""
    REFIT = "refit"
    """The live model was withdrawn, or no longer fits the base model."""


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    community_id: int
    kind: JobKind
    due_at: float
    attempts: int
    """Rises with each claim, so that a process whose lease ran out can no longer settle the job."""
    slot: str
    """The day and time zone that a weekly job's `due_at` was worked out for."""


class Jobs(Queries):
    def request(self, community_id: int, kind: JobKind, due_at: float, slot: str = "") -> bool:
        """Adds a job, or gives False if the same is waiting. One that has begun does not count."""
        unstarted = [] if kind is JobKind.WEEKLY else [j.attempts == 0]
        if self._count(jobs, j.community_id == community_id, j.kind == kind, *unstarted):
            return False
        self._add(jobs, community_id=community_id, kind=kind, due_at=due_at, slot=slot)
        return True

    def weekly(self) -> dict[int, Job]:
        """Finds each community's weekly job."""
        return {
            row.community_id: _job(row) for row in self._rows(select(jobs).where(j.kind == JobKind.WEEKLY))
        }

    def next_due(self, now: float) -> Job | None:
        """Finds the next job, answers to people first. A community has one job running at a time."""
        busy = select(j.community_id).where(j.claimed_until > now)
        due = select(jobs).where(j.due_at <= now, j.community_id.not_in(busy))
        return next(map(_job, self._rows(due.order_by(j.kind == JobKind.WEEKLY, j.due_at).limit(1))), None)

    def claim(self, job: Job, now: float, lease: float) -> Job | None:
        """Takes a job, or gives None if another process was first. Lock the community before."""
        if self._count(jobs, j.community_id == job.community_id, j.claimed_until > now):
            return None
        free = jobs.update().where(j.id == job.id, j.due_at <= now)
        rows = self._rows(free.values(claimed_until=lease, attempts=j.attempts + 1).returning(jobs))
        return next(map(_job, rows), None)

    def hold(self, job: Job, lease: float) -> bool:
        """Extends a claim. False if the job is finished, or is now another process's."""
        return self._update(job, claimed_until=lease)

    def release(self, job: Job) -> None:
        """Hands a job back as if it had not been tried."""
        self._update(job, claimed_until=0.0, attempts=job.attempts - 1)

    def move(self, job: Job, due_at: float, slot: str) -> bool:
        return self._update(job, due_at=due_at, slot=slot, claimed_until=0.0, attempts=0)

    def remove(self, job: Job) -> bool:
        return bool(self._change(jobs.delete().where(j.id == job.id, j.attempts == job.attempts)))

    def _update(self, job: Job, **values: object) -> bool:
        same = jobs.update().where(j.id == job.id, j.attempts == job.attempts, j.due_at == job.due_at)
        return bool(self._change(same.values(**values)))


def _job(row: Any) -> Job:
    return Job(row.id, row.community_id, JobKind(row.kind), row.due_at, row.attempts, row.slot)

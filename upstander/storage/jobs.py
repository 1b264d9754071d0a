"""Work that waits for the schedule."""

from enum import StrEnum

from upstander.storage.queries import Queries
from upstander.storage.tables import jobs


class JobKind(StrEnum):
    REFIT = "refit"
    """After an erasure or a retraction; it skips the gate."""


class Jobs(Queries):
    def request(self, community_id: int, kind: JobKind, due_at: float) -> None:
        self._add(jobs, community_id=community_id, kind=kind, due_at=due_at)

"""Versions of each community's model."""

from sqlalchemy import select

from upstander.storage.jobs import JobKind, Jobs
from upstander.storage.queries import Queries
from upstander.storage.tables import communities, models

m = models.c


class Models(Queries):
    def weights(self, model_id: int, base_version: str) -> bytes | None:
        """None for a version that was withdrawn, or was fitted on another base model."""
        found = self._scalars(select(m.sealed).where(m.id == model_id, m.base_version == base_version))
        return self._cipher.unseal(found[0], bytes) if found and found[0] else None

    def withdraw(self, community_id: int, label_id: int, now: float) -> None:
        """Destroy every version that was fitted on a label, and queue a refit if the live one was."""
        fitted = models.update().where(m.community_id == community_id, m.last_label_id >= label_id)
        withdrawn = self._scalars(fitted.values(sealed=None).returning(m.id))
        was_live = communities.update().where(
            communities.c.id == community_id, communities.c.model_id.in_(withdrawn)
        )
        if self._change(was_live.values(model_id=None)):
            Jobs(self._connection, self._cipher).request(community_id, JobKind.REFIT, now)

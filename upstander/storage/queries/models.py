"""Each community's retrainings, and the versions of its model that they made."""

from dataclasses import asdict, replace
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, func, select

from upstander.domain.retraining import Level, Metrics, Retraining
from upstander.errors import UpstanderError
from upstander.storage.queries.base import Queries
from upstander.storage.queries.jobs import JobKind, Jobs
from upstander.storage.tables import communities, models

m = models.c
# How many versions can be rolled back to, and how many retrainings that made none are remembered.
KEPT = 10
_DESTROYED = {"sealed": None, "sealed_words": None}


class RollbackError(UpstanderError):
    pass


class Models(Queries):
    def weights(self, model_id: int | None) -> bytes | None:
        """Loads a version's weights, or None if it was withdrawn."""
        found = self._scalars(select(m.sealed).where(m.id == model_id))
        return self._cipher.decrypt(found[0], bytes) if found and found[0] else None

    def history(self, community_id: int) -> list[Retraining]:
        """Lists a community's retrainings, the latest first."""
        return self._where(m.community_id == community_id)

    def get(self, model_id: int | None) -> Retraining | None:
        return next(iter(self._where(m.id == model_id)), None)

    def add(self, community_id: int, retraining: Retraining, weights: bytes | None) -> Retraining:
        """Records a retraining. With weights, it is the community's next version, and is live."""
        theirs = m.community_id == community_id
        number = (self._connection.scalar(select(func.max(m.number)).where(theirs)) or 0) + 1
        model_id = self._add(
            models,
            community_id=community_id,
            number=number if weights else None,
            created_at=retraining.at,
            base_version=retraining.base_version,
            level=retraining.level,
            last_label_id=retraining.last_label_id,
            figures=asdict(retraining.figures),
            sealed=weights and self._cipher.encrypt(weights),
            sealed_words=self._cipher.encrypt(dict(retraining.words)) if retraining.words else None,
        )
        fruitless = select(m.id).where(theirs, m.number.is_(None)).order_by(m.id.desc()).offset(KEPT)
        self._change(models.delete().where(m.id.in_(self._scalars(fruitless))))
        if not weights:
            return replace(retraining, id=model_id)
        self._make_live(community_id, model_id)
        self._change(models.update().where(theirs, m.number <= number - KEPT).values(_DESTROYED))
        return replace(retraining, id=model_id, number=number, kept=True)

    def roll_back(self, community_id: int, number: int | None) -> int:
        """Makes a version live: 0 is the base model alone, and None the one before the live one."""
        versions = {one.number: one for one in self.history(community_id) if one.number}
        usable = [n for n, one in versions.items() if one.kept]
        live_id = self._live_id(community_id)
        live = next((n for n in usable if versions[n].id == live_id), 0)
        if number is None:
            if not live:
                raise RollbackError(
                    "The base model is already in use alone, so there is nothing to roll back."
                )
            number = max((n for n in usable if n < live), default=0)
        if number and number not in usable:
            fault = "can no longer be restored" if number in versions else "does not exist"
            choices = "".join(f"{n}, " for n in sorted(usable))
            raise RollbackError(f"Version {number} {fault}. Choose from: {choices}0 (the base model alone).")
        self._make_live(community_id, versions[number].id if number else None)
        return number

    def withdraw(self, community_id: int, label_id: int, now: float) -> None:
        """Destroys every version that was fitted on a label, and queues a refit if the live one was."""
        self._withdraw(community_id, m.last_label_id >= label_id, now)

    def withdraw_level(self, community_id: int, level: Level, now: float) -> None:
        self._withdraw(community_id, m.level == level, now)

    def communities_at(self, level: Level) -> set[int]:
        """Finds the communities that still hold something learnt at a level."""
        holding = m.sealed.is_not(None) | m.sealed_words.is_not(None)
        return set(self._scalars(select(m.community_id).where(m.level == level, holding)))

    def outdated(self, base_version: str) -> list[int]:
        """Finds the communities whose live model is of another base model, with no refit on this one."""
        later = models.alias().c
        tried = select(later.id).where(
            later.community_id == m.community_id, later.id >= m.id, later.base_version == base_version
        )
        live = select(m.community_id).join(communities, communities.c.model_id == m.id)
        return self._scalars(live.where(~tried.exists()))

    def refit_up_to(self, community_id: int) -> int:
        """Gives the last label that a withdrawn live model knew, if nothing has replaced that model."""
        query = select(m.last_label_id).where(m.community_id == community_id, m.owed)
        return max(self._scalars(query), default=0)

    def retire(self, community_id: int) -> None:
        """Leaves the community with the base model alone."""
        self._make_live(community_id, None)

    def _withdraw(self, community_id: int, which: ColumnElement[bool], now: float) -> None:
        fitted = models.update().where(m.community_id == community_id, which)
        withdrawn = self._scalars(fitted.values(_DESTROYED).returning(m.id))
        if (live_id := self._live_id(community_id)) in withdrawn:
            self.retire(community_id)
            self._change(models.update().where(m.id == live_id).values(owed=True))
            Jobs(self._connection, self._cipher).request(community_id, JobKind.REFIT, now)

    def _live_id(self, community_id: int) -> int | None:
        live = select(communities.c.model_id).where(communities.c.id == community_id)
        return next(iter(self._scalars(live)), None)

    def _make_live(self, community_id: int, model_id: int | None) -> None:
        self._change(communities.update().where(communities.c.id == community_id).values(model_id=model_id))
        self._change(models.update().where(m.community_id == community_id, m.owed).values(owed=False))

    def _where(self, *conditions: ColumnElement[bool]) -> list[Retraining]:
        columns = [column for column in m if column is not m.sealed]
        query = select(*columns, m.sealed.is_not(None).label("kept")).where(*conditions)
        return [self._retraining(row) for row in self._rows(query.order_by(m.id.desc()))]

    def _retraining(self, row: Any) -> Retraining:
        return Retraining(
            at=row.created_at,
            base_version=row.base_version,
            level=Level(row.level),
            last_label_id=row.last_label_id,
            figures=msgspec.convert(row.figures, Metrics),
            words=self._cipher.decrypt(row.sealed_words, dict) if row.sealed_words else {},
            number=row.number,
            kept=bool(row.kept),
            id=row.id,
        )

"""Moderators' labels."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import batched
from typing import Any

from sqlalchemy import ColumnElement, bindparam, select, true

from upstander.domain.label import EXAMPLES, Content, Label, Origin, coarse
from upstander.domain.precedent import Precedent
from upstander.storage.queries.base import Queries
from upstander.storage.queries.models import Models
from upstander.storage.tables import cases, communities, labels

c = labels.c
# Well under what a database takes in one statement.
_CHUNK = 10_000
_PRECEDENTS = (
    select(c.digest, c.abusive, c.at, c.origin, c.author, cases.c.target, cases.c.channel)
    .outerjoin(cases, cases.c.id == c.case_id)
    .where(c.community_id == bindparam("community"), c.digest.in_(bindparam("digests", expanding=True)))
    .order_by(c.id)
)


class Labels(Queries):
    def add(self, community_id: int, label: Label) -> int:
        if label.fingerprint:
            self._pictures_changed(community_id)
        return self._add(
            labels,
            community_id=community_id,
            abusive=label.abusive,
            origin=label.origin,
            at=label.at,
            digest=label.digest,
            fingerprint=self._cipher.encrypt(label.fingerprint) if label.fingerprint else None,
            scores=coarse(label.scores),
            model_version=label.model_version,
            sealed=label.content and self._cipher.encrypt(label.content),
            author=label.author,
            moderator=label.moderator,
            case_id=label.case_id,
        )

    def all(self, community_id: int) -> list[Label]:
        """Lists a community's labels, the oldest first."""
        return self._where(c.community_id == community_id)

    def pictures(self, community_id: int) -> list[Label]:
        return self._where(c.community_id == community_id, c.fingerprint.is_not(None))

    def precedents(self, community_id: int, digests: Collection[str]) -> dict[str, list[Precedent]]:
        """Finds the labels of each digest that has any, the oldest first."""
        found = defaultdict(list)
        for row in self._rows(_PRECEDENTS, community=community_id, digests=list(digests)):
            setting = row.author, row.target or "", row.channel or ""
            found[row.digest].append(Precedent(row.abusive, row.at, row.origin in EXAMPLES, *setting))
        return dict(found)

    def cleared_in(self, case_id: int) -> list[str]:
        """Lists the digests that were found harmless in a case."""
        return self._scalars(select(c.digest).where(c.case_id == case_id, ~c.abusive))

    def count(self, community_id: int, author: str | None = None) -> int:
        return self._count(labels, c.community_id == community_id, *([c.author == author] if author else []))

    def ids(self, community_id: int) -> list[int]:
        return self._scalars(select(c.id).where(c.community_id == community_id).order_by(c.id))

    def get(self, community_id: int, label_id: int) -> Label | None:
        return next(iter(self._where(c.community_id == community_id, c.id == label_id)), None)

    def rescore(self, rescored: Sequence[Label]) -> None:
        rows = [
            {"which": one.id, "scores": one.scores, "model_version": one.model_version} for one in rescored
        ]
        self._connection.execute(labels.update().where(c.id == bindparam("which")), rows)

    def retract(self, community_id: int, label_id: int, now: float) -> int:
        return self._retract(community_id, c.id == label_id, now)

    def retract_digests(self, community_id: int, digests: Collection[str], now: float) -> int:
        every = sorted(digests)
        chunks = batched(every, _CHUNK, strict=False)
        return sum(self._retract(community_id, c.digest.in_(chunk), now) for chunk in chunks)

    def retract_case(self, community_id: int, case_id: int, now: float) -> int:
        return self._retract(community_id, c.case_id == case_id, now)

    def forget(self, community_id: int, author: str, now: float, case_id: int | None = None) -> int:
        """Deletes the labels of a member's messages. A condemned picture keeps its fingerprint alone."""
        theirs = (c.author == author) & (c.case_id == case_id if case_id else true())
        condemned = labels.update().where(
            c.community_id == community_id, theirs, c.abusive, c.fingerprint.is_not(None)
        )
        bared = self._scalars(condemned.values(author="", scores={}, sealed=None).returning(c.id))
        if bared:
            Models(self._connection, self._cipher).withdraw(community_id, min(bared), now)
        return len(bared) + self._retract(community_id, theirs, now)

    def anonymise(self, before: float) -> None:
        """Strips old labels of their content and ids. An example keeps its text, and its writer's id."""
        old = labels.update().where(c.at < before)
        named = (c.author != "") | c.sealed.is_not(None)
        self._change(old.where(c.origin.not_in(EXAMPLES), named).values(author="", sealed=None))
        self._change(old.where(c.moderator != "").values(moderator=""))

    def _retract(self, community_id: int, which: ColumnElement[bool], now: float) -> int:
        """Deletes labels, and withdraws every model that was fitted on one of them."""
        ids = self._scalars(labels.delete().where(c.community_id == community_id, which).returning(c.id))
        if ids:
            self._pictures_changed(community_id)
            Models(self._connection, self._cipher).withdraw(community_id, min(ids), now)
        return len(ids)

    def _pictures_changed(self, community_id: int) -> None:
        theirs = communities.update().where(communities.c.id == community_id)
        self._change(theirs.values(revision=communities.c.revision + 1))

    def _where(self, *conditions: ColumnElement[bool]) -> list[Label]:
        return [self._label(row) for row in self._rows(select(labels).where(*conditions).order_by(c.id))]

    def _label(self, row: Any) -> Label:
        return Label(
            abusive=row.abusive,
            origin=Origin(row.origin),
            at=row.at,
            digest=row.digest,
            fingerprint=self._cipher.decrypt(row.fingerprint, bytes) if row.fingerprint else b"",
            scores=row.scores,
            model_version=row.model_version,
            content=row.sealed and self._cipher.decrypt(row.sealed, Content),
            author=row.author,
            moderator=row.moderator,
            case_id=row.case_id,
            id=row.id,
        )

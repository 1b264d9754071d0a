"""Hostile messages aimed at someone, kept only for the window in which incidents are found."""

from collections.abc import Sequence
from math import inf

from sqlalchemy import Executable, bindparam, select, union

from upstander.domain.case import Evidence
from upstander.domain.incidents import HostileMessage
from upstander.storage.queries.base import Queries, Upsert
from upstander.storage.tables import remarks

r = remarks.c
_RECENT = select(r.author, r.target, r.id).where(
    r.community_id == bindparam("community"), r.at.between(bindparam("since"), bindparam("until"))
)
_INVOLVING = union(*(_RECENT.where(party == bindparam("member")) for party in (r.target, r.author)))


class HostileMessages(Queries):
    def add(self, community_id: int, target: str, item: Evidence) -> None:
        """An edit is not a second remark."""
        self._change(
            self._prepared(remarks, _unless_known),
            community_id=community_id,
            channel=item.channel,
            message=item.message,
            author=item.author.id,
            target=target,
            at=item.at,
            sealed=self._cipher.encrypt(item),
        )

    def involving(
        self, community_id: int, member: str, since: float, until: float = inf
    ) -> list[HostileMessage]:
        rows = self._rows(_INVOLVING, community=community_id, member=member, since=since, until=until)
        return [HostileMessage(*row) for row in rows]

    def aimed_at(self, community_id: int, member: str, since: float) -> list[Evidence]:
        """Gives the hostile messages that were aimed at a member, the oldest first."""
        query = select(r.sealed).where(r.community_id == community_id, r.target == member, r.at >= since)
        return [self._cipher.decrypt(sealed, Evidence) for sealed in self._scalars(query.order_by(r.at))]

    def take(self, taken: Sequence[HostileMessage]) -> list[Evidence]:
        """Remove remarks, as they become an incident's evidence."""
        statement = remarks.delete().where(r.id.in_([remark.id for remark in taken])).returning(r.sealed)
        items = [self._cipher.decrypt(sealed, Evidence) for sealed in self._scalars(statement)]
        return sorted(items, key=lambda item: item.at)

    def withdraw(self, community_id: int, item: Evidence) -> None:
        """A message that a moderator found harmless counts towards no pattern."""
        theirs = remarks.delete().where(r.community_id == community_id, r.author == item.author.id)
        self._change(theirs.where(r.channel == item.channel, r.message == item.message))


def _unless_known(insert: Upsert) -> Executable:
    return insert.on_conflict_do_nothing()

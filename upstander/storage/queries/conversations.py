"""Each channel's recent turns and speakers, and each community's latest flagged messages."""

from collections.abc import Collection, Mapping

from sqlalchemy import Executable, bindparam, select

from upstander.domain.conversation.floods import WITHIN, RecentFlags
from upstander.domain.conversation.turns import MEMORY, Conversation
from upstander.storage.queries.base import Queries, Upsert
from upstander.storage.tables import conversations

type Place = tuple[int, str]
"""A community's id and a channel's."""

# Stands in the place of a channel for what belongs to the whole community.
_EVERYWHERE = "*"
_SWEPT_AT_ONCE = 200
c = conversations.c
_AMONG = select(c.community_id, c.channel, c.sealed).where(
    c.community_id.in_(bindparam("communities", expanding=True)),
    c.channel.in_(bindparam("channels", expanding=True)),
)


class Conversations(Queries):
    def load(self, places: Collection[Place]) -> dict[Place, Conversation]:
        found = {place: Conversation() for place in places}
        communities, channels = {place[0] for place in places}, {place[1] for place in places}
        for here, channel, sealed in self._rows(_AMONG, communities=[*communities], channels=[*channels]):
            if (here, channel) in found:
                found[here, channel] = self._cipher.decrypt(sealed, Conversation)
        return found

    def save(self, changed: Mapping[Place, Conversation]) -> None:
        self._put([(place, one.oldest + MEMORY, one) for place, one in changed.items() if one.speakers])

    def flags(self, community_id: int) -> RecentFlags:
        rows = self._rows(_AMONG, communities=[community_id], channels=[_EVERYWHERE])
        return self._cipher.decrypt(rows[0].sealed, RecentFlags) if rows else RecentFlags()

    def save_flags(self, community_id: int, flags: RecentFlags, now: float) -> None:
        self._put([((community_id, _EVERYWHERE), now + WITHIN, flags)])

    def forget(self, community_id: int, member: str) -> None:
        """Erases a member's name, and the hashes of their words."""
        # Only their own, or one raider's erasure would break up the raid.
        if flagged := self.flags(community_id).flagged:
            others = RecentFlags([one for one in flagged if one.author != member])
            self.save_flags(community_id, others, max(one.at for one in flagged))
        channels = self._scalars(
            select(c.channel).where(c.community_id == community_id, c.channel != _EVERYWHERE)
        )
        held = self.load([(community_id, channel) for channel in channels])
        theirs = {place: one for place, one in held.items() if member in one.speakers}
        for one in theirs.values():
            one.speakers[member] = one.speakers[member]._replace(name="")
        self.save(theirs)

    def expire(self, now: float) -> bool:
        """Drops what is past its time from some of them. True if there may be more."""
        due = self._rows(select(c.community_id, c.channel).where(c.expires_at < now).limit(_SWEPT_AT_ONCE))
        held = self.load([(here, channel) for here, channel in due if channel != _EVERYWHERE])
        for here, channel in due:
            self._change(conversations.delete().where(c.community_id == here, c.channel == channel))
        for one in held.values():
            one.expire(now - MEMORY)
        self.save(held)
        return len(due) == _SWEPT_AT_ONCE

    def _put(self, rows: Collection[tuple[Place, float, object]]) -> None:
        values = [
            {"community_id": here, "channel": channel, "expires_at": due, "sealed": self._cipher.encrypt(one)}
            for (here, channel), due, one in rows
        ]
        if values:
            self._connection.execute(self._prepared(conversations, _replacing), values)


def _replacing(insert: Upsert) -> Executable:
    newer = {name: insert.excluded[name] for name in ("expires_at", "sealed")}
    return insert.on_conflict_do_update(index_elements=[c.community_id, c.channel], set_=newer)

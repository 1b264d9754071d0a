"""Communities, their policies, and the record of who changed what."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import BindParameter, ColumnElement, bindparam, select

from upstander.config.policy import Policy
from upstander.domain.community import Community
from upstander.domain.message import Chat, Member
from upstander.errors import UpstanderError
from upstander.storage import tables
from upstander.storage.queries.base import Queries
from upstander.storage.tables import changes, communities

c = communities.c
_CHATS: BindParameter[list[str]] = bindparam("chats", expanding=True)
_BY_CHAT = select(communities).where(
    c.chat.in_(_CHATS) | c.former_chat.in_(_CHATS) | c.mod_channel.in_(_CHATS)
)
_BY_MOD_CHANNEL = (
    select(communities)
    .where(c.platform == bindparam("platform"), c.mod_channel == bindparam("mod_channel"))
    .order_by(c.id)
)
_BY_ID = select(communities).where(c.id == bindparam("id"))
_LOCKED = _BY_ID.with_for_update(key_share=True)
_AMONG = select(communities).where(c.id.in_(bindparam("ids", expanding=True)))
# In order, so that two processes never wait on each other's locks.
_ALL_LOCKED = _AMONG.order_by(c.id).with_for_update(key_share=True)


class UnknownCommunityError(UpstanderError):
    pass


@dataclass(frozen=True, slots=True)
class Change:
    at: float
    by: Member
    what: str


class Communities(Queries):
    def get(self, community_id: int) -> Community | None:
        return next(map(self._community, self._rows(_BY_ID, id=community_id)), None)

    def among(self, ids: Iterable[int]) -> dict[int, Community]:
        return {row.id: self._community(row) for row in self._rows(_AMONG, ids=list(ids))}

    def lock(self, community_id: int) -> Community | None:
        """Gets a community, and makes other processes' work on its cases wait for this transaction."""
        return next(map(self._community, self._rows(_LOCKED, id=community_id)), None)

    def lock_all(self, ids: Iterable[int]) -> dict[int, Community]:
        return {row.id: self._community(row) for row in self._rows(_ALL_LOCKED, ids=list(ids))}

    def all(self, platform: str | None = None) -> list[Community]:
        return self._where(c.platform == platform) if platform else self._where()

    def named(self, name: str) -> Community:
        """Finds the community with this name, or this id on its platform."""
        everyone = self.all()
        found = [one for one in everyone if one.chat.id == name] or [
            one for one in everyone if one.chat.name.casefold() == name.casefold()
        ]
        if len(found) == 1:
            return found[0]
        choices = ", ".join(f"{one.chat.name!r} (id {one.chat.id})" for one in (found or everyone)[:20])
        if found:
            raise UnknownCommunityError(f"Several communities are named {name!r}. Give an id: {choices}.")
        raise UnknownCommunityError(
            f"No community is named {name!r}. "
            + (f"There are: {choices}." if choices else "`upstander labels import` makes a local one.")
        )

    def of_chats(self, chats: Iterable[Chat]) -> dict[Chat, Community | None]:
        """Finds the community of each known chat, or None for a chat that is a mod channel."""
        wanted = set(chats)
        known: dict[tuple[str, str], Community | None] = {}
        rows = self._rows(_BY_CHAT, chats=[chat.id for chat in wanted])
        for row in rows:
            known[row.platform, row.chat] = known[row.platform, row.former_chat] = self._community(row)
        known |= {(row.platform, row.mod_channel): None for row in rows if row.mod_channel != row.chat}
        return {chat: known[chat.platform, chat.id] for chat in wanted if (chat.platform, chat.id) in known}

    def with_mod_channel(self, platform: str, mod_channel: str) -> list[Community]:
        return [
            self._community(row)
            for row in self._rows(_BY_MOD_CHANNEL, platform=platform, mod_channel=mod_channel)
        ]

    def near(self, platform: str, member: str) -> list[int]:
        """Lists the communities that someone may mean, first those that have had dealings with them."""
        query = select(c.id).where(c.platform == platform, c.left_at.is_(None))
        return self._scalars(query.order_by(_knows(member).desc(), c.id))

    def knows(self, community_id: int, member: str) -> bool:
        return bool(self._count(communities, c.id == community_id, _knows(member)))

    def get_or_create(self, chat: Chat) -> Community | None:
        """Finds a chat's community, and makes it if it is new. None for a mod channel."""
        if chat not in self.of_chats([chat]):
            values = {"platform": chat.platform, "chat": chat.id, "name": chat.name}
            insert = self._upsert(communities).values(sealed=self._encrypt(Policy()), **values)
            self._change(insert.on_conflict_do_nothing())
        return self.of_chats([chat])[chat]

    def update(self, community_id: int, **values: object) -> None:
        self._change(communities.update().where(c.id == community_id).values(**values))

    def set_policy(self, community_id: int, policy: Policy) -> None:
        self.update(community_id, sealed=self._encrypt(policy))

    def record(self, community_id: int, change: Change) -> None:
        self._add(changes, community_id=community_id, at=change.at, sealed=self._cipher.encrypt(change))

    def changes(self, community_id: int, limit: int) -> list[Change]:
        """Lists who changed what, the latest first."""
        query = select(changes.c.sealed).where(changes.c.community_id == community_id)
        rows = self._scalars(query.order_by(changes.c.id.desc()).limit(limit))
        return [self._cipher.decrypt(sealed, Change) for sealed in rows]

    def move(self, chat: Chat, new_id: str) -> None:
        """Follows a chat to its new id. Evidence keeps the old one, since message ids do not carry over."""
        here = c.platform == chat.platform
        self._change(communities.update().where(here, c.mod_channel == chat.id).values(mod_channel=new_id))
        for community in self._where(here, c.chat == chat.id):
            # News of the new chat can come before news of the move.
            for early in self._where(here, c.chat == new_id):
                for table in (tables.verdicts, tables.cases, tables.evidence, tables.strikes, tables.outbox):
                    theirs = table.update().where(table.c.community_id == early.id)
                    self._change(theirs.values(community_id=community.id))
                self._change(communities.delete().where(c.id == early.id))
            channels = {new_id if k == chat.id else k: v for k, v in community.policy.channels.items()}
            self.set_policy(community.id, community.policy.changed(channels=channels))
            self.update(community.id, chat=new_id, former_chat=chat.id, left_at=None)

    def retire(self, platform: str, chat: str, now: float) -> None:
        """Stops treating a chat as a community, once it is linked as a moderators' group."""
        self._change(communities.update().where(c.platform == platform, c.chat == chat).values(left_at=now))

    def _encrypt(self, policy: Policy) -> bytes:
        return self._cipher.encrypt(policy.model_dump_json(exclude_defaults=True))

    def _where(self, *conditions: ColumnElement[bool]) -> list[Community]:
        rows = self._rows(select(communities).where(*conditions).order_by(c.id))
        return [self._community(row) for row in rows]

    def _community(self, row: Any) -> Community:
        return Community(
            id=row.id,
            chat=Chat(row.chat, row.name, row.platform),
            policy=_policy(self._cipher.decrypt(row.sealed, str)),
            mod_channel=row.mod_channel,
            mod_channel_problem=row.mod_channel_problem,
            setup_admin=row.setup_admin,
            greeted=row.greeted,
            left_at=row.left_at,
            model_id=row.model_id,
            revision=row.revision,
        )


def _knows(member: str) -> ColumnElement[bool]:
    cases, evidence = tables.cases.c, tables.evidence.c
    accused = select(cases.id).where(cases.community_id == c.id, cases.member == member)
    quoted = select(evidence.id).where(evidence.community_id == c.id, evidence.author == member)
    decided = select(cases.id).where(cases.community_id == c.id, cases.moderator == member)
    return (c.setup_admin == member) | accused.exists() | quoted.exists() | decided.exists()


@lru_cache(maxsize=1000)
def _policy(written: str) -> Policy:
    """Parses a policy, from a cache: it is read several times for each batch, and seldom changes."""
    return Policy.model_validate_json(written)

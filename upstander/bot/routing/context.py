"""A command in progress, as its handler sees it."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import batched

from upstander.bot.cases.authority import Moderator
from upstander.bot.context import CommunityTx, Services
from upstander.bot.platforms.base import Platform
from upstander.bot.routing.definition import Command, Invocation, Permission
from upstander.config.settings import Settings
from upstander.config.units import WEEK
from upstander.domain.community import Community, MemberRights, includes
from upstander.domain.message import Member, Message
from upstander.domain.views.view import Button, Tone
from upstander.errors import UpstanderError
from upstander.storage.queries.communities import Change
from upstander.storage.store import Store

LOOKUPS_AT_ONCE = 10


class CommandError(UpstanderError):
    """Why a command was not carried out, and what to do instead. It is the whole reply."""


@dataclass(frozen=True, slots=True)
class CommandContext:
    services: Services
    commands: Sequence[Command]
    invocation: Invocation
    community: Community
    caller: MemberRights
    """Their rights in this community, a moment ago."""
    now: float
    public: bool
    """Ordinary members will see the reply."""

    @property
    def platform(self) -> Platform:
        return self.services.platforms[self.invocation.platform]

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @property
    def inside(self) -> bool:
        """Whether it was given in the community itself, and not in private or in a moderators' group."""
        return self.invocation.chat is not None and self.invocation.chat.id == self.community.chat.id

    @property
    def subject(self) -> Message | None:
        return self.invocation.subject if self.inside else None

    def button(self, label: str, line: str, tone: Tone = Tone.PLAIN) -> Button:
        return Button(label, self.community.id, line, tone)

    async def read[T](self, query: Callable[[CommunityTx], T]) -> T:
        return await self.services.db.read(lambda store: query(self.services.tx(store, self.community)))

    async def write[T](self, change: Callable[[CommunityTx], T]) -> T:
        """Runs a handler's one transaction, with the community as it is now. An error undoes it."""

        def once(store: Store) -> T:
            if (tx := self.services.locked(store, self.community.id)) is None:
                raise CommandError("The bot is no longer in that community.")
            delivery = f"{self.invocation.platform}:{self.invocation.id}"
            if not store.tickets.once_per(delivery, self.now, WEEK):
                raise CommandError("That has been done already.")
            return change(tx)

        return await self.services.db.write(once)

    def record(self, tx: CommunityTx, what: str) -> None:
        """Adds a line to the community's record of who changed what."""
        tx.store.communities.record(tx.community.id, Change(self.now, self.caller.member, what))

    async def member_rights(self, member: Member) -> MemberRights | None:
        return await rights_in(self.community, self.platform, member)

    @property
    def moderator(self) -> Moderator:
        """The caller, for a decision that does not depend on anyone's rank."""
        return Moderator(self.caller)

    async def moderator_over(self, members: Iterable[Member]) -> Moderator:
        """Gives the caller, with those of these members whom they outrank at this moment."""
        below: list[str] = []
        for some in batched(members, LOOKUPS_AT_ONCE, strict=False):
            found = await asyncio.gather(*map(self.member_rights, some))
            below += [one.id for one, rights in zip(some, found, strict=True) if self.caller.outranks(rights)]
        return Moderator(self.caller, frozenset(below))


async def rights_in(community: Community, platform: Platform, member: Member) -> MemberRights | None:
    """Asks the platform for a member's rights, and adds the moderators that an admin has named."""
    member_rights = await platform.member_rights(community.chat, member)
    if (
        member_rights
        and not member_rights.moderator
        and includes(community.policy.moderators, member_rights.member)
    ):
        return MemberRights(member_rights.member, member_rights.rank, moderator=True)
    return member_rights


def permission_of(member_rights: MemberRights | None) -> Permission:
    if member_rights and member_rights.admin:
        return Permission.ADMIN
    return Permission.MODERATOR if member_rights and member_rights.moderator else Permission.ANYONE

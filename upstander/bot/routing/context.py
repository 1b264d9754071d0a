"""A command in progress, as its handler sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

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
        """It was given in the community itself, and not in private or in a moderators' group."""
        return self.invocation.chat is not None and self.invocation.chat.id == self.community.chat.id

    @property
    def subject(self) -> Message | None:
        return self.invocation.subject if self.inside else None

    def button(self, label: str, line: str, tone: Tone = Tone.PLAIN) -> Button:
        return Button(label, self.community.id, line, tone)

    async def read[T](self, query: Callable[[CommunityTx], T]) -> T:
        return await self.services.db.read(
            lambda store: query(CommunityTx(store, self.community, self.settings, self.now))
        )

    async def write[T](self, change: Callable[[CommunityTx], T]) -> T:
        """One transaction, with the community as it is now. An error undoes it. A handler writes once."""

        def once(store: Store) -> T:
            community = store.communities.lock(self.community.id)
            if community is None:
                raise CommandError("The bot is no longer in that community.")
            delivery = f"{self.invocation.platform}:{self.invocation.id}"
            if not store.tickets.once_per(delivery, self.now, WEEK):
                raise CommandError("That has been done already.")
            return change(CommunityTx(store, community, self.settings, self.now))

        return await self.services.db.write(once)

    def record(self, tx: CommunityTx, what: str) -> None:
        """Add a line to the community's record of who changed what."""
        tx.store.communities.record(tx.community.id, Change(self.now, self.caller.member, what))

    async def member_rights(self, member: Member) -> MemberRights | None:
        return await rights_in(self.community, self.platform, member)

    async def may_act_on(self, member: Member) -> bool:
        return self._is_within_reach(member, await self.member_rights(member))

    async def require_above(self, member: Member) -> MemberRights | None:
        member_rights = await self.member_rights(member)
        if not self._is_within_reach(member, member_rights):
            raise CommandError(f"{member} is at or above your rank. Ask someone who outranks them.")
        return member_rights

    def _is_within_reach(self, member: Member, member_rights: MemberRights | None) -> bool:
        """Anyone may rule against themselves, which is how an admin tries the bot out."""
        return member.id == self.caller.member.id or self.caller.outranks(member_rights)


async def rights_in(community: Community, platform: Platform, member: Member) -> MemberRights | None:
    """What the platform says of a member, with the moderators that an admin has named."""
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

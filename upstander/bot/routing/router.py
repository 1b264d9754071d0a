"""Every command and button passes here: which community is meant, whether the caller may, and who may see."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from cachetools import TTLCache

from upstander.bot.cards.format import one_line
from upstander.bot.context import Services
from upstander.bot.platforms.base import RefusedError
from upstander.bot.routing.arguments import find_command, misused, read_arguments
from upstander.bot.routing.context import CommandContext, CommandError, permission_of, rights_in
from upstander.bot.routing.definition import Argument, Audience, Command, Invocation, Kind, Permission, Reply
from upstander.bot.routing.disambiguation import ask_which, resumed
from upstander.config.policy import Policy
from upstander.config.units import MINUTE
from upstander.domain.community import Community, MemberRights
from upstander.domain.message import Chat, Sender
from upstander.domain.views.view import Button, View, say
from upstander.errors import UpstanderError
from upstander.storage.database import DatabaseError
from upstander.storage.store import Store

# Each community that a private command might mean costs a request to the platform.
ASKED_AT_ONCE = 40
# So one caller may make the bot search only this often in a minute, or they could use up its rate limit.
MOST_SEARCHES = 20
DURATIONS = ("10m", "1h", "6h", "1d", "3d", "7d", "28d")
NOWHERE = Community(0, Chat(""), Policy())

type Authorisations = list[tuple[Community, MemberRights]]
"""The communities in which the caller may give a command, with their rights in each."""

log = logging.getLogger(__name__)


class _NotAuthorisedError(CommandError):
    pass


class CommandRouter:
    def __init__(self, services: Services, commands: Sequence[Command]) -> None:
        self._services, self._commands = services, commands
        self._searches: TTLCache[str, list[float]] = TTLCache(10_000, MINUTE)

    async def invoke(self, invocation: Invocation) -> Reply:
        # Until it is known where the reply would go, it goes to the caller alone.
        private = invocation.chat is not None
        try:
            invocation, further = await resumed(self._services, invocation)
            command, rest = self._command(invocation)
            communities, unasked = await self._communities(invocation, command, further)
            if communities[1:] and invocation.chat is None:
                self._count_search(invocation)
            private = _is_private(invocation, command, communities)
            authorised = await self._authorised(invocation, command.permission, communities)
            if await self._must_ask(invocation, command, authorised, unasked) or (further and authorised):
                view = await ask_which(self._services, invocation, [one for one, _ in authorised], unasked)
            else:
                view = await self._run(invocation, command, rest, authorised, private)
        except _NotAuthorisedError as error:
            return Reply(say(str(error)), private, refused=True)
        except DatabaseError as error:
            log.warning("A command could not be carried out. %s", error)
            view = say(
                "The bot cannot reach its database just now, so nothing was done. Try again in a minute."
            )
        except UpstanderError as error:
            view = say(str(error))
        except Exception:
            log.exception("A command failed.")
            view = say("The bot met a fault of its own, and nothing was done. Its operator can see the log.")
        return Reply(view, private)

    def question(self, button: Button) -> Argument | None:
        found = find_command(self._commands, button.line)
        arguments = found[0].arguments if found and not found[0].listed else ()
        return next((argument for argument in arguments if argument.kind is Kind.TEXT), None)

    async def suggest(self, invocation: Invocation, argument: Argument, typed: str) -> list[tuple[str, str]]:
        if argument.kind is Kind.DURATION:
            return [(length, length) for length in DURATIONS if length.startswith(typed)]
        with suppress(UpstanderError):
            command, _ = self._command(invocation)
            communities, _ = await self._communities(invocation, command)
            if invocation.chat and await self._authorised(invocation, Permission.MODERATOR, communities[:1]):
                cases = await self._services.db.read(lambda store: store.cases.latest(communities[0].id, 200))
                now, start = self._services.clock(), typed.lstrip("#")
                return [
                    (one_line(case, now), str(case.id)) for case in cases if str(case.id).startswith(start)
                ]
        return []

    def _count_search(self, invocation: Invocation) -> None:
        """Counts a private command that must look for its caller in several communities, up to a limit."""
        caller, now = f"{invocation.platform}:{invocation.caller.id}", time.monotonic()
        recent = [at for at in self._searches.get(caller, ()) if at > now - MINUTE]
        if len(recent) >= MOST_SEARCHES:
            raise CommandError(
                "That is too many commands at once. Wait a minute, or give it in the community."
            )
        self._searches[caller] = [*recent, now]

    def _command(self, invocation: Invocation) -> tuple[Command, str]:
        found = find_command(self._commands, invocation.line)
        if found is None or not (found[0].listed or invocation.community is not None):
            raise CommandError("There is no such command. /help lists them.")
        return found

    async def _must_ask(
        self, invocation: Invocation, command: Command, authorised: Authorisations, unasked: Sequence[int]
    ) -> bool:
        """Whether to ask which community is meant. A member means the one that has dealt with them."""
        if _is_general(command):
            return False
        if unasked and len(authorised) == 1 and command.permission is Permission.ANYONE:
            return not await self._knows(authorised[0][0], invocation)
        return bool(authorised[1:] or unasked)

    async def _run(
        self, invocation: Invocation, command: Command, rest: str, authorised: Authorisations, private: bool
    ) -> View:
        if not authorised and not _is_general(command):
            raise _NotAuthorisedError(_refusal(command, invocation))
        community, caller = authorised[0] if authorised else (NOWHERE, MemberRights(invocation.caller))
        public = invocation.chat is not None and not private and invocation.chat.id != community.mod_channel
        public &= self._services.platforms[invocation.platform].answers_in_public
        ctx = CommandContext(
            self._services, self._commands, invocation, community, caller, self._services.clock(), public
        )
        if command.needs_message and ctx.subject is None:
            raise misused(
                command, "Use this as a reply to the message that you mean, in the group where it is."
            )
        return await command.handler(ctx, **read_arguments(command, rest, invocation, ctx.inside))

    async def _communities(
        self, invocation: Invocation, command: Command, further: Sequence[int] = ()
    ) -> tuple[list[Community], Sequence[int]]:
        """Finds the likeliest communities that the command could be meant for, and the ids of the rest."""
        db, chat = self._services.db, invocation.chat

        def candidates(store: Store) -> list[int]:
            if invocation.community is not None:
                named = store.communities.get(invocation.community)
                if named is None or named.chat.platform != invocation.platform:
                    raise CommandError("That button belongs to a community that the bot no longer serves.")
                return [named.id]
            if chat is not None:
                here = store.communities.of_chats([chat]).get(chat)
                served = [here] if here else store.communities.with_mod_channel(chat.platform, chat.id)
                return [community.id for community in served]
            return (
                []
                if _is_general(command)
                else store.communities.near(invocation.platform, invocation.caller.id)
            )

        def likeliest(store: Store) -> tuple[list[Community], Sequence[int]]:
            ids = further or candidates(store)
            return list(filter(None, map(store.communities.get, ids[:ASKED_AT_ONCE]))), ids[ASKED_AT_ONCE:]

        found, unasked = await db.read(likeliest)
        if chat is not None and not (found or further):
            enrolled = await db.write(lambda store: store.communities.get_or_create(chat))
            found = [enrolled] if enrolled else []
        return found, unasked

    async def _knows(self, community: Community, invocation: Invocation) -> bool:
        return await self._services.db.read(
            lambda store: store.communities.knows(community.id, invocation.caller.id)
        )

    async def _authorised(
        self, invocation: Invocation, permission: Permission, communities: list[Community]
    ) -> Authorisations:
        """Keeps the communities in which the caller may do this. A banned member may still ask."""
        platform, caller = self._services.platforms[invocation.platform], invocation.caller

        async def member_rights(community: Community) -> MemberRights | None:
            inside = invocation.chat is not None and invocation.chat.id == community.chat.id
            held = None
            if caller.kind is Sender.PERSON or (caller.kind is Sender.COMMUNITY and inside):
                with suppress(RefusedError):
                    held = await rights_in(community, platform, caller)
            if held or permission is not Permission.ANYONE:
                return held if permission_of(held) >= permission else None
            return MemberRights(caller) if inside or await self._knows(community, invocation) else None

        all_rights = await asyncio.gather(*map(member_rights, communities))
        return [(community, held) for community, held in zip(communities, all_rights, strict=True) if held]


def _is_general(command: Command) -> bool:
    """Whether a command can be answered without a community, as /help can."""
    return command.permission is Permission.ANYONE and command.audience is Audience.EVERYONE


def _is_private(invocation: Invocation, command: Command, communities: list[Community]) -> bool:
    chat = invocation.chat
    if chat is None:
        return False
    in_mod_channel = all(chat.id == community.mod_channel for community in communities)
    if command.audience is Audience.EVERYONE:
        return not in_mod_channel and not all(chat.id == community.chat.id for community in communities)
    return command.audience is Audience.CALLER or not in_mod_channel


def _refusal(command: Command, invocation: Invocation) -> str:
    if command.permission is Permission.ANYONE:
        return "That is only for members. Give the command in a server or group that the bot is in."
    who = "an admin" if command.permission is Permission.ADMIN else "a moderator"
    if invocation.caller.kind is not Sender.PERSON:
        return f"Only {who} can do that, and the bot cannot tell who you are. Stop posting anonymously first."
    return f"Only {who} of that community can do that. /help lists what you can do."

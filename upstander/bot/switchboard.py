"""Every command and button passes here: which community is meant, whether the caller may, and who may see."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from upstander.bot.arguments import find_command, misused, read_arguments
from upstander.bot.call import Call, CommandError, Services, right_of, standing_in
from upstander.bot.cards.wording import one_line
from upstander.bot.command import Argument, Audience, Command, Invocation, Kind, Reply, Right
from upstander.bot.platform import RefusedError
from upstander.config.policy import Policy
from upstander.domain.community import Community
from upstander.domain.message import Chat, Member, Sender
from upstander.domain.standing import Standing
from upstander.domain.view import Button, View, clip, say
from upstander.errors import UpstanderError
from upstander.storage.database import DatabaseError
from upstander.storage.store import Store

RESUME = "resume"
# Each community that a private command might mean costs a request to the platform.
MOST_CANDIDATES = 40
MOST_CHOICES = 20
DURATIONS = ("10m", "1h", "6h", "1d", "3d", "7d", "28d")
NOWHERE = Community(0, Chat(""), Policy())

log = logging.getLogger(__name__)


class _NotEntitledError(CommandError):
    pass


@dataclass(frozen=True, slots=True)
class _Parked:
    """A command that waits for its caller to say which community it means."""

    line: str
    options: dict[str, str]
    mentioned: dict[str, Member]


class Switchboard:
    def __init__(self, services: Services, commands: Sequence[Command]) -> None:
        self._services, self._commands = services, commands

    async def invoke(self, invocation: Invocation) -> Reply:
        # Until it is known where the reply would go, it goes to the caller alone.
        discreet = invocation.chat is not None
        try:
            invocation = await self._resumed(invocation)
            command, rest = self._command(invocation)
            communities = await self._communities(invocation, command)
            discreet = _is_discreet(invocation, command, communities)
            view = await self._run(invocation, command, rest, communities, discreet)
        except _NotEntitledError as error:
            return Reply(say(str(error)), discreet, refused=True)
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
        return Reply(view, discreet)

    def question(self, button: Button) -> Argument | None:
        found = find_command(self._commands, button.line)
        arguments = found[0].arguments if found and not found[0].listed else ()
        return next((argument for argument in arguments if argument.kind is Kind.TEXT), None)

    async def suggest(self, invocation: Invocation, argument: Argument, typed: str) -> list[tuple[str, str]]:
        if argument.kind is Kind.DURATION:
            return [(length, length) for length in DURATIONS if length.startswith(typed)]
        with suppress(UpstanderError):
            command, _ = self._command(invocation)
            communities = await self._communities(invocation, command)
            if invocation.chat and await self._entitled(invocation, Right.MODERATOR, communities[:1]):
                cases = await self._services.records.read(
                    lambda store: store.cases.latest(communities[0].id, 200)
                )
                now, start = self._services.clock(), typed.lstrip("#")
                return [
                    (one_line(case, now), str(case.id)) for case in cases if str(case.id).startswith(start)
                ]
        return []

    def _command(self, invocation: Invocation) -> tuple[Command, str]:
        found = find_command(self._commands, invocation.line)
        if found is None or not (found[0].listed or invocation.community is not None):
            raise CommandError("There is no such command. /help lists them.")
        return found

    async def _run(
        self,
        invocation: Invocation,
        command: Command,
        rest: str,
        communities: list[Community],
        discreet: bool,
    ) -> View:
        if not communities:
            community, caller = NOWHERE, Standing(invocation.caller)
            if not _is_general(command):
                raise CommandError("Give this command in a server or group that the bot is in.")
        else:
            entitled = await self._entitled(invocation, command.right, communities)
            if not entitled:
                raise _NotEntitledError(_refusal(command, invocation))
            # They may also moderate one of the communities that were too many to ask about.
            unsure = len(communities) >= MOST_CANDIDATES and command.right is not Right.ANYONE
            if (entitled[1:] or unsure) and not _is_general(command):
                return await self._ask_which(invocation, [community for community, _ in entitled])
            community, caller = entitled[0]
        public = invocation.chat is not None and not discreet and invocation.chat.id != community.desk
        public &= self._services.platforms[invocation.platform].links_by_code
        call = Call(
            self._services, self._commands, invocation, community, caller, self._services.clock(), public
        )
        if command.menu and call.subject is None:
            raise misused(
                command, "Use this as a reply to the message that you mean, in the group where it is."
            )
        return await command.handler(call, **read_arguments(command, rest, invocation, call.inside))

    async def _communities(self, invocation: Invocation, command: Command) -> list[Community]:
        """Those that the command could be meant for."""
        records, chat = self._services.records, invocation.chat

        def known(store: Store) -> list[Community]:
            if invocation.community is not None:
                named = store.communities.get(invocation.community)
                if named is None or named.chat.platform != invocation.platform:
                    raise CommandError("That button belongs to a community that the bot no longer serves.")
                return [named]
            if chat is not None:
                here = store.communities.of_chats([chat]).get(chat)
                return [here] if here else store.communities.with_desk(chat.platform, chat.id)
            if _is_general(command):
                return []
            return store.communities.near(invocation.platform, invocation.caller.id, MOST_CANDIDATES)

        found = await records.read(known)
        if chat is not None and not found:
            enrolled = await records.write(lambda store: store.communities.enrol(chat))
            return [enrolled] if enrolled else []
        return found

    async def _entitled(
        self, invocation: Invocation, right: Right, communities: list[Community]
    ) -> list[tuple[Community, Standing]]:
        """Rights are asked of the platform each time. A banned member can still ask about their own case."""
        platform, caller = self._services.platforms[invocation.platform], invocation.caller

        async def standing(community: Community) -> Standing | None:
            inside = invocation.chat is not None and invocation.chat.id == community.chat.id
            held = None
            if caller.kind is Sender.PERSON or (caller.kind is Sender.HOUSE and inside):
                with suppress(RefusedError):
                    held = await standing_in(community, platform, caller)
            if held or right is not Right.ANYONE:
                return held if right_of(held) >= right else None
            had_dealings = inside or await self._services.records.read(
                lambda store: store.communities.knows(community.id, caller.id)
            )
            return Standing(caller) if had_dealings else None

        standings = await asyncio.gather(*map(standing, communities))
        return [(community, held) for community, held in zip(communities, standings, strict=True) if held]

    async def _ask_which(self, invocation: Invocation, communities: list[Community]) -> View:
        options = {name: value for name, value in invocation.options.items() if isinstance(value, str)}
        parked, now = _Parked(invocation.line, options, dict(invocation.mentioned)), self._services.clock()
        code = await self._services.records.write(
            lambda store: store.tickets.issue(_holder(invocation), parked, now)
        )
        buttons = [Button(clip(str(one.chat), 60), one.id, f"{RESUME} {code}") for one in communities]
        return say(
            "Which community do you mean? For any other, give the command there.",
            buttons=tuple(buttons[:MOST_CHOICES]),
        )

    async def _resumed(self, invocation: Invocation) -> Invocation:
        name, _, code = invocation.line.partition(" ")
        if name != RESUME or invocation.community is None:
            return invocation
        now = self._services.clock()
        parked = await self._services.records.write(
            lambda store: store.tickets.redeem(code, _holder(invocation), _Parked, now)
        )
        if parked is None:
            raise CommandError("That question was for someone else, or has lapsed. Give the command again.")
        return replace(invocation, line=parked.line, options=parked.options, mentioned=parked.mentioned)


def _holder(invocation: Invocation) -> str:
    return f"{RESUME}:{invocation.platform}:{invocation.caller.id}"


def _is_general(command: Command) -> bool:
    """It can be answered without a community, as /help can."""
    return command.right is Right.ANYONE and command.audience is Audience.EVERYONE


def _is_discreet(invocation: Invocation, command: Command, communities: list[Community]) -> bool:
    chat = invocation.chat
    if chat is None:
        return False
    at_desk = all(chat.id == community.desk for community in communities)
    if command.audience is Audience.EVERYONE:
        return not at_desk and not all(chat.id == community.chat.id for community in communities)
    return command.audience is Audience.CALLER or not at_desk


def _refusal(command: Command, invocation: Invocation) -> str:
    if command.right is Right.ANYONE:
        return "That is only for members of a server or group that the bot is in."
    who = "an admin" if command.right is Right.ADMIN else "a moderator"
    if invocation.caller.kind is not Sender.PERSON:
        return f"Only {who} can do that, and the bot cannot tell who you are. Stop posting anonymously first."
    return f"Only {who} of that community can do that. /help lists what you can do."

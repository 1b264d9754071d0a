"""Telegram, as the bot sees it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from upstander.bot.platforms.base import (
    ON_CALL_GONE,
    BotEvents,
    GoneError,
    RefusedError,
    SlowMode,
    TryLaterError,
)
from upstander.bot.platforms.telegram import actions, addresses, api, menus, polling, rights, webhook
from upstander.bot.platforms.telegram.addresses import PLATFORM, Address
from upstander.bot.platforms.telegram.answers import Answers
from upstander.bot.platforms.telegram.api import Access, Client, Json
from upstander.bot.platforms.telegram.conversation import Conversation
from upstander.bot.platforms.telegram.errors import MovedError, retry_forever, translated
from upstander.bot.platforms.telegram.expiring import ExpiringReplies
from upstander.bot.platforms.telegram.parse import Reader
from upstander.bot.platforms.telegram.posting import Poster
from upstander.bot.platforms.telegram.updates import Updates
from upstander.config.settings import Settings
from upstander.domain.action import ActionKind
from upstander.domain.community import MemberRights
from upstander.domain.message import Attachment, Chat, Member, Message, Sender
from upstander.domain.views.view import Button, View
from upstander.errors import UpstanderError

log = logging.getLogger(__name__)

NO_RENAMING = "Telegram lets no bot change a member's name."
NOT_IN_MOD_GROUP = "Whoever is on call is not in the moderators' group, so cannot be pinged. Add them to it."


@dataclass(frozen=True, slots=True)
class Host:
    """Someone else's bot, which gets the updates itself and passes each to `take`."""

    access: Access
    commands: Callable[[], Collection[str]]


@dataclass(frozen=True, slots=True)
class _Session:
    client: Client
    poster: Poster
    updates: Updates
    events: BotEvents


class TelegramPlatform:
    name = PLATFORM
    slow_mode = SlowMode("a pause of the whole group, in which only admins can write", actions.PAUSE_SECONDS)
    uses_mod_group = answers_in_public = True
    resets_names = False

    def __init__(self, settings: Settings, host: Host | None = None) -> None:
        self.listening = asyncio.Event()
        self._settings, self._host = settings, host
        self._session: _Session | None = None

    @property
    def connected(self) -> bool:
        return self.listening.is_set()

    async def run(self, events: BotEvents) -> None:
        async with api.connected(self._host.access if self._host else Access.of(self._settings)) as client:
            await retry_forever(client.initialize)
            log.info("Connected to Telegram as @%s.", client.username)
            taken = self._host.commands if self._host else None
            reader = Reader()
            poster = Poster(client, reader)
            expiring_replies = ExpiringReplies(poster, events)
            answers = Answers(client, poster, expiring_replies)
            conversation = Conversation(client, poster, reader, events, answers, taken)
            updates = Updates(events, reader, conversation, client.id, hosted=self._host is not None)
            self._session = _Session(client, poster, updates, events)
            blanking = asyncio.create_task(expiring_replies.keep_blanking())
            finding_moves = asyncio.create_task(self._find_moves(events))
            try:
                await self._listen(self._session)
            finally:
                finding_moves.cancel()
                blanking.cancel()
                self.listening.clear()
                await updates.command_tasks.finish()
                self._session = None

    async def take(self, update: Json) -> bool:
        """Take an update that the host received, and say whether it was a command or a press of ours."""
        return await self._open.updates.handle([update])

    def serves(self, chat: Chat) -> bool:
        return self._session is not None

    def link(self, chat: Chat, channel: str, message: str) -> str:
        return addresses.link(channel, message)

    async def member_rights(self, chat: Chat, member: Member) -> MemberRights | None:
        async with self._in(chat.id) as client:
            return await rights.member_rights(client, chat, member)

    async def problems(self, chat: Chat) -> list[str]:
        return await self._following(
            chat.id, lambda now_at: rights.problems(self._open.client, Chat(now_at.channel))
        )

    async def features_off(self, chat: Chat) -> dict[str, str]:
        """Every feature comes with the two rights that moderating needs, which `problems` covers."""
        return {}

    async def ping_problem(self, chat: Chat, mod_channel: str, on_call: str) -> str:
        found = await self._following(
            mod_channel or chat.id, lambda now_at: rights.membership(self._open.client, now_at.chat, on_call)
        )
        if found is None:
            return ON_CALL_GONE
        return "" if rights.is_present(found) else NOT_IN_MOD_GROUP

    async def require(self, chat: Chat, kind: ActionKind, member: Member | None, channel: str) -> None:
        async with self._in(chat.id) as client:
            if member is None:
                await rights.require(client, int(chat.id), "can_restrict_members")
            elif kind is ActionKind.BAN:
                await actions.require_bannable(client, int(chat.id), member)
            else:
                raise RefusedError(NO_RENAMING)

    async def check_mod_channel(self, chat: Chat, mod_channel: str) -> None:
        await self._following(
            mod_channel, lambda now_at: rights.check_mod_channel(self._open.client, chat, now_at)
        )

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        with translated():
            return await self._open.client.download(attachment, limit)

    async def before(self, chat: Chat, channel: str, message: str, count: int) -> list[Message]:
        return []

    async def post(self, channel: str, view: View, nonce: str) -> str:
        return await self._following(channel, lambda now_at: self._open.poster.post(now_at, view, nonce))

    async def edit(self, channel: str, message: str, view: View) -> None:
        try:
            async with self._in(channel):
                await self._open.poster.edit(Address.of(channel), message, view)
        except MovedError:
            raise GoneError("That was posted before the group became a supergroup.") from None

    async def send_notice(
        self, chat: Chat, member: Member, view: View, pointer: tuple[str, Button] | None
    ) -> None:
        if member.kind is not Sender.PERSON or not member.id.isdecimal():
            raise RefusedError("A bot cannot write privately to a channel or to an anonymous admin.")
        try:
            await self.post(member.id, view, "")
        except RefusedError:
            if pointer is None:
                raise
            channel, button = pointer
            await self._following(channel, lambda now_at: self._open.poster.point(now_at, member, button))

    async def remove(self, chat: Chat, channel: str, messages: Sequence[str], reason: str) -> None:
        async with self._in(channel) as client:
            await actions.remove(client, channel, messages)

    async def restrictions(self, chat: Chat, member: Member) -> str:
        async with self._in(chat.id) as client:
            return await actions.restrictions(client, int(chat.id), member)

    async def time_out(self, chat: Chat, member: Member, until: float, reason: str) -> None:
        async with self._in(chat.id) as client:
            await actions.time_out(client, int(chat.id), member, until)

    async def lift(self, chat: Chat, member: Member, until: float, restrictions: str) -> bool:
        async with self._in(chat.id) as client:
            return await actions.lift(client, int(chat.id), member, until, restrictions)

    async def ban(self, chat: Chat, member: Member, reason: str) -> None:
        async with self._in(chat.id) as client:
            await actions.ban(client, int(chat.id), member)

    async def unban(self, chat: Chat, member: Member) -> None:
        async with self._in(chat.id) as client:
            await actions.unban(client, int(chat.id), member)

    async def reset_name(self, chat: Chat, member: Member, reason: str) -> None:
        raise RefusedError(NO_RENAMING)

    async def slow_mode_state(self, chat: Chat, channel: str) -> str:
        async with self._in(chat.id) as client:
            return await actions.slow_mode_state(client, int(chat.id))

    async def slow(self, chat: Chat, channel: str) -> None:
        async with self._in(chat.id) as client:
            await actions.pause(client, int(chat.id))

    async def restore_slow_mode(self, chat: Chat, channel: str, slow_mode_state: str) -> None:
        async with self._in(chat.id) as client:
            await actions.restore_slow_mode(client, int(chat.id), slow_mode_state)

    async def _find_moves(self, events: BotEvents) -> None:
        """Follows the groups that became supergroups while the bot was away for longer than news is kept."""
        for chat in await events.chats(PLATFORM):
            with suppress(RefusedError, TryLaterError):
                async with self._in(chat) as client:
                    await rights.notice_a_move(client, Address.of(chat).chat)

    async def _listen(self, session: _Session) -> None:
        if self._host:
            # The menus are the host's to set.
            self.listening.set()
            await asyncio.Future()
        publishing = asyncio.create_task(_publish_menus(session))
        try:
            if self._settings.telegram_webhook_url:
                await webhook.listen(session.client, session.updates, self.listening, self._settings)
            else:
                await polling.poll(session.client, session.updates, self.listening)
        finally:
            publishing.cancel()

    @property
    def _open(self) -> _Session:
        if self._session is None:
            raise TryLaterError("The bot is not connected to Telegram.")
        return self._session

    async def _following[T](self, channel: str, call: Callable[[Address], Awaitable[T]]) -> T:
        """Makes a call at a channel's present address. Records keep a group's id from before a move."""
        try:
            async with self._in(channel):
                return await call(Address.of(channel))
        except MovedError as moved:
            return await self._following(moved.new_id, call)

    @asynccontextmanager
    async def _in(self, channel: str) -> AsyncIterator[Client]:
        session = self._open
        try:
            with translated():
                yield session.client
        except MovedError as moved:
            await session.events.moved(Chat(str(Address.of(channel).chat), "", PLATFORM), moved.new_id)
            raise


async def _publish_menus(session: _Session) -> None:
    try:
        await retry_forever(lambda: menus.publish(session.client, session.events.commands))
    except UpstanderError as error:
        log.error("The command menus could not be set. %s", error)

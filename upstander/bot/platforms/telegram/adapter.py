"""Telegram, as the bot sees it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import TypeVar

from upstander.bot.platforms.base import GoneError, Reception, RefusedError, Slowing, TryLaterError
from upstander.bot.platforms.telegram import actions, addresses, api, menus, polling, rights, webhook
from upstander.bot.platforms.telegram.addresses import PLATFORM, Address
from upstander.bot.platforms.telegram.answers import Answers
from upstander.bot.platforms.telegram.api import Access, Client, Json
from upstander.bot.platforms.telegram.conversation import Conversation
from upstander.bot.platforms.telegram.errors import MovedError, persistently, translated
from upstander.bot.platforms.telegram.expiring import Lapsing
from upstander.bot.platforms.telegram.parse import Reader
from upstander.bot.platforms.telegram.posting import Poster
from upstander.bot.platforms.telegram.updates import Updates
from upstander.config.settings import Settings
from upstander.domain.community import Standing
from upstander.domain.message import Attachment, Chat, Member, Message, Sender
from upstander.domain.views.view import Button, View
from upstander.errors import UpstanderError

T = TypeVar("T")
log = logging.getLogger(__name__)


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
    reception: Reception


class TelegramPlatform:
    name = PLATFORM
    slowing = Slowing("a pause of the whole group, in which only admins can write", actions.PAUSE_SECONDS)
    links_by_code = True

    def __init__(self, settings: Settings, host: Host | None = None) -> None:
        self.listening = asyncio.Event()
        self._settings, self._host = settings, host
        self._session: _Session | None = None

    @property
    def connected(self) -> bool:
        return self.listening.is_set()

    async def run(self, reception: Reception) -> None:
        async with api.connected(self._host.access if self._host else Access.of(self._settings)) as client:
            await persistently(client.initialize)
            log.info("Connected to Telegram as @%s.", client.username)
            taken = self._host.commands if self._host else None
            poster, reader = Poster(client), Reader()
            lapsing = Lapsing(poster, reception)
            answers = Answers(client, poster, lapsing)
            conversation = Conversation(client, poster, reader, reception, answers, taken)
            updates = Updates(reception, reader, conversation, client.id, hosted=self._host is not None)
            self._session = _Session(client, poster, updates, reception)
            blanking = asyncio.create_task(lapsing.keep_blanking())
            try:
                await self._listen(self._session)
            finally:
                blanking.cancel()
                self.listening.clear()
                await updates.chores.finish()
                self._session = None

    async def take(self, update: Json) -> bool:
        """Take an update that the host received, and say whether it was a command or a press of ours."""
        return await self._open.updates.handle([update])

    def serves(self, chat: Chat) -> bool:
        return self._session is not None

    def link(self, chat: Chat, channel: str, message: str) -> str:
        return addresses.link(channel, message)

    async def standing(self, chat: Chat, member: Member) -> Standing | None:
        async with self._in(chat.id) as client:
            return await rights.standing(client, chat, member)

    async def problems(self, chat: Chat) -> list[str]:
        async with self._in(chat.id) as client:
            return await rights.problems(client, chat)

    async def check_desk(self, chat: Chat, desk: str) -> None:
        await self._following(desk, lambda now_at: rights.check_desk(self._open.client, chat, now_at))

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

    async def tell(self, chat: Chat, member: Member, view: View, pointer: tuple[str, Button] | None) -> None:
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

    async def restraint(self, chat: Chat, member: Member) -> str:
        async with self._in(chat.id) as client:
            return await actions.restraint(client, int(chat.id), member)

    async def time_out(self, chat: Chat, member: Member, until: float, reason: str) -> None:
        async with self._in(chat.id) as client:
            await actions.time_out(client, int(chat.id), member, until)

    async def lift(self, chat: Chat, member: Member, until: float, restraint: str) -> bool:
        async with self._in(chat.id) as client:
            return await actions.lift(client, int(chat.id), member, until, restraint)

    async def ban(self, chat: Chat, member: Member, reason: str) -> None:
        async with self._in(chat.id) as client:
            await actions.ban(client, int(chat.id), member)

    async def unban(self, chat: Chat, member: Member) -> None:
        async with self._in(chat.id) as client:
            await actions.unban(client, int(chat.id), member)

    async def pace(self, chat: Chat, channel: str) -> str:
        async with self._in(chat.id) as client:
            return await actions.pace(client, int(chat.id))

    async def slow(self, chat: Chat, channel: str) -> None:
        async with self._in(chat.id) as client:
            await actions.pause(client, int(chat.id))

    async def restore_pace(self, chat: Chat, channel: str, pace: str) -> None:
        async with self._in(chat.id) as client:
            await actions.restore_pace(client, int(chat.id), pace)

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

    async def _following(self, channel: str, call: Callable[[Address], Awaitable[T]]) -> T:
        """Records keep a group's old id after it has become a supergroup."""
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
            await session.reception.moved(Chat(str(Address.of(channel).chat), "", PLATFORM), moved.new_id)
            raise


async def _publish_menus(session: _Session) -> None:
    try:
        await persistently(lambda: menus.publish(session.client, session.reception.commands))
    except UpstanderError as error:
        log.error("The command menus could not be set. %s", error)

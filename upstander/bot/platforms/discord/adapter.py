"""Discord, as the bot sees it."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING

import aiohttp
import discord

from upstander.bot.platforms.base import ON_CALL_GONE, BotEvents, RefusedError, SlowMode, TryLaterError
from upstander.bot.platforms.discord import actions, connection, downloads, permissions
from upstander.bot.platforms.discord.errors import NO_CHANNEL, NOT_IN_SERVER, translated
from upstander.bot.platforms.discord.events import attached
from upstander.bot.platforms.discord.parse import PLATFORM, is_adult, message_of
from upstander.bot.platforms.discord.render import Rendered, draw, for_all_ages
from upstander.config.settings import Settings
from upstander.domain.action import ActionKind
from upstander.domain.community import MemberRights
from upstander.domain.message import Attachment, Chat, Member, Message
from upstander.domain.views.view import Button, View

if TYPE_CHECKING:
    from discord.ext.commands import AutoShardedBot, Bot

NONCE_LIMIT = 25


class DiscordPlatform:
    """Opens a connection of its own, unless it is given a host bot's to ride on."""

    name = PLATFORM
    slow_mode = SlowMode(
        f"slow mode, one message a member every {actions.SLOW_MODE_SECONDS} seconds", 15 * 60
    )
    uses_mod_group = answers_in_public = False
    resets_names = True

    def __init__(self, settings: Settings, host: Bot | AutoShardedBot | None = None) -> None:
        self.listening = asyncio.Event()
        self._settings, self._host = settings, host
        self._client: discord.Client | None = None
        self._file_hosts: aiohttp.ClientSession | None = None

    @property
    def connected(self) -> bool:
        return self._client is not None and connection.is_online(self._client)

    async def run(self, events: BotEvents) -> None:
        async with aiohttp.ClientSession() as self._file_hosts:
            if self._host is None:
                await connection.stay_connected(self._settings, lambda own: self._using(own, events))
            else:
                async with self._using(self._host, events):
                    await asyncio.Future()

    def serves(self, chat: Chat) -> bool:
        client, guild_id = self._client, int(chat.id)
        if client is None or not connection.on_own_shards(client, guild_id):
            return False
        guild = client.get_guild(guild_id)
        return connection.is_online(client, guild_id) and (
            not guild.unavailable if guild else client.is_ready()
        )

    def link(self, chat: Chat, channel: str, message: str) -> str:
        return f"https://discord.com/channels/{chat.id}/{channel}/{message}".rstrip("/") if channel else ""

    async def member_rights(self, chat: Chat, member: Member) -> MemberRights | None:
        with self._asking() as client:
            guild = client.get_guild(int(chat.id))
            # Direct messages all arrive on the first shard, whichever holds the server that they are about.
            if guild is None or guild.unavailable:
                guild = await client.fetch_guild(int(chat.id), with_counts=False)
            found = await actions.find_member(guild, member)
        return permissions.rights_of(found) if found else None

    async def problems(self, chat: Chat) -> list[str]:
        with self._in(chat) as guild:
            return permissions.problems_in(guild)

    async def features_off(self, chat: Chat) -> dict[str, str]:
        with self._in(chat) as guild:
            return permissions.features_off(guild)

    async def ping_problem(self, chat: Chat, mod_channel: str, on_call: str) -> str:
        with self._in(chat) as guild:
            if role := guild.get_role(int(on_call)):
                return permissions.ping_problem(guild, guild.get_channel(int(mod_channel or 0)), role)
            return "" if await actions.find_member(guild, Member(on_call)) else ON_CALL_GONE

    async def require(self, chat: Chat, kind: ActionKind, member: Member | None, channel: str) -> None:
        with self._in(chat) as guild:
            if member is None:
                actions.require_slowable(await actions.find_slowable(guild, channel))
            elif kind is ActionKind.BAN:
                await actions.require_bannable(guild, member)
            else:
                await actions.find_renameable(guild, member)

    async def check_mod_channel(self, chat: Chat, mod_channel: str) -> None:
        with self._in(chat) as guild:
            place = guild.get_channel_or_thread(int(mod_channel)) if mod_channel.isdecimal() else None
        if place is None:
            raise RefusedError("That channel is not in this server. Run /setup in a private channel that is.")
        if not isinstance(place, discord.TextChannel):
            raise RefusedError(
                "Cards need a text channel, not a thread or a forum. Run /setup in a private one."
            )
        permissions.require_private(place)
        permissions.require(place, permissions.TO_POST_CARDS)

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        if self._file_hosts is None or self._file_hosts.closed:
            raise TryLaterError("The bot is not connected to Discord.")
        return await downloads.download(self._file_hosts, attachment, limit, self._settings.discord_api_url)

    async def before(self, chat: Chat, channel: str, message: str, count: int) -> list[Message]:
        with self._in(chat) as guild:
            place = guild.get_channel_or_thread(int(channel)) if channel and message else None
            if not isinstance(place, discord.abc.Messageable) or permissions.lacking(
                place, permissions.TO_READ
            ):
                return []
            earlier = [each async for each in place.history(limit=count, before=discord.Object(message))]
        return [read for each in reversed(earlier) if (read := message_of(each))]

    async def post(self, channel: str, view: View, nonce: str) -> str:
        with self._asking() as client:
            place, rendered = _drawn_for(client, channel, view)
            # Discord sends a message once, however often its nonce comes within a few minutes.
            posted = await rendered.send(place, hashlib.sha256(nonce.encode()).hexdigest()[:NONCE_LIMIT])
        return str(posted.id)

    async def edit(self, channel: str, message: str, view: View) -> None:
        with self._asking() as client:
            place, rendered = _drawn_for(client, channel, view)
            await rendered.replace(place.get_partial_message(int(message)))

    async def send_notice(
        self, chat: Chat, member: Member, view: View, pointer: tuple[str, Button] | None
    ) -> None:
        with self._asking() as client:
            await draw(view).send(await client.create_dm(discord.Object(member.id)))

    async def remove(self, chat: Chat, channel: str, messages: Sequence[str], reason: str) -> None:
        with self._asking() as client, self._in(chat) as guild:
            await actions.remove(client, guild, channel, messages, reason)

    async def restrictions(self, chat: Chat, member: Member) -> str:
        with self._in(chat) as guild:
            return str(actions.timeout_end(await actions.find_member(guild, member)) or "")

    async def time_out(self, chat: Chat, member: Member, until: float, reason: str) -> None:
        with self._in(chat) as guild:
            await actions.time_out(guild, member, until, reason)

    async def lift(self, chat: Chat, member: Member, until: float, restrictions: str) -> bool:
        with self._in(chat) as guild:
            return await actions.lift(guild, member, until, float(restrictions or 0))

    async def ban(self, chat: Chat, member: Member, reason: str) -> None:
        with self._asking() as client, self._in(chat) as guild:
            await actions.ban(client, guild, member, reason)

    async def unban(self, chat: Chat, member: Member) -> None:
        with self._in(chat) as guild:
            await actions.unban(guild, member)

    async def reset_name(self, chat: Chat, member: Member, reason: str) -> None:
        with self._in(chat) as guild:
            await actions.reset_name(guild, member, reason)

    async def slow_mode_state(self, chat: Chat, channel: str) -> str:
        with self._in(chat) as guild:
            return str(actions.slow_mode(await actions.find_slowable(guild, channel)))

    async def slow(self, chat: Chat, channel: str) -> None:
        with self._in(chat) as guild:
            place = await actions.find_slowable(guild, channel)
            if actions.slow_mode(place) < actions.SLOW_MODE_SECONDS:
                await actions.set_slow_mode(place, actions.SLOW_MODE_SECONDS)

    async def restore_slow_mode(self, chat: Chat, channel: str, slow_mode_state: str) -> None:
        with self._in(chat) as guild:
            place = await actions.find_slowable(guild, channel)
            # Any other delay is a moderator's later choice.
            if actions.slow_mode(place) == actions.SLOW_MODE_SECONDS:
                await actions.set_slow_mode(place, int(slow_mode_state))

    @asynccontextmanager
    async def _using(
        self, client: connection.Client | Bot | AutoShardedBot, events: BotEvents
    ) -> AsyncIterator[None]:
        async with attached(client, events):
            self._client = client
            self.listening.set()
            try:
                yield
            finally:
                self._client = None
                self.listening.clear()

    @contextmanager
    def _asking(self) -> Iterator[discord.Client]:
        if self._client is None or self._client.is_closed():
            raise TryLaterError("The bot is not connected to Discord.")
        with translated():
            yield self._client

    @contextmanager
    def _in(self, chat: Chat) -> Iterator[discord.Guild]:
        with self._asking() as client:
            guild = client.get_guild(int(chat.id))
            if guild is None and self.serves(chat):
                raise RefusedError(NOT_IN_SERVER)
            if guild is None or guild.unavailable:
                raise TryLaterError("Discord has not made that server available yet.")
            yield guild


def _drawn_for(
    client: discord.Client, channel: str, view: View
) -> tuple[discord.PartialMessageable, Rendered]:
    """Finds a channel, and draws a view for it. One unknown to the client may be an archived thread."""
    if not channel.isdecimal():
        raise RefusedError(NO_CHANNEL)
    place = client.get_channel(int(channel))
    if isinstance(place, permissions.Place):
        permissions.require(place, permissions.TO_POST_CARDS if view.files else permissions.TO_POST)
    return client.get_partial_messageable(int(channel)), draw(view if is_adult(place) else for_all_ages(view))

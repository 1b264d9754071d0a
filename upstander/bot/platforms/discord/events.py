"""Passing Discord's gateway events on to the bot, from its own discord.py client or a host's."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

import discord

from upstander.bot.platforms.base import BotEvents, RefusedError, TryLaterError
from upstander.bot.platforms.discord import commands, parse, permissions
from upstander.bot.platforms.discord.catch_up import CatchUp
from upstander.bot.platforms.discord.connection import LONGEST_RETRY_WAIT, Client, on_own_shards
from upstander.bot.platforms.discord.errors import translated
from upstander.bot.platforms.discord.interactions import answer_form, press_handler
from upstander.domain.message import Channel, Chat, Member


class GatewayEvents:
    """Each `on_` method is a listener, named as the library names its event."""

    def __init__(self, client: discord.Client, events: BotEvents, catch_up: CatchUp) -> None:
        self._client, self._events, self._catch_up = client, events, catch_up
        self._taking_roll = asyncio.Lock()

    @property
    def listeners(self) -> list[Callable[..., Coroutine[Any, Any, None]]]:
        return [getattr(self, name) for name in dir(type(self)) if name.startswith("on_")]

    async def greet_present(self) -> None:
        """A host bot may have connected before the plugin was loaded."""
        if self._client.is_ready():
            for guild in self._client.guilds:
                if not guild.unavailable:
                    await self.on_guild_available(guild)
            await self.on_ready()

    async def on_message(self, message: discord.Message) -> None:
        if read := parse.message_of(message):
            self._events.submit_nowait(read)
        if message.guild:
            self._catch_up.heard(message.guild, message.id)

    async def on_raw_message_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        if read := parse.message_of(edit.message, edited=True):
            self._events.submit_nowait(read)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.modal_submit:
            await answer_form(interaction, self._events)

    async def on_thread_create(self, thread: discord.Thread) -> None:
        owner = Member(str(thread.owner_id))
        with suppress(RefusedError, TryLaterError), translated():
            owner = parse.member_of(await thread.guild.fetch_member(thread.owner_id))
        self._events.submit_nowait(parse.name_event_of_thread(thread, owner))

    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if before.name != after.name:
            await self.on_thread_create(after)

    async def on_member_join(self, member: discord.Member) -> None:
        if not member.bot:
            self._events.submit_nowait(parse.name_event_of_member(member))

    async def on_member_update(self, before: discord.Member | None, after: discord.Member) -> None:
        if before is None or before.display_name != after.display_name:
            await self.on_member_join(after)

    async def on_audit_log_entry_create(self, entry: discord.AuditLogEntry) -> None:
        by_hand = entry.action is discord.AuditLogAction.member_update and entry.user_id != entry.guild.me.id
        if by_hand and entry.target and getattr(entry.after, "timed_out_until", True) is None:
            await self._events.released(parse.chat_of(entry.guild), Member(str(entry.target.id)))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        await self._events.joined(parse.chat_of(guild), _place_to_greet(guild))
        self._catch_up.found(guild)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._catch_up.lost(guild)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.on_guild_available(guild)
        await self._sync_guilds()

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._catch_up.lost(guild)
        await self._events.left(parse.chat_of(guild))
        await self._sync_guilds(excused=guild.id)

    async def on_ready(self) -> None:
        await self._sync_guilds()

    async def _sync_guilds(self, excused: int = 0) -> None:
        """Discord does not say which servers removed the bot while it was away."""
        client = self._client
        if not client.is_ready():
            return
        key = f"discord:servers:{client.application_id}:{min(getattr(client, 'shard_ids', None) or [0])}"
        async with self._taking_roll:
            known = set(map(int, (await self._events.get_value(key) or "").split()))
            present = {guild.id for guild in client.guilds}
            for guild_id in known - present - {excused}:
                if on_own_shards(client, guild_id):
                    await self._events.left(Chat(str(guild_id), platform=parse.PLATFORM))
            if known != present:
                await self._events.set_value(key, " ".join(map(str, present)))


def _place_to_greet(guild: discord.Guild) -> Channel | None:
    for place in filter(None, (guild.system_channel, *guild.text_channels)):
        if not permissions.lacking(place, permissions.TO_POST):
            return parse.channel_of(place)
    return None


if TYPE_CHECKING:
    from discord.ext.commands import AutoShardedBot, Bot

log = logging.getLogger(__name__)

LAST_SAVE_SECONDS = 2


@asynccontextmanager
async def attached(client: Client | Bot | AutoShardedBot, events: BotEvents) -> AsyncIterator[None]:
    catch_up = CatchUp(events)
    gateway = GatewayEvents(client, events, catch_up)
    press = press_handler(events)
    command_tasks: list[Coroutine[Any, Any, None]] = [catch_up.keep_reading(), catch_up.keep_saving()]
    async with AsyncExitStack() as undo:
        undo.push_async_callback(_save_at_last, catch_up)
        undo.enter_context(commands.offered(client.tree, events))
        client.add_dynamic_items(press)
        undo.callback(client.remove_dynamic_items, press)
        if isinstance(client, Client):
            for listener in gateway.listeners:
                client.event(listener)
            command_tasks.append(_publish(client, events))
        else:
            # A host publishes its tree itself, when it knows the tree to be complete.
            for listener in gateway.listeners:
                client.add_listener(listener)
                undo.callback(client.remove_listener, listener)
            command_tasks.append(gateway.greet_present())
        for command_task in command_tasks:
            undo.callback(asyncio.create_task(command_task).cancel)
        yield


async def _publish(client: Client, events: BotEvents) -> None:
    while True:
        try:
            return await commands.publish(client.tree, events)
        except TryLaterError as error:
            await asyncio.sleep(error.seconds or LONGEST_RETRY_WAIT)
        except RefusedError as error:
            return log.error("The slash commands could not be registered. %s", error)


async def _save_at_last(catch_up: CatchUp) -> None:
    """With the database away, an older bookmark only means that some messages are read twice."""
    with suppress(TimeoutError):
        await asyncio.wait_for(catch_up.save(), LAST_SAVE_SECONDS)

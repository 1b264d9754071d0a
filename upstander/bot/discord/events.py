"""What Discord's gateway tells, passed on to the bot."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

import discord

from upstander.bot.discord import permissions, reading
from upstander.bot.discord.catch_up import CatchUp
from upstander.bot.discord.connection import on_own_shards
from upstander.bot.discord.errors import translated
from upstander.bot.discord.interactions import answer_form
from upstander.bot.platform import Reception, RefusedError, TryLaterError
from upstander.domain.message import Channel, Chat, Member


class Events:
    """Each `on_` method is a listener, named as the library names its event."""

    def __init__(self, client: discord.Client, reception: Reception, catch_up: CatchUp) -> None:
        self._client, self._reception, self._catch_up = client, reception, catch_up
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
        if read := reading.message_of(message):
            self._reception.hear(read)
        if message.guild:
            self._catch_up.heard(message.guild, message.id)

    async def on_raw_message_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        if read := reading.message_of(edit.message, edited=True):
            self._reception.hear(read)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.modal_submit:
            await answer_form(interaction, self._reception)

    async def on_thread_create(self, thread: discord.Thread) -> None:
        owner = Member(str(thread.owner_id))
        with suppress(RefusedError, TryLaterError), translated():
            owner = reading.member_of(await thread.guild.fetch_member(thread.owner_id))
        self._reception.hear(reading.news_of_thread(thread, owner))

    async def on_thread_update(self, before: discord.Thread, after: discord.Thread) -> None:
        if before.name != after.name:
            await self.on_thread_create(after)

    async def on_member_join(self, member: discord.Member) -> None:
        if not member.bot:
            self._reception.hear(reading.news_of_member(member))

    async def on_member_update(self, before: discord.Member | None, after: discord.Member) -> None:
        if before is None or before.display_name != after.display_name:
            await self.on_member_join(after)

    async def on_audit_log_entry_create(self, entry: discord.AuditLogEntry) -> None:
        by_hand = entry.action is discord.AuditLogAction.member_update and entry.user_id != entry.guild.me.id
        if by_hand and entry.target and getattr(entry.after, "timed_out_until", True) is None:
            await self._reception.released(reading.chat_of(entry.guild), Member(str(entry.target.id)))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        await self._reception.joined(reading.chat_of(guild), _place_to_greet(guild))
        self._catch_up.found(guild)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._catch_up.lost(guild)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.on_guild_available(guild)
        await self._take_roll()

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._catch_up.lost(guild)
        await self._reception.left(reading.chat_of(guild))
        await self._take_roll(excused=guild.id)

    async def on_ready(self) -> None:
        await self._take_roll()

    async def _take_roll(self, excused: int = 0) -> None:
        """Discord does not say which servers removed the bot while it was away."""
        client = self._client
        if not client.is_ready():
            return
        key = f"discord:servers:{client.application_id}:{min(getattr(client, 'shard_ids', None) or [0])}"
        async with self._taking_roll:
            known = set(map(int, (await self._reception.recall(key) or "").split()))
            present = {guild.id for guild in client.guilds}
            for guild_id in known - present - {excused}:
                if on_own_shards(client, guild_id):
                    await self._reception.left(Chat(str(guild_id), platform=reading.PLATFORM))
            if known != present:
                await self._reception.remember(key, " ".join(map(str, present)))


def _place_to_greet(guild: discord.Guild) -> Channel | None:
    for place in filter(None, (guild.system_channel, *guild.text_channels)):
        if not permissions.lacking(place, permissions.TO_POST):
            return reading.channel_of(place)
    return None

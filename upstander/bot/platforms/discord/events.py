"""Passing Discord's gateway events on to the bot, from its own discord.py client or a host's."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

import discord
from cachetools import TTLCache

from upstander.bot.platforms.base import BotEvents, RefusedError, TryLaterError
from upstander.bot.platforms.content import is_mocking
from upstander.bot.platforms.discord import commands, parse, permissions
from upstander.bot.platforms.discord.catch_up import CatchUp
from upstander.bot.platforms.discord.connection import LONGEST_RETRY_WAIT, Client, on_own_shards
from upstander.bot.platforms.discord.errors import translated
from upstander.bot.platforms.discord.interactions import answer_form, press_handler
from upstander.domain.message import Channel, Chat, Member, Message, Part, Source

if TYPE_CHECKING:
    from discord.ext.commands import AutoShardedBot, Bot

log = logging.getLogger(__name__)

LAST_SAVE_SECONDS = 2
# An update of a message that was last written longer ago is a pin or the like. A resumed session's replay
# and a link's preview both come sooner.
LATEST_EDIT_SECONDS = 15 * 60
# A message can be deleted before it is judged, so its case is looked for again after these waits.
JUDGING_SECONDS = (2, 4, 8, 16, 32)
MENTIONS_LOOKED_UP = 3


class GatewayEvents:
    """Each `on_` method is a listener, named as the library names its event."""

    def __init__(self, client: discord.Client, events: BotEvents, catch_up: CatchUp) -> None:
        self._client, self._events, self._catch_up = client, events, catch_up
        self._syncing = asyncio.Lock()
        self._members: TTLCache[tuple[int, int], Member] = TTLCache(1000, 60)

    @property
    def listeners(self) -> list[Callable[..., Coroutine[Any, Any, None]]]:
        return [getattr(self, name) for name in dir(type(self)) if name.startswith("on_")]

    async def greet_present(self) -> None:
        """Announces the servers of a host bot that connected before the plugin was loaded."""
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
        written_at = (edit.message.edited_at or edit.message.created_at).timestamp()
        is_news = time.time() - written_at < LATEST_EDIT_SECONDS
        if is_news and (read := parse.message_of(edit.message, edited=True)):
            self._events.submit_nowait(read)

    async def on_raw_message_delete(self, deletion: discord.RawMessageDeleteEvent) -> None:
        if deletion.guild_id is None:
            return
        chat, message = Chat(str(deletion.guild_id), platform=parse.PLATFORM), deletion.message_id
        is_new = time.time() - parse.posted_at(message) < sum(JUDGING_SECONDS)
        for wait in (0, *JUDGING_SECONDS) if is_new else (0,):
            await asyncio.sleep(wait)
            if await self._events.deleted(chat, str(deletion.channel_id), str(message)):
                return

    async def on_raw_reaction_add(self, reaction: discord.RawReactionActionEvent) -> None:
        by, author = reaction.member, reaction.message_author_id
        if not (by and author and is_mocking(reaction.emoji.name)) or by.bot or by.id == author:
            return
        place = by.guild.get_channel_or_thread(reaction.channel_id)
        # Only members have a name: a bot's or a webhook's message is nobody's to be mocked for.
        if place and (target := await self._member(by.guild, author)).name:
            sent_at = parse.posted_at(reaction.message_id)
            message = Message(
                parse.chat_of(by.guild), parse.channel_of(place), str(reaction.message_id), target, sent_at
            )
            await self._events.reacted(message, parse.member_of(by), reaction.emoji.name)

    async def on_automod_action(self, execution: discord.AutoModAction) -> None:
        """Hands over what AutoMod blocked. A rule's other actions each come as an event of their own."""
        place, guild = execution.channel, execution.guild
        if execution.action.type is not discord.AutoModRuleActionType.block_message or place is None:
            return
        # An edit that was blocked names its message, which stays as it was.
        made_up = str(discord.utils.time_snowflake(discord.utils.utcnow()) + secrets.randbits(22))
        mentioned = dict.fromkeys(map(int, re.findall(r"<@!?([0-9]{15,19})>", execution.content)))
        others = [each for each in mentioned if each != execution.user_id][:MENTIONS_LOOKED_UP]
        author, *targets = [await self._member(guild, each) for each in (execution.user_id, *others)]
        self._events.submit_nowait(
            Message(
                parse.chat_of(guild),
                parse.channel_of(place),
                made_up,
                author,
                time.time(),
                (Part(Source.OWN, execution.content),),
                targets=tuple(target for target in targets if target.name),
                blocked=True,
            )
        )

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.modal_submit:
            await answer_form(interaction, self._events)

    async def on_thread_create(self, thread: discord.Thread) -> None:
        owner = await self._member(thread.guild, thread.owner_id)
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

    async def _member(self, guild: discord.Guild, user: int) -> Member:
        """Fetches a member. A bot, or someone who cannot be fetched, has an id and no name."""
        if (member := self._members.get((guild.id, user))) is None:
            member = Member(str(user))
            with suppress(RefusedError, TryLaterError), translated():
                found = await guild.fetch_member(user)
                member = member if found.bot else parse.member_of(found)
            self._members[guild.id, user] = member
        return member

    async def _sync_guilds(self, excused: int = 0) -> None:
        """Finds the servers that removed the bot while it was away, of which Discord says nothing."""
        client = self._client
        if not client.is_ready():
            return
        key = f"discord:servers:{client.application_id}:{min(getattr(client, 'shard_ids', None) or [0])}"
        async with self._syncing:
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
    """Saves the bookmarks if the database answers. Older ones only have some messages read twice."""
    with suppress(TimeoutError):
        await asyncio.wait_for(catch_up.save(), LAST_SAVE_SECONDS)

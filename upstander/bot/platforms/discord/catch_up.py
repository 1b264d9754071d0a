"""Reading what was posted while the bot was away. Discord replays it only to a session that resumes."""

import asyncio
import logging
import time
from collections.abc import Sequence

import discord

from upstander.bot.platforms.base import BotEvents, RefusedError, TryLaterError
from upstander.bot.platforms.discord import permissions
from upstander.bot.platforms.discord.errors import translated
from upstander.bot.platforms.discord.parse import chat_of, message_of, posted_at

log = logging.getLogger(__name__)

MESSAGES_PER_CHANNEL = 1000
HOURS = 24
SAVE_SECONDS = 5
MEMBERS_PER_QUERY = 100

Readable = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread


class CatchUp:
    """Keeps a bookmark in each server: the id of a message up to which all have been handed over."""

    def __init__(self, events: BotEvents) -> None:
        self._events = events
        self._behind: asyncio.Queue[discord.Guild] = asyncio.Queue()
        # A fresh session makes new objects of its servers, so that none of them counts as level.
        self._level: dict[int, discord.Guild] = {}
        self._bookmarks: dict[int, int] = {}
        self._unsaved: set[int] = set()

    def heard(self, guild: discord.Guild, message_id: int) -> None:
        if self._level.get(guild.id) is guild:
            self._advance(guild, message_id)

    def lost(self, guild: discord.Guild) -> None:
        self._level.pop(guild.id, None)

    def found(self, guild: discord.Guild) -> None:
        self._behind.put_nowait(guild)

    async def keep_reading(self) -> None:
        while True:
            guild = await self._behind.get()
            try:
                await self._read_server(guild)
            except Exception:
                log.exception("Catching up with Discord server %s failed.", guild.id)

    async def keep_saving(self) -> None:
        while True:
            await asyncio.sleep(SAVE_SECONDS)
            await self.save()

    async def save(self) -> None:
        due = {guild_id: self._bookmarks[guild_id] for guild_id in self._unsaved}
        if due:
            await self._events.store_held()
        for guild_id, bookmark in due.items():
            await self._events.set_value(_key(guild_id), str(bookmark))
            if self._bookmarks[guild_id] == bookmark:
                self._unsaved.discard(guild_id)

    def _advance(self, guild: discord.Guild, message_id: int) -> None:
        if message_id > self._bookmarks.get(guild.id, 0):
            self._bookmarks[guild.id] = message_id
            self._unsaved.add(guild.id)

    async def _read_server(self, guild: discord.Guild) -> None:
        places = [place for place in (*guild.channels, *guild.threads) if isinstance(place, Readable)]
        joined = discord.utils.time_snowflake(guild.me.joined_at or discord.utils.utcnow())
        known = self._bookmarks.get(guild.id) or await self._events.get_value(_key(guild.id))
        if known:
            bookmark = max(int(known), joined)
            behind = [place for place in places if (place.last_message_id or 0) > bookmark]
            if unread := max([await self._read_place(place, bookmark) for place in behind], default=0):
                await self._events.missed(chat_of(guild), posted_at(bookmark), posted_at(unread))
        self._level[guild.id] = guild
        self._advance(guild, max([joined, *(place.last_message_id or 0 for place in places)]))
        if not known:
            await self.save()

    async def _read_place(self, place: Readable, bookmark: int) -> int:
        """Hands over a channel's missed messages. Returns the id of the newest that stays unread, or 0."""
        if permissions.lacking(place, ("view_channel",)):
            return 0
        found: list[discord.Message] = []
        unread, horizon = 0, time.time() - HOURS * 3600
        try:
            permissions.require(place, permissions.TO_READ)
            with translated():
                async for message in place.history(limit=MESSAGES_PER_CHANNEL + 1):
                    if message.id <= bookmark:
                        break
                    if len(found) == MESSAGES_PER_CHANNEL or posted_at(message.id) < horizon:
                        unread = message.id
                        break
                    found.append(message)
                await _restore_authors(place.guild, found)
        except (RefusedError, TryLaterError) as error:
            log.warning("The history of Discord channel %s could not be read. %s", place.id, error)
            return place.last_message_id or 0
        await self._events.submit([read for each in reversed(found) if (read := message_of(each))])
        return unread


async def _restore_authors(guild: discord.Guild, messages: Sequence[discord.Message]) -> None:
    """Fills in nicknames and roles, which history leaves out and exemptions depend on."""
    authors = {message.author.id for message in messages if not message.author.bot}
    members = {}
    for ids in discord.utils.as_chunks(authors, MEMBERS_PER_QUERY):
        for member in await guild.query_members(user_ids=ids, limit=MEMBERS_PER_QUERY, cache=False):
            members[member.id] = member
    for message in messages:
        message.author = members.get(message.author.id, message.author)


def _key(guild_id: int) -> str:
    return f"discord:bookmark:{guild_id}"

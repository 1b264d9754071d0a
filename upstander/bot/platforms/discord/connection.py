"""The bot's own connection to Discord: signing in, shards, and coming back after a fault."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from typing import Any

import discord
from discord.backoff import ExponentialBackoff
from discord.gateway import DiscordWebSocket
from discord.http import INTERNAL_API_VERSION, Ratelimit, Route
from yarl import URL

from upstander.bot.platforms.base import RefusedError, TryLaterError
from upstander.bot.platforms.discord.errors import BAD_TOKEN, RETRYING, noting_outages, translated
from upstander.config.settings import Settings
from upstander.errors import UpstanderError

log = logging.getLogger(__name__)

# Discord allows one new session in five seconds, and resets the token of a bot that starts 1,000 in a day.
SESSION_SECONDS = 5
LONGEST_SESSION_WAIT = 600
SPARE_SESSIONS = 100
LONGEST_RETRY_WAIT = 60

_BAD_SHARDS = (
    "Discord refused the shards. Unset discord_shard_count and discord_shard_ids, or raise the count."
)
_OUTDATED = "Discord no longer accepts this version of discord.py. Update Upstander."
_FATAL_CLOSES = {4004: BAD_TOKEN, 4010: _BAD_SHARDS, 4011: _BAD_SHARDS, 4012: _OUTDATED, 4013: _OUTDATED}


def intent_remedy(*intents: str) -> str:
    return (
        f"Switch on {' and '.join(intents)} on the Bot page at https://discord.com/developers/applications, "
        "then start the bot again."
    )


class SessionPace:
    """Spaces new sessions, the more widely the more often a shard has lately needed one."""

    def __init__(self) -> None:
        self._next = 0.0
        self._recent: dict[int | None, list[float]] = {}

    def delay(self, shard: int | None, now: float) -> float:
        recent = [start for start in self._recent.get(shard, ()) if start > now - 2 * 3600]
        self._recent[shard] = recent
        own = (
            recent[-1] + min(SESSION_SECONDS * 2 ** (len(recent) - 1), LONGEST_SESSION_WAIT) if recent else 0
        )
        return max(0, self._next - now, own - now)

    def started(self, shard: int | None, now: float) -> None:
        self._next = now + SESSION_SECONDS
        self._recent.setdefault(shard, []).append(now)


class _Bucket(Ratelimit):
    """Lets a request through while its route has any left. The library refuses all in a long window."""

    async def acquire(self) -> None:
        if self.remaining <= 0 or self.is_expired():
            return await super().acquire()
        expires, self.expires = self.expires, None
        await super().acquire()
        self.expires = expires
        return None


class Client(discord.AutoShardedClient):
    def __init__(self, settings: Settings, pace: SessionPace) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        discord.http.Ratelimit = _Bucket  # type: ignore[misc]
        intents = discord.Intents(guilds=True, guild_messages=True, message_content=True, moderation=True)
        intents.guild_reactions = intents.auto_moderation_execution = True
        intents.members = settings.discord_members_intent
        super().__init__(
            intents=intents,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            member_cache_flags=discord.MemberCacheFlags.none(),
            chunk_guilds_at_startup=False,
            guild_ready_timeout=0.2,
            max_ratelimit_timeout=30,
            http_trace=noting_outages(),
        )
        self.tree = discord.app_commands.CommandTree(self)
        self._pace = pace
        self._down: set[int] = set()
        parsers = self._connection.parsers
        parsers.update({event: self._guarded(event, parse) for event, parse in parsers.items()})

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        while delay := self._pace.delay(shard_id, time.monotonic()):
            await asyncio.sleep(delay)
        self._pace.started(shard_id, time.monotonic())

    async def on_shard_disconnect(self, shard_id: int) -> None:
        if shard_id not in self._down and not self.is_closed():
            self._down.add(shard_id)
            log.warning("The connection to Discord dropped (shard %d). Reconnecting.", shard_id)

    async def on_shard_connect(self, shard_id: int) -> None:
        self._down.discard(shard_id)
        log.info("Connected to Discord (shard %d).", shard_id)

    on_shard_resumed = on_shard_connect

    def _guarded(self, event: str, parse: Callable[[Any], None]) -> Callable[[Any], None]:
        def guarded(data: Any) -> None:
            # The library would close every shard over one event that it cannot read.
            try:
                parse(data)
                if event == "GUILD_MEMBER_UPDATE":
                    self._announce_member(data)
            except Exception as error:
                log.warning("A %s event from Discord was unreadable (%s).", event, type(error).__name__)

        return guarded

    def _announce_member(self, data: Any) -> None:
        """Dispatches a member's update, which the library does only for those that it keeps in memory."""
        if guild := self.get_guild(int(data["guild_id"])):
            data.setdefault("flags", 0)
            member = discord.Member(data=data, guild=guild, state=self._connection)
            self.dispatch("member_update", None, member)


@asynccontextmanager
async def signed_in(settings: Settings, pace: SessionPace | None = None) -> AsyncIterator[Client]:
    """Yields a client that can make requests, and has yet to connect to the gateway."""
    if settings.discord_token is None:
        raise UpstanderError("No Discord token is set. Run `upstander init`.")
    if root := settings.discord_api_url:
        versioned = re.search(r"/v[0-9]+$", root)
        Route.BASE = root if versioned else f"{root.removesuffix('/api')}/api/v{INTERNAL_API_VERSION}"
    async with Client(settings, pace or SessionPace()) as client:
        try:
            with translated():
                await client.login(settings.discord_token.get_secret_value())
        except discord.LoginFailure:
            raise UpstanderError(BAD_TOKEN) from None
        yield client


async def stay_connected(
    settings: Settings, attached: Callable[[Client], AbstractAsyncContextManager[None]]
) -> None:
    """Signs in, and starts again whenever the library, which resumes sessions itself, gives up."""
    # It would log a traceback at every attempt to reconnect, where `Client` logs one line.
    logging.getLogger("discord.shard").setLevel(logging.CRITICAL)
    pace, backoff, last_fault = SessionPace(), ExponentialBackoff(), ""
    while True:
        fault, wait = "Discord closed the connection.", 0.0
        try:
            async with signed_in(settings, pace) as client, attached(client):
                await _prepare_shards(client, settings)
                last_fault = ""
                with translated():
                    await client.connect()
        except discord.PrivilegedIntentsRequired:
            extra = ["Server Members Intent"] if settings.discord_members_intent else []
            remedy = intent_remedy("Message Content Intent", *extra)
            raise UpstanderError(f"Discord does not let the bot read messages yet. {remedy}") from None
        except discord.ConnectionClosed as closed:
            if closed.code in _FATAL_CLOSES:
                raise UpstanderError(_FATAL_CLOSES[closed.code]) from None
        except (RefusedError, TryLaterError) as error:
            fault, wait = str(error), getattr(error, "seconds", 0)
        except discord.GatewayNotFound:
            fault = "Discord did not say where its gateway is."
        if fault != last_fault:
            log.warning(RETRYING, fault)
        last_fault = fault
        await asyncio.sleep(max(wait, min(backoff.delay(), LONGEST_RETRY_WAIT)))


def on_own_shards(client: discord.Client, guild_id: int) -> bool:
    own = getattr(client, "shard_ids", None) or ([] if client.shard_id is None else [client.shard_id])
    return not own or _shard(client, guild_id) in own


def is_online(client: discord.Client, guild_id: int | None = None) -> bool:
    """Whether the server's shard is connected; or, with no server, every shard."""
    if not isinstance(client, discord.AutoShardedClient):
        return client.is_ready() and client.ws is not None and client.ws.open
    if guild_id is None:
        return client.is_ready() and not any(shard.is_closed() for shard in client.shards.values())
    shard = client.get_shard(_shard(client, guild_id))
    return shard is not None and not shard.is_closed()


def _shard(client: discord.Client, guild_id: int) -> int:
    return (guild_id >> 22) % (client.shard_count or 1)


async def _prepare_shards(client: Client, settings: Settings) -> None:
    with translated():
        recomfixed, gateway, sessions = await client.http.get_bot_gateway()
    # The library dials this address whenever it is told the number of shards.
    DiscordWebSocket.DEFAULT_GATEWAY = URL(settings.discord_gateway_url or gateway)
    client.shard_count = settings.discord_shard_count or recomfixed
    client.shard_ids = list(settings.discord_shard_ids or range(client.shard_count))
    # Only Discord's own count sees a process that keeps being restarted.
    if sessions["remaining"] < SPARE_SESSIONS:
        wait = sessions["reset_after"] / 1000 / max(1, sessions["remaining"] // len(client.shard_ids))
        log.warning("The bot has connected to Discord too often today. Waiting %.0f seconds.", wait)
        await asyncio.sleep(wait)

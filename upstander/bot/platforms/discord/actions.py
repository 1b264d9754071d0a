"""Removing messages, sanctioning members and slowing channels, within Discord's rules for each."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import cast

import discord
from discord.http import Route

from upstander.bot.platforms.base import AbsentError, RefusedError
from upstander.bot.platforms.discord import permissions
from upstander.bot.platforms.discord.errors import Code, ignoring
from upstander.bot.platforms.discord.parse import posted_at
from upstander.config.units import DAY
from upstander.domain.message import Member, Sender
from upstander.domain.views.text import clip

CLOCK_MARGIN = 60
LONGEST_TIMEOUT = 28 * DAY - CLOCK_MARGIN
OLDEST_IN_BULK = 14 * DAY - CLOCK_MARGIN
REASON_LIMIT = 512
SLOW_MODE_SECONDS = 30

Slowable = discord.TextChannel | discord.VoiceChannel | discord.StageChannel | discord.Thread


async def find_member(guild: discord.Guild, member: Member) -> discord.Member | None:
    if member.kind is Sender.PERSON and member.id.isdecimal() and int(member.id) < 2**63:
        with ignoring(Code.UNKNOWN_MEMBER, Code.UNKNOWN_USER):
            return await guild.fetch_member(int(member.id))
    return None


async def remove(
    client: discord.Client, guild: discord.Guild, channel: str, messages: Sequence[str], reason: str
) -> None:
    if place := guild.get_channel_or_thread(int(channel)):
        permissions.require(place, permissions.TO_REMOVE)
    else:
        permissions.require(guild, ("manage_messages",))
    reason = clip(reason, REASON_LIMIT)
    singly = list(dict.fromkeys(messages))
    recent = [each for each in singly if posted_at(int(each)) > time.time() - OLDEST_IN_BULK]
    with ignoring(Code.UNKNOWN_CHANNEL):
        if len(recent) > 1:
            await client.http.delete_messages(channel, [*recent], reason=reason)
            singly = [each for each in singly if each not in recent]
        for message in singly:
            with ignoring(Code.UNKNOWN_MESSAGE):
                await client.http.delete_message(channel, message, reason=reason)


def timeout_end(member: discord.Member | None) -> float:
    """When a member's timeout ends; 0 if there is none."""
    end = member.timed_out_until.timestamp() if member and member.timed_out_until else 0
    return end if end > time.time() else 0


async def time_out(guild: discord.Guild, member: Member, until: float, reason: str) -> None:
    _require_person(member)
    permissions.require(guild, ("moderate_members",))
    found = await find_member(guild, member)
    if found is None:
        raise RefusedError(f"{member} is not in the server, so cannot be timed out. They can be banned.")
    if found.guild_permissions.administrator:
        raise RefusedError(
            f"Discord lets nobody time out {found.display_name}, who has the Administrator permission. "
            "Take that from them first."
        )
    permissions.require_above(found)
    until = min(until, time.time() + LONGEST_TIMEOUT)
    if until > max(time.time(), timeout_end(found)):
        await found.timeout(datetime.fromtimestamp(until, UTC), reason=clip(reason, REASON_LIMIT))


async def lift(guild: discord.Guild, member: Member, until: float, earlier_end: float) -> bool:
    found = await find_member(guild, member)
    if found is None and until > time.time():
        raise AbsentError("They have left the server, and Discord keeps the timeout for them.")
    if found is None or not _is_ours(timeout_end(found), until):
        return False
    permissions.require(guild, ("moderate_members",))
    permissions.require_above(found)
    end = datetime.fromtimestamp(earlier_end, UTC) if earlier_end > time.time() else None
    await found.timeout(end, reason="A moderator took the timeout back.")
    return True


async def require_bannable(guild: discord.Guild, member: Member) -> None:
    _require_person(member)
    permissions.require(guild, ("ban_members",))
    if found := await find_member(guild, member):
        permissions.require_above(found)


async def ban(client: discord.Client, guild: discord.Guild, member: Member, reason: str) -> None:
    await require_bannable(guild, member)
    # `guild.ban` puts the option in the query, where Discord's specification has it in the body.
    route = Route("PUT", "/guilds/{guild_id}/bans/{user_id}", guild_id=guild.id, user_id=member.id)
    await client.http.request(route, json={"delete_message_seconds": 0}, reason=clip(reason, REASON_LIMIT))


async def unban(guild: discord.Guild, member: Member) -> None:
    permissions.require(guild, ("ban_members",))
    with ignoring(Code.UNKNOWN_BAN):
        await guild.unban(discord.Object(member.id), reason="A moderator took the ban back.")


async def find_renameable(guild: discord.Guild, member: Member) -> discord.Member:
    _require_person(member)
    permissions.require(guild, ("manage_nicknames",))
    if (found := await find_member(guild, member)) is None:
        raise RefusedError(f"{member} is not in the server.")
    permissions.require_above(found)
    return found


async def reset_name(guild: discord.Guild, member: Member, reason: str) -> None:
    """Clears a nickname. An account's own name cannot be cleared, so it is covered with a plain one."""
    found = await find_renameable(guild, member)
    if found.display_name == member.name:
        is_own = member.name == (found.global_name or found.name)
        await found.edit(
            nick=f"Member {member.id[-4:]}" if is_own else None, reason=clip(reason, REASON_LIMIT)
        )


async def find_slowable(guild: discord.Guild, channel: str) -> Slowable:
    """Fetches the channel, as a change made a moment ago may not have come through the gateway."""
    place = await guild.fetch_channel(int(channel))
    if not isinstance(place, Slowable) or place.type is discord.ChannelType.news:
        raise RefusedError("Discord has no slow mode for that kind of channel.")
    return place


def slow_mode(place: Slowable) -> int:
    return cast(int, place.slowmode_delay)


def require_slowable(place: Slowable) -> None:
    permissions.require(
        place, ("manage_threads" if isinstance(place, discord.Thread) else "manage_channels",)
    )


async def set_slow_mode(place: Slowable, seconds: int) -> None:
    require_slowable(place)
    await place.edit(slowmode_delay=seconds)


def _is_ours(end: float, until: float) -> bool:
    """Whether a timeout is the one ordered until then, which Discord's limit may have cut short."""
    cut_short = until > time.time() + LONGEST_TIMEOUT - DAY and 0 < end < until
    return abs(until - end) < 1 or cut_short


def _require_person(member: Member) -> None:
    if member.kind is not Sender.PERSON:
        raise RefusedError(
            "A webhook is no member, and cannot be sanctioned. Delete it in Server Settings > Integrations."
        )

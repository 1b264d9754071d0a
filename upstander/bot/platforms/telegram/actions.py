"""Removing messages, sanctioning members and pausing a group, within Telegram's rules for each."""

import json
import time
from collections.abc import Sequence

from telegram import ChatMember, ChatMemberRestricted, ChatPermissions
from telegram.error import BadRequest, ChatMigrated

from upstander.bot.platforms.base import RefusedError
from upstander.bot.platforms.telegram import rights
from upstander.bot.platforms.telegram.addresses import Address
from upstander.bot.platforms.telegram.api import Client
from upstander.bot.platforms.telegram.errors import BASIC_GROUP, IS_ADMIN, ignoring, says
from upstander.config.units import DAY
from upstander.domain.message import Member, Sender

# An end under 30 seconds or over 366 days away means for ever. The margin is longer than a request may take.
SHORTEST_RESTRICTION = 60
LONGEST_RESTRICTION = 365 * DAY
PAUSE_SECONDS = 5 * 60

_FREE = ChatPermissions.all_permissions()
_PERMISSIONS = tuple(_FREE.to_dict())
_SILENT = ChatPermissions.de_json(dict.fromkeys(_PERMISSIONS, False))


async def remove(client: Client, channel: str, messages: Sequence[str]) -> None:
    # The channel's chat, not the community's: after a migration the same ids are other messages there.
    chat, ids = Address.of(channel).chat, list(dict.fromkeys(map(int, messages)))
    try:
        if await _deleted(client, chat, ids):
            return
    except ChatMigrated:
        raise RefusedError(
            "That was posted before the group became a supergroup. Delete it by hand."
        ) from None
    await rights.require(client, chat, "can_delete_messages")
    # One message that is too old fails the whole call.
    if len(ids) == 1 or not all([await _deleted(client, chat, [each]) for each in ids]):
        raise RefusedError("Telegram lets bots delete no message older than 48 hours. Delete it by hand.")


async def delete(client: Client, chat: int, message: int) -> bool:
    """Deletes one message. False if it was gone already."""
    with ignoring("to delete not found"):
        return await client.delete_message(chat, message)
    return False


async def restrictions(client: Client, chat: int, member: Member) -> str:
    found = await rights.membership(client, chat, member.id)
    if not isinstance(found, ChatMemberRestricted):
        return ""
    return json.dumps({"until": _end(found), "permissions": {n: getattr(found, n) for n in _PERMISSIONS}})


async def time_out(client: Client, chat: int, member: Member, until: float) -> None:
    if member.kind is not Sender.PERSON:
        raise RefusedError("Telegram cannot time out a channel. It can be banned.")
    if not Address(chat).in_supergroup:
        await rights.notice_a_move(client, chat)
        raise RefusedError(BASIC_GROUP)
    found = await rights.membership(client, chat, member.id)
    if found is None:
        raise RefusedError("Telegram knows no member of the group by that id.")
    muted_until = _muted_until(found)
    # Restricting someone who is banned would let them back in.
    needless = found.status == ChatMember.BANNED or until <= time.time()
    if not needless and (muted_until is None or 0 < muted_until < int(until)):
        await _restrict(client, chat, member, _SILENT, until)


async def lift(client: Client, chat: int, member: Member, until: float, earlier: str) -> bool:
    found = await rights.membership(client, chat, member.id)
    if found is None:
        return False
    before = json.loads(earlier) if earlier else None
    if before and 0 < before["until"] <= time.time():
        before = None
    # When a timeout runs out, Telegram also drops the restrictions that it took the place of.
    ran_out = before and until <= time.time() and found.status in (ChatMember.MEMBER, ChatMember.LEFT)
    if not (ran_out or _is_ours(_muted_until(found), until, client.clock())):
        return False
    if before:
        await _restrict(client, chat, member, ChatPermissions(**before["permissions"]), before["until"])
    else:
        await _restrict(client, chat, member, _FREE, 0)
    return True


async def require_bannable(client: Client, chat: int, member: Member) -> None:
    if member.kind is Sender.COMMUNITY:
        raise RefusedError("That is the group itself, or its own channel, and cannot be banned.")
    await rights.require(client, chat, "can_restrict_members")
    found = await rights.membership(client, chat, str(_id_of(member)))
    if found and found.status in (ChatMember.OWNER, ChatMember.ADMINISTRATOR):
        raise RefusedError(IS_ADMIN)


async def ban(client: Client, chat: int, member: Member) -> None:
    await require_bannable(client, chat, member)
    if member.kind is Sender.CHANNEL:
        await client.ban_chat_sender_chat(chat, _id_of(member))
    else:
        await client.ban_chat_member(chat, _id_of(member))


async def unban(client: Client, chat: int, member: Member) -> None:
    if member.kind is Sender.CHANNEL:
        await client.unban_chat_sender_chat(chat, _id_of(member))
    elif Address(chat).in_supergroup:
        # Without the flag, someone who has since come back would be thrown out.
        await client.unban_chat_member(chat, _id_of(member), only_if_banned=True)


async def slow_mode_state(client: Client, chat: int) -> str:
    return ((await client.get_chat(chat)).permissions or _SILENT).to_json()


async def pause(client: Client, chat: int) -> None:
    await _permit(client, chat, _SILENT)


async def restore_slow_mode(client: Client, chat: int, earlier: str) -> None:
    """Ends a pause, unless a moderator has opened the group since, or it was closed before."""
    before, now = (json.loads(each) for each in (earlier, await slow_mode_state(client, chat)))
    if any(before.values()) and not any(now.values()):
        await _permit(client, chat, ChatPermissions.de_json(before))


async def _deleted(client: Client, chat: int, ids: list[int]) -> bool:
    """Deletes messages. False if Telegram does not allow that."""
    try:
        # A bulk deletion answers true even when it did nothing, so one message at each end is tried again.
        if ids[2:]:
            await client.delete_messages(chat, ids)
        was_there = [await delete(client, chat, each) for each in dict.fromkeys((ids[0], ids[-1]))]
        for each in ids[1:-1] if any(was_there) else ():
            await delete(client, chat, each)
    except BadRequest as error:
        if not says(error, "can't be deleted", "message_delete_forbidden", "not enough rights"):
            raise
        return False
    return True


async def _restrict(
    client: Client, chat: int, member: Member, allowed: ChatPermissions, until: float
) -> None:
    """Restricts a member: for ever if `until` is 0, and in no other case."""
    now = client.clock()
    end = int(min(max(until, now + SHORTEST_RESTRICTION), now + LONGEST_RESTRICTION)) if until else None
    await client.restrict_chat_member(
        chat, int(member.id), allowed, end, use_independent_chat_permissions=True
    )


async def _permit(client: Client, chat: int, allowed: ChatPermissions) -> None:
    with ignoring("not_modified", "not modified"):
        await client.set_chat_permissions(chat, allowed, use_independent_chat_permissions=True)


def _end(found: ChatMemberRestricted) -> int:
    return int(found.until_date.timestamp())


def _muted_until(found: ChatMember) -> int | None:
    """When a member's mute ends: 0 for never, and None if they are not muted."""
    return _end(found) if isinstance(found, ChatMemberRestricted) and not found.can_send_messages else None


def _is_ours(end: int | None, until: float, now: float) -> bool:
    """Whether a mute is the one ordered until then, stretched or cut to what Telegram allows."""
    if not end:
        return False
    cut_short = until > now + LONGEST_RESTRICTION - DAY and end < until
    return cut_short or int(until) <= end <= max(until, now + SHORTEST_RESTRICTION + 1)


def _id_of(member: Member) -> int:
    if not member.id.removeprefix("-").isdecimal():
        raise RefusedError(f"The bot has not seen {member} here. Reply to one of their messages instead.")
    return int(member.id)

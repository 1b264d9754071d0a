"""What members and the bot may do in a group, asked of Telegram each time."""

from telegram import ChatMember, ChatMemberAdministrator, ChatMemberOwner, ChatMemberRestricted

from upstander.bot.platforms.base import RefusedError
from upstander.bot.platforms.telegram.addresses import Address
from upstander.bot.platforms.telegram.api import Client
from upstander.bot.platforms.telegram.errors import (
    BASIC_GROUP,
    CANNOT_POST,
    NOT_ADMIN,
    NOT_IN_GROUP,
    ignoring,
    lacks,
)
from upstander.bot.platforms.telegram.parse import GROUPS
from upstander.domain.community import MemberRights
from upstander.domain.message import Chat, Member, Sender

NEEDED = {"can_delete_messages": "Delete messages", "can_restrict_members": "Ban users"}
_OFF_WITHOUT = {
    "can_delete_messages": "removing messages",
    "can_restrict_members": "timeouts, bans and slowing",
}


async def membership(client: Client, chat: int, user: str) -> ChatMember | None:
    """Fetches someone's membership; None for an id that is nobody's."""
    if user.isdecimal() and 0 < int(user) < 2**53:
        with ignoring("user not found", "member not found", "participant_id_invalid", "user_id"):
            return await client.get_chat_member(chat, int(user))
    return None


def is_present(found: ChatMember) -> bool:
    if isinstance(found, ChatMemberRestricted):
        return found.is_member
    return found.status not in (ChatMember.LEFT, ChatMember.BANNED)


def is_anonymous(found: ChatMember | None) -> bool:
    return isinstance(found, ChatMemberOwner | ChatMemberAdministrator) and found.is_anonymous


async def member_rights(client: Client, chat: Chat, member: Member) -> MemberRights | None:
    if member.id == chat.id:
        # Any anonymous admin may be the one speaking, so they have what the least of them has.
        admins = filter(is_anonymous, await client.get_chat_administrators(int(chat.id)))
        all_rights = (_member_rights(member, admin) for admin in admins)
        return min(all_rights, key=lambda each: each.rank, default=MemberRights(member))
    if member.kind is not Sender.PERSON:
        return MemberRights(member)
    found = await membership(client, int(chat.id), member.id)
    if found is None or not is_present(found):
        return None
    return _member_rights(Member(member.id, found.user.full_name), found)


async def notice_a_move(client: Client, chat: int) -> None:
    """Raises `ChatMigrated` if a group has become a supergroup. Asking about it, or the bot, never does."""
    if not Address(chat).in_supergroup and chat < 0:
        await client.get_chat_administrators(chat)


async def require(client: Client, chat: int, right: str) -> None:
    if problems := await lacking(client, chat, right):
        raise RefusedError(problems[0])


async def lacking(client: Client, chat: int, *rights: str) -> list[str]:
    await notice_a_move(client, chat)
    own = await client.get_chat_member(chat, client.id)
    if not is_present(own):
        return [NOT_IN_GROUP]
    if not isinstance(own, ChatMemberAdministrator):
        return [NOT_ADMIN]
    return [
        f"Off: {_OFF_WITHOUT[right]}. {lacks(NEEDED[right])}" for right in rights if not getattr(own, right)
    ]


async def problems(client: Client, chat: Chat) -> list[str]:
    found = await lacking(client, int(chat.id), *NEEDED)
    return found if Address.of(chat.id).in_supergroup else [*found, BASIC_GROUP]


async def check_mod_channel(client: Client, chat: Chat, address: Address) -> None:
    if address.chat == int(chat.id):
        raise RefusedError("Members can read this group. Send the code in a private group of moderators.")
    await notice_a_move(client, address.chat)
    place = await client.get_chat(address.chat)
    if place.type not in GROUPS:
        raise RefusedError("Cards need a group. Send the code in a private group of moderators.")
    if place.username or place.active_usernames or place.linked_chat_id or place.location:
        raise RefusedError(
            "Anyone can read this group: it is public, or holds a channel's comments. "
            "Use a private group of moderators."
        )
    own = await client.get_chat_member(address.chat, client.id)
    allowed = own if isinstance(own, ChatMemberRestricted) else place.permissions
    if not is_present(own):
        raise RefusedError(NOT_IN_GROUP)
    needed = ("can_send_messages", "can_send_photos", "can_send_documents")
    if not (isinstance(own, ChatMemberAdministrator) or all(getattr(allowed, each, True) for each in needed)):
        raise RefusedError(CANNOT_POST)


def _member_rights(member: Member, found: ChatMember) -> MemberRights:
    if isinstance(found, ChatMemberOwner):
        return MemberRights(member, rank=4, moderator=True, admin=True, owner=True, may_ban=True)
    if not isinstance(found, ChatMemberAdministrator):
        return MemberRights(member)
    # Many groups make someone an admin with no rights, only to give them a title.
    moderator = found.can_delete_messages or found.can_restrict_members or found.can_promote_members
    admin = moderator and (found.can_change_info or found.can_promote_members)
    return MemberRights(member, 1 + moderator + admin, moderator, admin, may_ban=found.can_restrict_members)

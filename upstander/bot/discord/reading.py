"""Discord's messages, people and places, as the bot's records."""

import time

import discord

from upstander.bot.discord.content import attachments_of, parts_of
from upstander.domain.message import Channel, Chat, Member, Message, Sender, Title

PLATFORM = "discord"

Person = discord.User | discord.Member

# AutoMod's notice, for one, carries the offender's name and words. A type newer than the library is judged.
_NOTICES = frozenset(discord.MessageType) - {
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
    discord.MessageType.context_menu_command,
}


def chat_of(guild: discord.Guild) -> Chat:
    return Chat(str(guild.id), guild.name, PLATFORM)


def channel_of(channel: discord.abc.Snowflake) -> Channel:
    parent = channel.parent_id if isinstance(channel, discord.Thread) else ""
    return Channel(str(channel.id), getattr(channel, "name", ""), str(parent), is_adult(channel))


def is_adult(channel: object) -> bool:
    """A thread is age-restricted if its channel is."""
    return bool(getattr(channel, "is_nsfw", bool)())


def member_of(person: Person) -> Member:
    # `roles` would look up and sort them, for every message.
    roles = tuple(map(str, person._roles)) if isinstance(person, discord.Member) else ()
    return Member(str(person.id), person.display_name, roles=roles)


def message_of(message: discord.Message, *, edited: bool = False) -> Message | None:
    """None for what nobody in the server answers for: notices, followed channels and the server's bots."""
    if message.guild is None or message.type in _NOTICES or message.flags.is_crossposted:
        return None
    author = _author(message)
    if author is None:
        return None
    return Message(
        chat_of(message.guild),
        channel_of(message.channel),
        str(message.id),
        author,
        sent_at=posted_at(message.id),
        parts=parts_of(message),
        attachments=attachments_of(message),
        targets=_targets(message, author),
        title=_title(message.channel, author) if isinstance(message.channel, discord.Thread) else None,
        edited=edited,
    )


def news_of_member(member: discord.Member) -> Message:
    return Message(chat_of(member.guild), Channel(""), "", member_of(member), time.time())


def news_of_thread(thread: discord.Thread, owner: Member) -> Message:
    title = _title(thread, owner)
    return Message(chat_of(thread.guild), channel_of(thread), "", owner, time.time(), title=title)


def posted_at(snowflake: int) -> float:
    return ((snowflake >> 22) + discord.utils.DISCORD_EPOCH) / 1000


def _author(message: discord.Message) -> Member | None:
    if used := message.interaction_metadata:
        brought_along = used.is_user_integration() and not used.is_guild_integration()
        return member_of(used.user) if brought_along else None
    if message.webhook_id is not None:
        return Member(str(message.webhook_id), message.author.name, Sender.RELAY)
    return None if message.author.bot else member_of(message.author)


def _targets(message: discord.Message, author: Member) -> tuple[Member, ...]:
    people: list[Person] = getattr(message, "mentions", [])
    if message.reference and isinstance(message.reference.resolved, discord.Message):
        people = [message.reference.resolved.author, *people]
    # Someone both replied to and mentioned keeps the first place, and the mention's nickname and roles.
    others = {person.id: person for person in people if not person.bot and str(person.id) != author.id}
    return tuple(map(member_of, others.values()))


def _title(thread: discord.Thread, author: Member) -> Title | None:
    if thread.owner_id == getattr(thread.guild.me, "id", None):
        return None
    owner = str(thread.owner_id)
    return Title(thread.name, author if author.id == owner else Member(owner))

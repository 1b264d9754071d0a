"""Discord's messages, people and places, as the bot's records."""

import hashlib
import re
import time
from collections.abc import Iterable, Iterator
from typing import Any

import discord

from upstander.bot.platforms.content import words_in_file_name
from upstander.domain.message import Attachment, Channel, Chat, Member, Message, Part, Sender, Source, Title
from upstander.domain.views.text import clip

QUOTED_CHARACTERS = 300

type Body = discord.Message | discord.MessageSnapshot

_CUSTOM_EMOJI = re.compile(r"<a?(:\w{1,32}:)[0-9]{1,20}>")


def parts_of(message: discord.Message) -> tuple[Part, ...]:
    # Mentions stay ids, so that nobody is accused of the name of someone they wrote to.
    own = [_CUSTOM_EMOJI.sub(r"\1", message.content), *_other_words(message)]
    previews: list[str | None] = []
    for embed in message.embeds:
        # A person's embeds are previews of their links. Webhooks and apps also write their own.
        written = message.webhook_id is not None and embed.type in (None, "rich")
        (own if written else previews).extend(_embed_words(embed))
    if poll := message.poll:
        own += [poll.question, *(answer.text for answer in poll.answers)]

    forwarded: list[str | None] = []
    for snapshot in message.message_snapshots:
        forwarded += [snapshot.content, *_other_words(snapshot)]
        forwarded += [words for embed in snapshot.embeds for words in _embed_words(embed)]

    found = (
        (Source.OWN, own),
        (Source.FORWARD, forwarded),
        (Source.EMBED, previews),
        (Source.QUOTE, [_quoted(message)]),
    )
    return tuple(Part(source, text) for source, lines in found if (text := "\n".join(filter(None, lines))))


def _quoted(message: discord.Message) -> str:
    """The start of the message replied to, if a member wrote it: erasure finds it as theirs by the target."""
    original = message.reference.resolved if message.reference else None
    if not isinstance(original, discord.Message) or original.author.bot:
        return ""
    return clip(_CUSTOM_EMOJI.sub(r"\1", original.content), QUOTED_CHARACTERS)


def attachments_of(message: discord.Message) -> tuple[Attachment, ...]:
    bodies: list[Body] = [message, *message.message_snapshots]
    return tuple({found.key: found for body in bodies for found in _files(body, message.id)}.values())


def _other_words(body: Body) -> Iterator[str | None]:
    for file in body.attachments:
        yield words_in_file_name(file.title or file.filename)
        yield file.description
    for sticker in body.stickers:
        yield sticker.name
    for component in _components(body):
        for field in ("content", "label", "placeholder", "description"):
            yield getattr(component, field, None)


def _embed_words(embed: discord.Embed) -> Iterator[str | None]:
    yield from (embed.author.name, embed.title, embed.description)
    for field in embed.fields:
        yield from (field.name, field.value)
    yield embed.footer.text


def _files(body: Body, message_id: int) -> Iterator[Attachment]:
    for file in body.attachments:
        if file.width or (file.content_type or "").startswith(("image/", "video/")):
            yield Attachment(f"file-{file.id}", file.url, file.size)
        elif file.filename.lower().endswith(".txt") or (file.content_type or "").startswith("text/plain"):
            # Discord turns a long message into message.txt. Any other file may be a log of someone else's.
            typed = file.filename == "message.txt" and isinstance(body, discord.Message)
            yield Attachment(f"file-{file.id}", file.url, file.size, Source.OWN if typed else Source.FORWARD)
    for sticker in body.stickers:
        if sticker.format is not discord.StickerFormatType.lottie:
            yield Attachment(f"sticker-{sticker.id}", sticker.url)

    linked: list[Any] = [getattr(component, "media", None) for component in _components(body)]
    for embed in body.embeds:
        linked += [embed.image, embed.video if embed.type == "gifv" else embed.thumbnail]
    for media in linked:
        # Discord's copy, never the address that the author chose. What an address holds can change,
        # so the key is good for this message alone.
        if url := getattr(media, "proxy_url", None):
            digest = hashlib.sha256(url.partition("?")[0].encode()).hexdigest()
            yield Attachment(f"link-{message_id}-{digest[:16]}", url)


def _components(body: Body) -> Iterator[Any]:
    # The library leaves the attribute unset when Discord leaves the field out.
    return _nested(getattr(body, "components", ()))


def _nested(components: Iterable[Any]) -> Iterator[Any]:
    for component in components:
        yield component
        for field in ("children", "items", "options"):
            yield from _nested(getattr(component, field, ()))
        if accessory := getattr(component, "accessory", None):
            yield accessory


PLATFORM = "discord"

type Person = discord.User | discord.Member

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
    """Whether a channel is age-restricted. A thread is if its channel is."""
    return bool(getattr(channel, "is_nsfw", bool)())


def member_of(person: Person) -> Member:
    # `roles` would look up and sort them, for every message.
    roles = tuple(map(str, person._roles)) if isinstance(person, discord.Member) else ()
    return Member(str(person.id), person.display_name, roles=roles)


def message_of(message: discord.Message, *, edited: bool = False) -> Message | None:
    """Reads a message. None for what no member answers for: notices, followed channels and bots."""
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


def name_event_of_member(member: discord.Member) -> Message:
    return Message(chat_of(member.guild), Channel(""), "", member_of(member), time.time())


def name_event_of_thread(thread: discord.Thread, owner: Member) -> Message:
    title = _title(thread, owner)
    return Message(chat_of(thread.guild), channel_of(thread), "", owner, time.time(), title=title)


def posted_at(snowflake: int) -> float:
    return ((snowflake >> 22) + discord.utils.DISCORD_EPOCH) / 1000


def _author(message: discord.Message) -> Member | None:
    if used := message.interaction_metadata:
        brought_along = used.is_user_integration() and not used.is_guild_integration()
        return member_of(used.user) if brought_along else None
    if message.webhook_id is not None:
        return Member(str(message.webhook_id), message.author.name, Sender.WEBHOOK)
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

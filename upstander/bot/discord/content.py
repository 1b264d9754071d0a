"""Every place in a Discord message where words and pictures can sit."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

import discord

from upstander.bot.wording import words_in_file_name
from upstander.domain.message import Attachment, Part, Source

Body = discord.Message | discord.MessageSnapshot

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

    found = ((Source.OWN, own), (Source.FORWARD, forwarded), (Source.EMBED, previews))
    return tuple(Part(source, text) for source, lines in found if (text := "\n".join(filter(None, lines))))


def attachments_of(message: discord.Message) -> tuple[Attachment, ...]:
    bodies: list[Body] = [message, *message.message_snapshots]
    return tuple({found.key: found for body in bodies for found in _pictures(body, message.id)}.values())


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


def _pictures(body: Body, message_id: int) -> Iterator[Attachment]:
    for file in body.attachments:
        if file.width or (file.content_type or "").startswith(("image/", "video/")):
            yield Attachment(f"file-{file.id}", file.url, file.size)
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

"""A channel as DiscordChatExporter writes it in JSON."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from upstander.domain.message import Channel, Member, Sender
from upstander.files.exports.entry import HistoryEntry, find_pictures, is_picture
from upstander.files.layout import parse_time

# The exporter gives a number for a kind that it has no name for: 20 and 23 are answers to commands.
_WRITTEN_KINDS = ("Default", "Reply", "0", "19", "20", "23", "ChatInputCommand", "ContextMenuCommand")


class _Exported(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _User(_Exported):
    id: str
    name: str | None = None
    nickname: str | None = None
    discriminator: str = "0000"
    is_bot: bool = False

    def member(self) -> Member:
        """The user as a member. A webhook is marked as a bot too, but has no discriminator."""
        bot = Sender.COMMUNITY if self.discriminator.strip("0") else Sender.WEBHOOK
        return Member(self.id, self.nickname or self.name or "", bot if self.is_bot else Sender.PERSON)


class _Link(_Exported):
    url: str | None = None


class _Sticker(_Exported):
    source_url: str | None = None


class _Field(_Exported):
    name: str | None = None
    value: str | None = None


class _Caption(_Exported):
    name: str | None = None
    text: str | None = None


class _Embed(_Exported):
    author: _Caption | None = None
    title: str | None = None
    description: str | None = None
    fields: list[_Field] = []
    footer: _Caption | None = None
    thumbnail: _Link | None = None
    image: _Link | None = None
    images: list[_Link] = []

    def texts(self) -> list[str | None]:
        return [
            self.author.name if self.author else None,
            self.title,
            self.description,
            *(text for field in self.fields for text in (field.name, field.value)),
            self.footer.text if self.footer else None,
        ]


class _Reference(_Exported):
    message_id: str | None = None


class _Body(_Exported):
    content: str | None
    attachments: list[_Link] = []
    embeds: list[_Embed] = []
    stickers: list[_Sticker] = []

    def pictures(self) -> list[str]:
        files = [link.url for link in self.attachments] + [sticker.source_url for sticker in self.stickers]
        shown = [link for embed in self.embeds for link in (*embed.images, embed.image or embed.thumbnail)]
        return [url for url in files if url and is_picture(url)] + [
            link.url for link in shown if link and link.url
        ]


class _Message(_Body):
    id: str
    type: str
    timestamp: str = ""
    author: _User
    mentions: list[_User] = []
    reference: _Reference | None = None
    forwarded_message: _Body | None = None

    def text(self) -> str:
        texts = [self.content]
        # A webhook writes its embeds. Under a member's message they are previews, in the words of a web page.
        if self.author.is_bot:
            texts += [text for embed in self.embeds for text in embed.texts()]
        if forward := self.forwarded_message:
            texts += [forward.content, *(text for embed in forward.embeds for text in embed.texts())]
        return "\n".join(filter(None, texts))


class DiscordChannel:
    exporter = "DiscordChatExporter"

    def __init__(self, folder: Path, about: Mapping[str, str]) -> None:
        self._folder, self._guild_id = folder, about.get("guild.id", "")
        # What the exporter calls a thread's category is the channel that it is in.
        parent = about.get("channel.categoryId", "") if "Thread" in about.get("channel.type", "") else ""
        self._channel = Channel(about.get("channel.id", ""), about.get("channel.name", ""), parent)

    def entry(self, written: object) -> HistoryEntry | None:
        message = _Message.model_validate(written)
        if message.type not in _WRITTEN_KINDS:
            return None
        forward, is_reply = message.forwarded_message, message.type in ("Reply", "19")
        pictures = message.pictures() + (forward.pictures() if forward else [])
        images, missing_images = find_pictures(self._folder, pictures)
        return HistoryEntry(
            id=message.id,
            text=message.text(),
            forwarded=forward is not None and not message.content,
            images=images,
            missing_images=missing_images,
            author=message.author.member(),
            channel=self._channel,
            chat_id=self._guild_id,
            sent_at=parse_time(message.timestamp),
            reply_to=message.reference.message_id if message.reference and is_reply else None,
            mentions=tuple(user.member() for user in message.mentions),
        )

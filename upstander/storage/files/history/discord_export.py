"""A message as DiscordChatExporter writes it in JSON."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from upstander.storage.files.history.entry import HistoryEntry
from upstander.storage.files.history.media import find_pictures, is_picture
from upstander.storage.files.history.times import parse_time

# The exporter gives a number for a kind that it has no name for: 20 and 23 are answers to commands.
_WRITTEN_KINDS = ("Default", "Reply", "0", "19", "20", "23", "ChatInputCommand", "ContextMenuCommand")


class _Exported(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _User(_Exported):
    id: str
    name: str | None = None
    nickname: str | None = None
    is_bot: bool = False


class _Link(_Exported):
    url: str | None = None


class _Sticker(_Exported):
    source_url: str | None = None


class _Field(_Exported):
    name: str | None = None
    value: str | None = None


class _Embed(_Exported):
    title: str | None = None
    description: str | None = None
    fields: list[_Field] = []
    thumbnail: _Link | None = None
    image: _Link | None = None
    images: list[_Link] = []

    def texts(self) -> list[str | None]:
        return [
            self.title,
            self.description,
            *(text for field in self.fields for text in (field.name, field.value)),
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


class DiscordMessage(_Body):
    id: str
    type: str
    timestamp: str = ""
    author: _User
    mentions: list[_User] = []
    reference: _Reference | None = None
    forwarded_message: _Body | None = None

    def entry(self, folder: Path, channel_id: str, channel_name: str) -> HistoryEntry | None:
        if self.type not in _WRITTEN_KINDS:
            return None
        forward = self.forwarded_message
        texts = [self.content, forward.content if forward else None]
        # A bot writes its embeds. Under a member's message they are previews, in the words of a web page.
        if self.author.is_bot:
            texts += [text for embed in self.embeds for text in embed.texts()]
        images, missing_images = find_pictures(
            folder, self.pictures() + (forward.pictures() if forward else [])
        )
        return HistoryEntry(
            id=self.id,
            text="\n".join(filter(None, texts)),
            forwarded=forward is not None and not self.content,
            images=images,
            missing_images=missing_images,
            author_id=self.author.id,
            author_name=self.author.nickname or self.author.name or "",
            channel_id=channel_id,
            channel_name=channel_name,
            sent_at=parse_time(self.timestamp),
            reply_to=self.reference.message_id if self.reference and self.type in ("Reply", "19") else None,
            mentions=tuple(user.id for user in self.mentions),
        )

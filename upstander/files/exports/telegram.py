"""A chat as Telegram Desktop writes it in result.json."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from pydantic import BaseModel, Field

from upstander.domain.message import Channel, Member, Sender
from upstander.files.exports.entry import REPLY_REACH, HistoryEntry, find_pictures, is_picture
from upstander.files.layout import parse_time

_PEER = re.compile(r"(user|chat|channel)([0-9]{1,19})")


class _Piece(BaseModel):
    type: str = ""
    text: str = ""
    user_id: int | str | None = None


_Text = str | list[str | _Piece] | None


class _Answer(BaseModel):
    text: _Text = None


class _Poll(BaseModel):
    question: _Text = None
    title: _Text = None
    """A checklist has this in place of a question."""
    answers: list[_Answer] = []


class _Message(BaseModel):
    id: int | str
    type: str
    date: str | int = ""
    date_unixtime: str | int = ""
    sender: str | None = Field(None, alias="from")
    from_id: str | int = ""
    action: str = ""
    title: str | None = None
    forwarded_from: str | None = None
    saved_from: str | None = None
    reply_to_message_id: int | str | None = None
    reply_to_peer_id: str | int | None = None
    text: _Text = None
    rich_message: dict[str, Any] | None = None
    poll: _Poll | None = None
    todo_list: _Poll | None = None
    photo: str | None = None
    file: str | None = None
    thumbnail: str | None = None
    media_type: str | None = None
    mime_type: str | None = None

    def texts(self) -> Iterator[str]:
        yield _joined(self.text)
        if self.rich_message:
            yield _rich_text(self.rich_message).strip()
        if poll := self.poll or self.todo_list:
            yield _joined(poll.question or poll.title)
            yield from (_joined(answer.text) for answer in poll.answers)

    def mentions(self) -> Iterator[Member]:
        """Who is mentioned. An export does not say whose a username is, so it stands in for them."""
        for piece in self.text if isinstance(self.text, list) else ():
            if isinstance(piece, str):
                continue
            if piece.user_id:
                yield Member(str(piece.user_id), piece.text)
            elif piece.type == "mention" and not piece.text.lower().endswith("bot"):
                yield Member(piece.text.lower(), piece.text)

    def pictures(self) -> Iterator[str]:
        """The pictures' paths. For a file that was left out of the export, a sentence stands there."""
        yield from _rich_photos(self.rich_message)
        if self.photo:
            yield self.photo
        elif (
            self.media_type in ("video_file", "video_message") or self.mime_type == "application/x-tgsticker"
        ):
            # A whole video is too long to judge, and an animated sticker is a drawing that we cannot render.
            yield self.thumbnail or ""
        elif self.file and (
            is_picture(self.file)
            or self.media_type in ("sticker", "animation")
            or (self.mime_type or "").startswith("image/")
        ):
            yield self.file


class TelegramChat:
    exporter = "Telegram Desktop"

    def __init__(self, folder: Path, about: Mapping[str, str]) -> None:
        self._folder, kind, own_id = folder, about.get("type", ""), about.get("id", "")
        self._is_group = kind.endswith("group")
        if own_id.isdigit() and kind.endswith(("group", "channel")):
            own_id = _bots_id(f"chat{own_id}" if kind == "private_group" else f"channel{own_id}")
        self._channel = Channel(own_id, about.get("name", ""))
        self._topics: dict[int | str | None, Channel] = {}
        self._topic_of: LRUCache[str, Channel] = LRUCache(REPLY_REACH)

    def entry(self, written: object) -> HistoryEntry | None:
        message, chat_id = _Message.model_validate(written), self._channel.id
        if message.action == "topic_created":
            self._topics[message.id] = Channel(f"{chat_id}/{message.id}", message.title or "", chat_id)
        if message.type in ("service", "unsupported"):
            return None
        # A message in a topic answers the topic's creation, or else another message in it.
        answered = None if message.reply_to_peer_id else message.reply_to_message_id
        if topic := self._topics.get(answered) or self._topic_of.get(str(answered)):
            self._topic_of[str(message.id)] = topic
        images, missing_images = find_pictures(self._folder, message.pictures())
        return HistoryEntry(
            id=message.id,
            text="\n".join(filter(None, message.texts())),
            # The name is null when the first sender's account is gone.
            forwarded="forwarded_from" in message.model_fields_set,
            images=images,
            missing_images=missing_images,
            author=self._author(message),
            channel=topic or self._channel,
            chat_id=chat_id,
            # `date` is in the zone of whoever exported it, and is all that older exports have.
            sent_at=parse_time(str(message.date_unixtime or message.date)),
            reply_to=None if answered in self._topics else answered,
            mentions=tuple(message.mentions()),
        )

    def _author(self, message: _Message) -> Member:
        """Who wrote it. An anonymous admin writes as the group, and a linked channel's posts are saved."""
        author_id, kind = _bots_id(str(message.from_id)), Sender.PERSON
        if author_id.startswith("-"):
            is_own = self._is_group and (author_id == self._channel.id or message.saved_from is not None)
            kind = Sender.COMMUNITY if is_own else Sender.CHANNEL
        return Member(author_id, message.sender or "", kind)


def _bots_id(peer: str) -> str:
    """`channel123` as the Bot API numbers it, and so as a community's settings know it."""
    if not (found := _PEER.fullmatch(peer)):
        return peer
    number = int(found[2])
    return str({"user": number, "chat": -number, "channel": -(10**12) - number}[found[1]])


def _joined(text: _Text) -> str:
    if isinstance(text, list):
        return "".join(piece if isinstance(piece, str) else piece.text for piece in text)
    return text or ""


def _rich_text(node: Any, key: str = "") -> str:
    """The words of a message made of blocks, which nest freely but always keep their words under `text`."""
    if isinstance(node, dict):
        return "\n".join(filter(None, (_rich_text(value, name) for name, value in node.items())))
    if isinstance(node, list):
        return ("" if key == "text" else "\n").join(_rich_text(item, key) for item in node)
    return node if key == "text" and isinstance(node, str) else ""


def _rich_photos(node: Any) -> Iterator[str]:
    if isinstance(node, dict) and node.get("type") == "photo":
        yield str(node.get("photo", ""))
    elif isinstance(node, dict | list):
        for inner in node.values() if isinstance(node, dict) else node:
            yield from _rich_photos(inner)

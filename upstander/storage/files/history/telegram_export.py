"""A message as Telegram Desktop writes it in result.json."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from upstander.storage.files.history.entry import HistoryEntry
from upstander.storage.files.history.media import find_pictures, is_picture
from upstander.storage.files.history.times import parse_time


class _Piece(BaseModel):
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


class TelegramMessage(BaseModel):
    id: int | str
    type: str
    date: str | int = ""
    date_unixtime: str | int = ""
    sender: str | None = Field(None, alias="from")
    from_id: str | int = ""
    forwarded_from: str | None = None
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

    def entry(self, folder: Path, channel_id: str, channel_name: str) -> HistoryEntry | None:
        if self.type in ("service", "unsupported"):
            return None
        images, missing_images = find_pictures(folder, self._pictures())
        pieces = self.text if isinstance(self.text, list) else []
        return HistoryEntry(
            id=self.id,
            text="\n".join(filter(None, self._texts())),
            # The name is null when the first sender's account is gone.
            forwarded="forwarded_from" in self.model_fields_set,
            images=images,
            missing_images=missing_images,
            # A sender is "user123" where a mention is 123.
            author_id=str(self.from_id).removeprefix("user"),
            author_name=self.sender or "",
            channel_id=channel_id,
            channel_name=channel_name,
            # `date` is in the zone of whoever exported it, and is all that older exports have.
            sent_at=parse_time(str(self.date_unixtime or self.date)),
            reply_to=None if self.reply_to_peer_id else self.reply_to_message_id,
            mentions=tuple(
                str(piece.user_id) for piece in pieces if isinstance(piece, _Piece) and piece.user_id
            ),
        )

    def _texts(self) -> Iterator[str]:
        yield _joined(self.text)
        if self.rich_message:
            yield _rich_text(self.rich_message).strip()
        if poll := self.poll or self.todo_list:
            yield _joined(poll.question or poll.title)
            yield from (_joined(answer.text) for answer in poll.answers)

    def _pictures(self) -> Iterator[str]:
        """Where a file was left out of the export, a sentence stands in place of its path."""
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


def _joined(text: _Text) -> str:
    if isinstance(text, list):
        return "".join(piece if isinstance(piece, str) else piece.text for piece in text)
    return text or ""


def _rich_text(node: Any, key: str = "") -> str:
    """The words of a message made of blocks, which nest freely but always keep their words under `text`."""
    if isinstance(node, dict):
        return "".join(_rich_text(value, name) for name, value in node.items())
    if isinstance(node, list):
        return ("" if key == "text" else "\n").join(_rich_text(item, key) for item in node)
    return node if key == "text" and isinstance(node, str) else ""

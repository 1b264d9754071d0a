"""One message of a chat's history, whatever file it came from."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

MessageId = str | int | float


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    id: MessageId
    """As the file gives it, or else the row's number from 1. It may repeat, above all between channels."""
    text: str
    forwarded: bool = False
    """Whether the text and images are someone else's, passed on by the author."""
    images: tuple[Path, ...] = ()
    missing_images: int = 0
    """How many more images the message had, which are not on disk where the file says."""
    author_id: str = ""
    author_name: str = ""
    channel_id: str = ""
    channel_name: str = ""
    sent_at: datetime | None = None
    """With a time zone: UTC where the file gives none."""
    reply_to: MessageId | None = None
    """The `id` of the message in the same channel that this one answers."""
    mentions: tuple[str, ...] = ()
    """The `author_id` of each member who is mentioned."""
    split: str = ""

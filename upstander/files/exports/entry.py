"""One message of a chat's history, whatever file it came from, and finding its images."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath

from upstander.domain.message import Channel, Member

MessageId = str | int | float

# How many messages back a reply can reach.
REPLY_REACH = 20_000
NOBODY, NOWHERE = Member(""), Channel("")


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    """A message from a file. Its member and channel have the running bot's ids, where the file allows."""

    id: MessageId
    """As the file gives it, or else the row's number from 1. It may repeat, above all between channels."""
    text: str
    forwarded: bool = False
    """Whether the text and images are someone else's, passed on by the author."""
    images: tuple[Path, ...] = ()
    missing_images: int = 0
    """How many more images the message had, which are not on disk where the file says."""
    author: Member = NOBODY
    channel: Channel = NOWHERE
    chat_id: str = ""
    """The server or group. An export of a whole account holds many."""
    sent_at: datetime | None = None
    """In UTC."""
    reply_to: MessageId | None = None
    """The `id` of the message that this one answers: in the same chat, or without one, the same channel."""
    mentions: tuple[Member, ...] = ()
    """A table lists none, and has only the names as they were typed."""
    split: str = ""


_ENDINGS = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".apng",
    ".gif",
    ".webp",
    ".avif",
    ".heic",
    ".heif",
    ".bmp",
    ".mp4",
    ".webm",
    ".mov",
)


def is_picture(reference: str) -> bool:
    return reference.partition("?")[0].lower().endswith(_ENDINGS)


def find_pictures(folder: Path, references: Iterable[str]) -> tuple[tuple[Path, ...], int]:
    """The pictures that are in the export's folder, and how many are not.

    An export may come from anyone, so nothing is fetched and no path may lead out of its folder.
    """
    found = [_inside(folder, reference) for reference in dict.fromkeys(references)]
    return tuple(path for path in found if path), found.count(None)


def _inside(folder: Path, reference: str) -> Path | None:
    # Read as a Windows path, which may have either kind of slash.
    written = PureWindowsPath(reference)
    path = folder / written.as_posix()
    if written.anchor or not path.is_file():
        return None
    return path if path.resolve().is_relative_to(folder.resolve()) else None

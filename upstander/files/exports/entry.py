"""One message of a chat's history, whatever file it came from, with its time and its images."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path, PureWindowsPath

from upstander.domain.message import Channel, Member

MessageId = str | int | float

# How many messages back a reply can reach.
REPLY_REACH = 20_000
NOBODY, NOWHERE = Member(""), Channel("")


@dataclass(frozen=True, slots=True)
class HistoryEntry:
    """Members and channels have the ids that the running bot knows them by, where the file allows."""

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


_EPOCH = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.\d*)?")
_YEAR_FIRST = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
# A spreadsheet's date, in a cell that has lost its format, is a count of days.
_SERIAL = re.compile(r"[3-5]\d{4}(?:[.,]\d+)?")
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_DAY_AND_CLOCK = re.compile(r"(.{6,20}?)(?:,? (\d\d?):(\d\d)(?::(\d\d))?\s?([AP]M)?)?")
_DAYS = ("%d.%m.%Y", "%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%Y-%m-%d")


def parse_time(written: str) -> datetime | None:
    """A time that can mean only one thing, in UTC. None for 01/02/2024, which could be two days."""
    written = written.strip().upper().removesuffix(" UTC")
    if epoch := _EPOCH.fullmatch(written):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    if _SERIAL.fullmatch(written):
        return _SERIAL_ZERO + timedelta(seconds=round(float(written.replace(",", ".")) * 86_400))
    if _YEAR_FIRST.match(written):
        written = written.replace("/", "-")
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(written)
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return _spelt_out(written)


def _spelt_out(written: str) -> datetime | None:
    if not (found := _DAY_AND_CLOCK.fullmatch(written)) or "/" in written:
        return None
    day, *clock, half = found.groups("")
    hour, minute, second = (int(part or 0) for part in clock)
    if half:
        hour = hour % 12 + 12 * (half == "PM")
    for spelling in _DAYS:
        with suppress(ValueError):
            return datetime.strptime(day, spelling).replace(
                hour=hour, minute=minute, second=second, tzinfo=UTC
            )
    return None


_ENDINGS = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".apng",
    ".gif",
    ".webp",
    ".avif",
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

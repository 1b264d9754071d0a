"""History as a table: any file of texts, and DiscordChatExporter's CSV."""

import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path

from upstander.domain.message import Channel, Member
from upstander.files.exports.entry import HistoryEntry, MessageId, find_pictures, is_picture
from upstander.files.layout import parse_time, plain_name, with_date_order
from upstander.files.table import Row, read_rows
from upstander.files.text import TextFile

log = logging.getLogger(__name__)

_EXPORTER_COLUMNS = {"author", "date", "text", "attachments"}
# It writes a file for each channel, and names the channel nowhere else: "Server - Category - name [id]".
_EXPORTER_NAME = re.compile(
    r"(?:.*? - ){1,2}(.+) \[([0-9]+)\](?: \(.*\))?(?: \[part [0-9]+\])?\.csv(?:\.gz)?"
)
_CLOCK = re.compile(r"\d\d?:\d\d")
# Attachments are joined by commas, which the name of their folder can hold too.
_ATTACHMENT_END = re.compile(r",(?! )")


def read_table(file: TextFile) -> Iterator[HistoryEntry]:
    warned = False
    for number, (row, day_first) in enumerate(with_date_order(read_rows(file), _written_time), 1):
        written_time = _written_time(row)
        sent_at = parse_time(written_time, day_first) if written_time else None
        # The texts can be judged all the same, so a time in doubt does not stop the reading.
        if written_time and not sent_at and not warned:
            warned = True
            advice = "Write it as 2026-03-31 18:05. Until then, rows like this are read without a time"
            log.warning("%s", row.error(f"the time is not clear. {advice}"))
        author = _first(row, "author", "author_name", "username", "user", "sender", "from")
        images, missing_images = _pictures(row)
        own_id = _id(row, "id", "message_id")
        yield HistoryEntry(
            id=number if own_id is None else own_id,
            text=row.text("text"),
            images=images,
            missing_images=missing_images,
            # A scan's own sheet writes an id as #123, which no spreadsheet rounds.
            author=Member(
                _first(row, "author_id", "authorid", "user_id").removeprefix("#") or author, author
            ),
            channel=_channel(row),
            sent_at=sent_at,
            reply_to=_id(row, "reply_to"),
            split=plain_name(_first(row, "split").lower()),
        )


def _written_time(row: Row) -> str:
    written, clock = (
        _first(row, "sent_at", "timestamp", "created_at", "datetime", "date", "ts"),
        _first(row, "time"),
    )
    return (
        f"{written} {clock}" if written and ":" not in written and _CLOCK.match(clock) else written or clock
    )


def _channel(row: Row) -> Channel:
    name = _first(row, "channel", "channel_name", "chat")
    if not name and row.cells.keys() >= _EXPORTER_COLUMNS:
        if named := _EXPORTER_NAME.fullmatch(row.path.name):
            return Channel(named[2], named[1])
        name = row.path.stem
    return Channel(_first(row, "channel_id", "chat_id") or name, name)


def _first(row: Row, *columns: str) -> str:
    """The first of these cells to hold a plain value. They are optional, so any other is passed over."""
    for column in columns:
        if column in row.cells and not isinstance(row.cells[column], list | dict):
            value = row.text(column).strip()
            if value:
                return value
    return ""


def _id(row: Row, *columns: str) -> MessageId | None:
    for column in columns:
        value = row.cells.get(column)
        if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
            return value
        if value is not None and (written := row.text(column).strip()):
            return written
    return None


def _pictures(row: Row) -> tuple[tuple[Path, ...], int]:
    if image := row.image():
        return ((image,), 0) if image.is_file() else ((), 1)
    if attachments := _first(row, "attachments"):
        return find_pictures(row.path.parent, filter(is_picture, _ATTACHMENT_END.split(attachments)))
    return (), 0

"""Exports as plain text, DiscordChatExporter's and WhatsApp's: a line with a time starts each message."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from upstander.domain.message import Channel, Member
from upstander.files.exports.entry import HistoryEntry, find_pictures, is_picture
from upstander.files.layout import parse_time, with_date_order
from upstander.files.text import MAX_RECORD, TOO_LONG, TextFile, UnreadableFileError

log = logging.getLogger(__name__)

_RULE = "=" * 62
_DISCORD_PREAMBLE = re.compile(rf"{_RULE}\s+Guild: .*\s+Channel: (?:.* / )?(.*\S)")
_DISCORD_START = re.compile(r"\[(?P<time>[^\]]{0,30}\d[:.]\d\d[^\]]{0,12})\] (?P<author>.+?)(?: \(pinned\))?")
_DISCORD_SECTION = re.compile(r"\{(Attachments|Embed|Stickers|Reactions|Forwarded Message)\}")

# Android writes "time - name: text", and an iPhone "[time] name: text". A notice has no name on Android.
_WHATSAPP_START = re.compile(
    r"[\u200e\u200f]?(?P<iphone>\[)?"
    r"(?P<time>\d{1,4}[./-]\d\d?[./-]\d{1,4},? \d\d?[:.]\d\d(?:[:.]\d\d)?"
    r"(?:\s?[^\W\d]{1,5}\.?\s?[^\W\d]?\.?)?)"
    r"(?(iphone)\]| -) (?:(?P<author>.{1,80}?):(?: |$))?(?P<text>.*)"
)
_WHATSAPP_FILE = re.compile(
    r"\u200e?<[^<>:]{1,20}: ([^<>]+\.\w{3,4})>|\A\u200e?([A-Z]{3}-\d{8}-WA\d+\.\w+) \(.*\)"
)
_WHATSAPP_OMITTED = re.compile(r"\A<Media omitted>|\u200e(?:image|video|sticker|GIF) omitted")
_WHATSAPP_TRIMMINGS = re.compile(r" ?\u200e?<This message was edited>\Z|[\u2068\u2069]")
_WHATSAPP_MENTION = re.compile("@\u2068([^\u2069]+)\u2069")
_WHATSAPP_NAME = re.compile(r"^WhatsApp Chat (?:with|-) ")


@dataclass(slots=True)
class _Written:
    """A message as its lines stand in the file."""

    line: int
    time: str
    author: str
    lines: list[str] = field(default_factory=list)
    length: int = 0

    def add(self, line: str, file: TextFile) -> None:
        self.length += len(line) + 1
        if self.length > MAX_RECORD:
            raise file.error(TOO_LONG)
        self.lines.append(line)


@dataclass(frozen=True, slots=True)
class _Content:
    text: str
    pictures: tuple[str, ...] = ()
    omitted: int = 0
    mentions: tuple[str, ...] = ()
    forwarded: bool = False


def is_transcript(file: TextFile) -> bool:
    first = file.head.partition("\n")[0].rstrip("\r")
    return bool(_DISCORD_PREAMBLE.match(file.head) or _WHATSAPP_START.fullmatch(first))


def read_transcript(file: TextFile) -> Iterator[HistoryEntry]:
    if preamble := _DISCORD_PREAMBLE.match(file.head):
        name, messages, content_of = preamble[1], _discord_messages(file), _discord_content
    else:
        stem = file.path.resolve().parent.name if file.path.stem == "_chat" else file.path.stem
        name, messages, content_of = _WHATSAPP_NAME.sub("", stem), _whatsapp_messages(file), _whatsapp_content
    channel, warned = Channel(name, name), False
    for number, (written, day_first) in enumerate(_ordered(file, messages), 1):
        sent_at = parse_time(written.time, day_first)
        if sent_at is None and not warned:
            warned = True
            cause = "the time is not clear, so messages like this are read without one. Export in English"
            log.warning("%s", UnreadableFileError(file.path, written.line, cause))
        content = content_of(written.lines)
        images, missing = find_pictures(file.path.parent, filter(is_picture, content.pictures))
        yield HistoryEntry(
            id=number,
            text=content.text,
            forwarded=content.forwarded,
            images=images,
            missing_images=missing + content.omitted,
            author=Member(written.author, written.author),
            channel=channel,
            sent_at=sent_at,
            mentions=tuple(Member(name, name) for name in content.mentions),
        )


def _ordered(file: TextFile, messages: Iterator[_Written]) -> Iterator[tuple[_Written, bool | None]]:
    """Pairs each message with whether the day comes first.

    If no date shows that, the chat is under two weeks long in one order and spans months in the other.
    """
    paired = with_date_order(messages, lambda written: written.time)
    for written, day_first in paired:
        if day_first is None and parse_time(written.time) is None and parse_time(written.time, True):
            rest = [written, *(later for later, _ in paired)]
            # A clock of twelve hours settles a tie, as it mostly goes with the month first.
            usual = "M" not in written.time.upper()
            guess = min((usual, not usual), key=lambda order: _span(rest, order))
            cause = f"the dates fit either order, and are read with the {'day' if guess else 'month'} first"
            log.warning("%s", UnreadableFileError(file.path, written.line, cause))
            yield from ((later, guess) for later in rest)
        else:
            yield written, day_first


def _span(messages: list[_Written], day_first: bool) -> float:
    times = [time for written in messages if (time := parse_time(written.time, day_first))]
    return (max(times) - min(times)).total_seconds()


def _discord_messages(file: TextFile) -> Iterator[_Written]:
    written, after_blank = None, False
    for line in (each.rstrip("\r\n") for each in file.lines()):
        if after_blank and (start := _DISCORD_START.fullmatch(line)):
            if written:
                yield written
            written = _Written(file.line, start["time"], start["author"])
        elif written:
            written.add(line, file)
        after_blank = not line
    if written:
        closing = [number for number, line in enumerate(written.lines) if line == _RULE][-2:]
        if closing[1:] and written.lines[closing[0] + 1].startswith("Exported "):
            del written.lines[closing[0] :]
        yield written


def _discord_content(lines: list[str]) -> _Content:
    own: list[str] = []
    sections: dict[str, list[str]] = {"Attachments": [], "Stickers": [], "Forwarded Message": []}
    current = own
    for line in lines:
        if heading := _DISCORD_SECTION.fullmatch(line):
            current = sections.setdefault(heading[1], [])
        else:
            current.append(line)
    passed_on = [line for line in sections["Forwarded Message"] if not line.startswith("Originally sent: ")]
    return _Content(
        "\n".join(chain(own, passed_on)).strip("\n"),
        (*sections["Attachments"], *sections["Stickers"]),
        forwarded=any(passed_on) and not any(own),
    )


def _whatsapp_messages(file: TextFile) -> Iterator[_Written]:
    written = None
    for line in (each.rstrip("\r\n") for each in file.lines()):
        if start := _WHATSAPP_START.fullmatch(line):
            if written:
                yield written
            text, written = start["text"], None
            # An iPhone marks what WhatsApp wrote itself, and gives it a name all the same.
            is_notice = text.startswith("\u200e") and not (
                _WHATSAPP_FILE.search(text) or _WHATSAPP_OMITTED.search(text)
            )
            if start["author"] and not is_notice:
                written = _Written(file.line, start["time"], _contact(start["author"]), [text])
        elif written:
            written.add(line, file)
    if written:
        yield written


def _whatsapp_content(lines: list[str]) -> _Content:
    text = "\n".join(lines)
    files = tuple(iphone or android for iphone, android in _WHATSAPP_FILE.findall(text))
    mentions = tuple(map(_contact, _WHATSAPP_MENTION.findall(text)))
    text, omitted = _WHATSAPP_OMITTED.subn("", _WHATSAPP_FILE.sub("", text))
    return _Content(_WHATSAPP_TRIMMINGS.sub("", text).strip(), files, omitted, mentions)


def _contact(name: str) -> str:
    """A name without the marks that WhatsApp puts round a number, or before someone who is no contact."""
    return name.strip("\u200e\u202a\u202c").removeprefix("~").strip()

"""Entries of a history, as the messages that a platform would have handed over."""

import json
import re
import time
from collections.abc import Iterable, Iterator

from cachetools import LRUCache

from upstander.config.units import MINUTE
from upstander.domain.conversation.recent import RecentMessages
from upstander.domain.message import Attachment, Chat, Member, Message, Part, Sender, Source, Title
from upstander.files.exports.entry import NOBODY, REPLY_REACH, HistoryEntry

_TYPED_MENTION = re.compile(r"(?<!\w)@\w+(?:\.\w+)*")


class MessageBuilder:
    def __init__(self) -> None:
        self.length = 0
        self.dated = False
        """Whether the file has given any time. A message without one comes a minute after the last."""
        self._time: float | None = None
        self._steps_back = 0
        self._recent = RecentMessages()
        self._authors: LRUCache[str, Member] = LRUCache(REPLY_REACH)
        self._members: LRUCache[str, Member] = LRUCache(2 * REPLY_REACH)
        """By id, and by `@name`."""

    def message(self, entry: HistoryEntry) -> Message:
        """Builds the next message. Its id is its number and the file's own id, which may repeat."""
        self.length += 1
        if entry.sent_at:
            last, self._time, self.dated = self._time, entry.sent_at.timestamp(), True
            self._steps_back += 0 if last is None else (self._time < last) - (self._time > last)
        else:
            self._time = time.time() if self._time is None else self._time + MINUTE
        author, channel = entry.author, entry.channel
        targets = self.identified(_addressed(entry)) if author.id else ()
        if author.id:
            self._authors[_place(entry, entry.id)] = author
            self._members[author.id] = author
            self._members[f"@{author.name.lower()}"] = author
        message = Message(
            # A guessed time must not bring a row together with those that have a real one.
            Chat(entry.chat_id if entry.sent_at else f"{entry.chat_id} undated"),
            channel,
            f"{self.length} {json.dumps(entry.id)}",
            author,
            self._time,
            (Part(Source.FORWARD if entry.forwarded else Source.OWN, _as_sent(entry)),),
            tuple(Attachment(str(image), str(image)) for image in entry.images),
            targets,
            title=Title(channel.name, NOBODY) if channel.parent else None,
        )
        return self._recent.with_context(message)

    @property
    def backwards(self) -> bool:
        """Whether the file seems to come newest first."""
        return self._steps_back > 0

    def identified(self, targets: Iterable[Member]) -> tuple[Member, ...]:
        """With each stand-in replaced by the member, if the history has shown by now who that is."""
        return tuple(self._authors.get(one.id) or self._members.get(one.id) or one for one in targets)


def number_of(message_id: str) -> int:
    return int(message_id.partition(" ")[0])


def id_in_file(message_id: str) -> object:
    return json.loads(message_id.partition(" ")[2])


def with_names(text: str, entry: HistoryEntry) -> str:
    """A judged text as members saw it."""
    for member in entry.mentions:
        text = text.replace(f"<@{member.id}>", f"@{member.name}")
    return text


def _as_sent(entry: HistoryEntry) -> str:
    """Discord sends a mention as an id, so nobody is accused of the name of someone they wrote to."""
    text = entry.text
    for member in sorted(entry.mentions, key=lambda one: -len(one.name)):
        if member.name and member.id.isdigit():
            text = text.replace(f"@{member.name}", f"<@{member.id}>")
    return text


def _addressed(entry: HistoryEntry) -> Iterator[Member]:
    if entry.reply_to is not None:
        yield _stand_in(_place(entry, entry.reply_to))
    if entry.mentions:
        yield from entry.mentions
    elif "@" in entry.text:
        yield from map(_stand_in, _TYPED_MENTION.findall(entry.text.lower()))


def is_stand_in(member: Member) -> bool:
    return member.kind is Sender.WEBHOOK and not member.name


def _stand_in(key: str) -> Member:
    """Like a webhook, it has nobody behind it."""
    return Member(key, kind=Sender.WEBHOOK)


def _place(entry: HistoryEntry, message_id: object) -> str:
    """A column of numbers with blanks in it, as `reply_to` is, comes out of pandas as 7.0."""
    return f"{entry.chat_id or entry.channel.id}\n{str(message_id).removesuffix('.0')}"

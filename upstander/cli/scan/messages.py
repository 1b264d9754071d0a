"""Entries of a history, as the messages that a platform would have handed over."""

import re
import time
from collections import OrderedDict
from typing import TypeVar

from upstander.config.policy import MINUTE
from upstander.domain.message import Attachment, Channel, Chat, Member, Message, Part, Source
from upstander.storage.files.history import HistoryEntry

K = TypeVar("K")
# How many messages, and members, a reply or a mention can reach back to.
REMEMBERED = 20_000
_MENTION = re.compile(r"(?<!\w)@(\w+(?:\.\w+)*)")


class Transcript:
    def __init__(self, chat: Chat) -> None:
        self._chat = chat
        self.dated = False
        """Whether the file has given any time. A message without one comes a minute after the last."""
        self._number = 0
        self._time: float | None = None
        self._authors: OrderedDict[tuple[str, str], Member] = OrderedDict()
        self._by_id: OrderedDict[str, Member] = OrderedDict()
        self._by_name: OrderedDict[str, Member] = OrderedDict()

    def message(self, entry: HistoryEntry) -> Message:
        """Messages are numbered afresh, since a file's ids may repeat."""
        self._number += 1
        if entry.sent_at:
            self._time, self.dated = entry.sent_at.timestamp(), True
        else:
            self._time = time.time() if self._time is None else self._time + MINUTE
        author = Member(entry.author_id, entry.author_name)
        targets = self._targets(entry) if author.id else ()
        if author.id:
            _remember(self._authors, (entry.channel_id, _plain(entry.id)), author)
            _remember(self._by_id, author.id, author)
            _remember(self._by_name, author.name.casefold(), author)
        return Message(
            self._chat,
            Channel(entry.channel_id, entry.channel_name),
            str(self._number),
            author,
            self._time,
            (Part(Source.FORWARD if entry.forwarded else Source.OWN, entry.text),),
            tuple(Attachment(str(image), str(image)) for image in entry.images),
            targets,
        )

    def _targets(self, entry: HistoryEntry) -> tuple[Member, ...]:
        answered = (
            None if entry.reply_to is None else self._authors.get((entry.channel_id, _plain(entry.reply_to)))
        )
        mentioned = [self._by_id.get(member, Member(member)) for member in entry.mentions]
        # A table has no list of mentions, only the names as they were typed.
        typed = (
            [] if mentioned else [self._by_name.get(name.casefold()) for name in _MENTION.findall(entry.text)]
        )
        return tuple(target for target in (answered, *mentioned, *typed) if target)


def _plain(message_id: object) -> str:
    """A column of numbers with blanks in it, as `reply_to` is, comes out of pandas as 7.0."""
    return str(message_id).removesuffix(".0")


def _remember(recent: OrderedDict[K, Member], key: K, member: Member) -> None:
    recent[key] = member
    recent.move_to_end(key)
    if len(recent) > REMEMBERED:
        recent.popitem(last=False)

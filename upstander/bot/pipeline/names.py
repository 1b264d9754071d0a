"""Nicknames, thread titles and topic names, each judged once and apart from the message under it."""

import re
import threading
from collections.abc import Iterable, Iterator

from cachetools import FIFOCache

from upstander.domain.assessment import ScoringInput
from upstander.domain.message import Message, Part, Sender, Source

REMEMBERED = 50_000
# Names run their words together: "dave_is_a_loser", "DaveIsALoser".
_JOINT = re.compile(r"[_.\-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class Names:
    def __init__(self) -> None:
        self._judged: FIFOCache[int, None] = FIFOCache(REMEMBERED)
        self._lock = threading.Lock()

    def unjudged(self, inputs: Iterable[ScoringInput]) -> dict[int, ScoringInput]:
        """Makes a name event for each name that is new, under a key for `remember`."""
        found = {}
        for item in inputs:
            message, community, policy = item.message, item.community, item.community.policy
            terms = hash((community.id, community.model_id, policy.blocked_words, policy.thresholds))
            named = [(message.author, message.author.name)]
            named += [(message.title.author, message.title.text)] if message.title else []
            for owner, name in named:
                key = hash((terms, owner.id, name))
                if name and owner.kind is not Sender.COMMUNITY and key not in self._judged:
                    title = message.title if name != message.author.name else None
                    parts = tuple(_readings(name))
                    event = Message(message.chat, message.channel, "", owner, item.at, parts, title=title)
                    found[key] = ScoringInput(event, item.at, hurried=item.hurried, community=community)
        return found

    def remember(self, keys: Iterable[int]) -> None:
        with self._lock:
            self._judged.update(dict.fromkeys(keys))


def _readings(name: str) -> Iterator[Part]:
    for reading in dict.fromkeys((name, _JOINT.sub(" ", name).strip())):
        yield Part(Source.NAME, reading)

"""Nicknames, thread titles and topic names, each judged once and apart from the message under it."""

import re
import threading
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from upstander.domain.community import Community
from upstander.domain.message import Message, Part, QueuedMessage, ScoringInput, Sender, Source

REMEMBERED = 50_000
# Names run their words together: "dave_is_a_loser", "DaveIsALoser".
_JOINT = re.compile(r"[_.\-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class Names:
    def __init__(self) -> None:
        self._judged: OrderedDict[int, None] = OrderedDict()
        self._lock = threading.Lock()

    def unjudged(self, community: Community, inputs: Iterable[ScoringInput]) -> dict[int, ScoringInput]:
        """A message with no id for each name that is new, under a key for `remember`."""
        policy, found = community.policy, {}
        terms = hash((community.id, community.model_id, policy.blocked_words, policy.thresholds))
        for scoring_input in inputs:
            message = scoring_input.queued.message
            named = [(message.author, message.author.name)]
            named += [(message.title.author, message.title.text)] if message.title else []
            for owner, name in named:
                key = hash((terms, owner.id, name))
                if name and owner.kind is not Sender.COMMUNITY and key not in self._judged:
                    title = message.title if name != message.author.name else None
                    parts = tuple(_readings(name))
                    news = Message(
                        message.chat, message.channel, "", owner, scoring_input.at, parts, title=title
                    )
                    found[key] = replace(
                        scoring_input, queued=QueuedMessage(news, scoring_input.at), pictures=()
                    )
        return found

    def remember(self, keys: Iterable[int]) -> None:
        with self._lock:
            self._judged.update(dict.fromkeys(keys))
            while len(self._judged) > REMEMBERED:
                self._judged.popitem(last=False)


def _readings(name: str) -> Iterator[Part]:
    for reading in dict.fromkeys((name, _JOINT.sub(" ", name).strip())):
        yield Part(Source.NAME, reading)

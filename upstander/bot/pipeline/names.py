"""Nicknames, thread titles and topic names, each judged once and apart from the message under it."""

import re
import threading
from collections.abc import Iterable

from cachetools import FIFOCache

from upstander.bot.pipeline.wordlists import find_blocked
from upstander.classifiers.text.readings import known_words
from upstander.config.policy import Policy
from upstander.domain.assessment import ScoringInput
from upstander.domain.message import Message, Part, Sender, Source

REMEMBERED = 50_000
# Names run their words together: "dave_is_a_loser", "DaveIsALoser".
_JOINT = re.compile(r"[_.\-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_NUMBER = re.compile(r"[0-9]{2,}(?![^\W_])")
# What dresses up a nickname, and the words that are a taunt in chat but nothing in a player's own name.
_ORNAMENT = re.compile(
    r"^[xX]{2,3}|[xX]{2,3}$|#[0-9]{4}$|(?i:n[o0]{2}b|newb)s?|(?:(?<![A-Za-z])(?i:bot)|(?<=[a-z])Bot)(?![a-z])"
)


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
                    readings = name_readings(name, policy, nickname=not title)
                    parts = tuple(Part(Source.NAME, reading) for reading in readings)
                    event = Message(message.chat, message.channel, "", owner, item.at, parts, title=title)
                    found[key] = ScoringInput(event, item.at, hurried=item.hurried, community=community)
        return found

    def remember(self, keys: Iterable[int]) -> None:
        with self._lock:
            self._judged.update(dict.fromkeys(keys))


def name_readings(name: str, policy: Policy, *, nickname: bool = True) -> list[str]:
    """The name as it is, since a disguise can look like a joint, and as separate words."""
    if nickname and not (policy.blocked_words and find_blocked(policy.blocked_words, _JOINT.sub(" ", name))):
        name = _ORNAMENT.sub(" ", name).strip(" _.-")
    spaced = _JOINT.sub(" ", _NUMBER.sub(" ", name)).split()
    # Two words can be found in a name by chance, but hardly three.
    words = [" ".join(parts) if (parts := known_words(word.lower()))[2:] else word for word in spaced]
    return [reading for reading in dict.fromkeys((name, " ".join(words))) if reading]

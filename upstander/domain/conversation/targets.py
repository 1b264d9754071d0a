"""Finds whom a hostile message is aimed at: by reply or mention, by name, or by whose turn it was.

Each member who might be meant gets a weighted sum of clues, and so does nobody. The likeliest wins, and
an unsure answer is nobody. `python -m benchmarks.conversations.fit` fits the weights.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from upstander.config.units import HOUR, MINUTE
from upstander.domain.conversation.names import FULL, named_in
from upstander.domain.conversation.turns import Conversation, Turn
from upstander.domain.message import Sender
from upstander.domain.verdict import LIKELY

NOBODY = ""
# Someone who mentions more people than this is addressing a crowd.
MOST_TARGETS = 3
LEAST_CERTAINTY = 0.35
# A target who is named or addressed is sure. One found from the turns alone is at best a good guess.
SURE, BEST_GUESS = 0.85, 0.8

type Clues = dict[str, float]

WEIGHTS = {
    "addressed": 0.3,
    "addressed_as_you": 0.0,
    "addressed_unprovoked": 1.1,
    "attacked_by_writer": 1.0,
    "attacked_writer": 1.7,
    "cruel": -1.4,
    "defends": -0.1,
    "elsewhere": 2.2,
    "heated": -2.4,
    "hurt": 3.3,
    "joins_in": -0.3,
    "just_spoke": 0.0,
    "just_spoke_to_you": 1.5,
    "named": 3.0,
    "nobody": 1.9,
    "ranting": 1.3,
    "reporting": -0.1,
    "short_name": 3.8,
    "third_person": 0.8,
    "under_attack": 1.6,
    "you": 0.6,
}
# Each turn back counts this share of the one after it.
_TURN_FADE, _TOPIC_FADE = 0.55, 0.9


def find_target(
    conversation: Conversation, turn: Turn, text: str, signals: Mapping[str, float], addressed: Sequence[str]
) -> tuple[str, float]:
    """Gives the member who is meant, and how certain that is. A reply or mention gives `addressed`."""
    if len(addressed) > MOST_TARGETS:
        return NOBODY, 0.0
    clues = clues_for(conversation, turn, text, signals, addressed)
    if is_plain(clues, signals, addressed):
        return addressed[0], 1.0
    odds = {
        member: math.exp(sum(WEIGHTS.get(name, 0.0) * value for name, value in theirs.items()))
        for member, theirs in clues.items()
    }
    likeliest = max(odds.keys() - {NOBODY}, key=lambda member: (odds[member], member), default=NOBODY)
    certainty = odds[likeliest] / sum(odds.values())
    if not likeliest or certainty < LEAST_CERTAINTY:
        return NOBODY, 0.0
    pointed_at = certainty >= LIKELY and clues[likeliest].keys() & {"named", "short_name", "addressed"}
    return likeliest, max(certainty, SURE) if pointed_at else min(certainty, BEST_GUESS)


def is_plain(clues: Mapping[str, Clues], signals: Mapping[str, float], addressed: Sequence[str]) -> bool:
    """Whether a reply or mention settles it. It does not if the words are about someone or something else."""
    about_another = max(
        _elsewhere(signals), signals.get("at_third_person", 0.0), signals.get("egging_on", 0.0)
    )
    if not addressed or about_another > max(signals.get("at_addressee", 0.0), LIKELY / 2):
        return False
    return not any("named" in theirs for member, theirs in clues.items() if member not in addressed)


def clues_for(
    conversation: Conversation, turn: Turn, text: str, signals: Mapping[str, float], addressed: Sequence[str]
) -> dict[str, Clues]:
    """Gives the clues for each member who might be meant, and for `NOBODY`."""
    clues: dict[str, Clues] = defaultdict(lambda: defaultdict(float))
    earlier = [one for one in conversation.turns if one.message != turn.message]
    you, third = signals.get("at_addressee", 0.0), signals.get("at_third_person", 0.0)
    namesakes = {one.namesake for one in (*earlier, turn) if abs(turn.at - one.at) < 3 * HOUR}
    for member, surety in named_in(text, conversation.speakers).items():
        if member not in namesakes:
            clues[member]["named" if surety == FULL else "short_name"] = 1.0
    for member in addressed:
        clues[member] |= {"addressed": 1.0, "addressed_as_you": you}

    spoke = topic = 1.0
    for one in reversed(earlier[-20:]):
        gap = abs(turn.at - one.at)
        now, lately = spoke / (1 + gap / (10 * MINUTE)), topic / (1 + gap / HOUR)
        theirs = clues[one.author]
        theirs["just_spoke"] = max(theirs["just_spoke"], now)
        theirs["hurt"] = max(theirs["hurt"], one.hurt * topic)
        theirs["defends"] = max(theirs["defends"], one.support * topic)
        # Whoever asks to be teased is the subject as much as whoever is attacked.
        theirs["under_attack"] += 3 * one.invitation * lately
        if one.target == turn.author:
            theirs["attacked_writer"] += one.weight * lately
        else:
            theirs["joins_in"] += one.hostility * topic
        if one.target:
            clues[one.target]["under_attack"] += one.weight * lately
            clues[one.target]["attacked_by_writer"] += one.weight * topic * (one.author == turn.author)
        else:
            clues[NOBODY]["ranting"] += one.hostility * lately
        clues[NOBODY]["heated"] += one.hostility * topic
        spoke, topic = spoke * (1 if one.author == turn.author else _TURN_FADE), topic * _TOPIC_FADE

    for theirs in clues.values():
        for name in theirs.keys() & {
            "attacked_writer",
            "joins_in",
            "under_attack",
            "attacked_by_writer",
            "heated",
        }:
            theirs[name] = math.tanh(theirs[name])
        theirs["just_spoke_to_you"] = theirs.get("just_spoke", 0.0) * you
    for member in addressed:
        clues[member]["addressed_unprovoked"] = 1 - clues[member].get("joins_in", 0.0)
    clues[NOBODY] |= {
        "nobody": 1.0,
        "ranting": math.tanh(clues[NOBODY]["ranting"]),
        "elsewhere": _elsewhere(signals),
        "you": you,
        "third_person": third,
        "cruel": signals.get("cruelty", 0.0),
        "reporting": max(signals.get("reporting", 0.0), signals.get("defending", 0.0)),
    }
    # A webhook or a bot cannot be bullied.
    bots = {id for id, speaker in conversation.speakers.items() if speaker.kind is Sender.WEBHOOK}
    return {
        member: theirs for member, theirs in clues.items() if member != turn.author and member not in bots
    }


def _elsewhere(signals: Mapping[str, float]) -> float:
    return max(signals.get(name, 0.0) for name in ("at_outsider", "at_thing", "at_self"))

"""Finds bullying: one member attacked again and again, or by many, or after they asked for it to stop."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from upstander.config.units import HOUR
from upstander.domain.case import Pattern
from upstander.domain.conversation.names import named_in, namesake_in
from upstander.domain.conversation.targets import SURE
from upstander.domain.conversation.tone import HURT, rapport
from upstander.domain.conversation.turns import Conversation, Speaker, Stance, Turn
from upstander.domain.message import Member, Sender

PILE_ON_MEMBERS = 3
# Sure attacks of this weight, about three plain insults, are an incident whatever else is known.
PLAINLY_ENOUGH = 2.1
# Otherwise the weighted sum of the clues must be above zero. `benchmarks/conversations/fit.py` fits it.
WEIGHTS = {
    "always": -3.0,
    "sure": 1.3,
    "guessed": 0.2,
    "messages": 1.4,
    "days_apart": 2.3,
    "said_warmly": -1.9,
    "hurt": 2.4,
    "hit_back": 0.0,
    "rapport": -2.8,
    "target_warm": -0.9,
    "target_hostile": -0.4,
    "attackers_unaimed": 0.0,
    "defended": 0.0,
    "calm": -1.8,
}
# A member's part in it must weigh this much for them to be accused.
LEAST_PART = 0.12
# The weight that an attack needs to join an open incident, and to outlast the channel's last turns.
JOINING, LASTING = 0.3, 0.6
# One remark each from members who never came back to it adds up only within this time.
TOGETHER = 3 * HOUR
CLAIM_WITHIN, CLAIM_TURNS, CLAIM_CERTAINTY = HOUR, 4, 0.7
# A fainter turn at nobody is not stored, so nobody can claim it.
WORTH_CLAIMING = 0.2

type WordsOf = Callable[[Sequence[Turn]], Mapping[str, str]]
"""Gives the stored words of hostile turns at nobody, by message."""


def claimed_by(conversation: Conversation, turn: Turn, author: Member, words_of: WordsOf) -> list[Turn]:
    """Gives the hostile turns at nobody that now have a target: they objected, or turn out to be named."""
    if turn.hurt < HURT and author.id in conversation.speakers:
        return []
    loose = [
        one
        for one in conversation.turns
        if one.hostility >= WORTH_CLAIMING and not (one.target or one.stance) and one.author != author.id
        if abs(turn.at - one.at) < CLAIM_WITHIN
    ]
    certainties = {one.message: CLAIM_CERTAINTY for one in loose[-CLAIM_TURNS:] if turn.hurt >= HURT}
    if loose and author.id not in conversation.speakers:
        newcomer = {author.id: Speaker(author.name, author.kind, turn.at)}
        for message, text in words_of(loose).items():
            if named_in(text, newcomer) and not namesake_in(text, newcomer):
                certainties[message] = SURE
    return [
        one._replace(target=author.id, certainty=certainties[one.message], stance=Stance.ATTACK)
        for one in loose
        if one.message in certainties and author.kind is not Sender.WEBHOOK
    ]


def find_bullying(
    conversation: Conversation, history: Sequence[Turn], target: str, now: float, spent: Collection[str] = ()
) -> list[Turn]:
    """Gives the attacks on a member, if they add up to an incident. Those `spent` are in one already."""
    attacks = attacks_on(conversation, history, target, now, spent)
    if not (clues := clues_for(conversation, history, attacks, now)):
        return []
    plain = sum(one.weight for one in attacks if one.certainty >= SURE) - clues["rapport"] >= PLAINLY_ENOUGH
    likely = sum(WEIGHTS.get(name, 0.0) * value for name, value in clues.items()) > 0
    return attacks if plain or likely else []


def attacks_on(
    conversation: Conversation, history: Sequence[Turn], target: str, now: float, spent: Collection[str] = ()
) -> list[Turn]:
    """Gives the hostile turns that count towards an incident against a member, the oldest first."""
    present = {one.message for one in conversation.turns}
    by_author = defaultdict(list)
    for one in history:
        counts = one.target == target and one.stance in (Stance.ATTACK, Stance.BANTER)
        # A guess from the turns, or a faint slight, is forgotten once the talk has moved on.
        lasts = one.certainty >= SURE and one.weight >= LASTING
        if counts and one.message not in spent and (lasts or one.message in present):
            by_author[one.author].append(one)
    attacks = [
        one
        for theirs in by_author.values()
        if len(theirs) > 1 or theirs[0].message in present or abs(now - theirs[0].at) < TOGETHER
        if sum(one.weight for one in theirs) >= LEAST_PART
        for one in theirs
    ]
    return sorted(attacks, key=lambda one: one.at)


def clues_for(
    conversation: Conversation, history: Sequence[Turn], attacks: Sequence[Turn], now: float
) -> dict[str, float]:
    """Gives what speaks for and against calling these attacks bullying. Empty if they cannot be that."""
    if len(attacks) < 2:
        return {}
    target, attackers = attacks[0].target, {one.author for one in attacks}
    since = [one for one in history if one.at >= attacks[0].at]
    theirs = [one for one in since if one.author == target]
    hurt = max((one.hurt for one in theirs), default=0.0)
    hit_back = any(one.stance is Stance.RETORT for one in theirs)
    sure = sum(one.weight for one in attacks if one.certainty >= SURE)
    # It takes three messages or a hurt target, and more than guesses unless the target has answered.
    if (len(attacks) < 3 and hurt < HURT) or not (sure or hurt >= HURT or hit_back):
        return {}
    turns = conversation.turns
    unaimed = [one for one in turns if not one.target and one.stance is Stance.NONE]
    return {
        "always": 1.0,
        "sure": math.log1p(sure),
        "guessed": math.log1p(sum(one.weight for one in attacks) - sure),
        "messages": math.log(min(len(attacks), 6)),
        "days_apart": float(attacks[-1].at - attacks[0].at > TOGETHER),
        "said_warmly": sum(one.warmth for one in attacks) / len(attacks),
        "hurt": hurt,
        "hit_back": float(hit_back),
        "rapport": rapport(history, target, attackers, now),
        "target_warm": max((one.warmth for one in theirs), default=0.0),
        "target_hostile": math.tanh(sum(one.hostility for one in theirs if one.stance is not Stance.RETORT)),
        "attackers_unaimed": math.tanh(sum(one.hostility for one in unaimed if one.author in attackers) / 2),
        "defended": max(
            (one.support for one in since if one.author not in (target, *attackers)), default=0.0
        ),
        "calm": sum(not one.hostility for one in turns if one.author in attackers) / 10,
    }


def joins(turn: Turn, target: str, accused: Collection[str], pause: float) -> bool:
    """Whether a turn belongs to an open incident, whose last message came `pause` seconds before."""
    if turn.target != target or turn.stance is not Stance.ATTACK or turn.weight < JOINING:
        return False
    return pause < TOGETHER or (turn.author in accused and turn.certainty >= SURE)


def pattern_of(authors: Collection[str], target: str) -> Pattern:
    """Names an incident, from who wrote its messages."""
    return Pattern.PILE_ON if len(set(authors) - {target}) >= PILE_ON_MEMBERS else Pattern.HARASSMENT

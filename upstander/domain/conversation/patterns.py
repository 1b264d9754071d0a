"""Finds bullying: one member attacked again and again, or by many, or after they asked for it to stop."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from upstander.config.units import HOUR, MINUTE
from upstander.domain.case import Pattern
from upstander.domain.conversation.targets import SURE
from upstander.domain.conversation.tone import HURT, rapport
from upstander.domain.conversation.turns import Conversation, Stance, Turn

PILE_ON_MEMBERS = 3
FEWEST_MESSAGES = 3
# The weight of attacks that makes an incident: about that of three plain insults.
ENOUGH = 2.2
# What the target's hurt and a bystander's defence add to each attack, and what rapport takes from the sum.
HURT_ADDS, DEFENCE_ADDS, RAPPORT_TAKES = 1.0, 0.5, 1.0
# A member's part in it must weigh this much for them to be accused.
LEAST_PART = 0.25
# One remark each from members who never came back to it adds up only within this time.
TOGETHER = 3 * HOUR
CLAIM_WITHIN, CLAIM_TURNS, CLAIM_CERTAINTY = 30 * MINUTE, 6, 0.7


def claimed_by(conversation: Conversation, turn: Turn) -> list[Turn]:
    """Gives the hostile turns at nobody that a member has just objected to, now with them as the target."""
    if turn.hurt < HURT:
        return []
    return [
        one._replace(target=turn.author, certainty=CLAIM_CERTAINTY, stance=Stance.ATTACK)
        for one in conversation.turns[-CLAIM_TURNS:]
        if one.hostility and not one.target and one.author != turn.author and turn.at - one.at < CLAIM_WITHIN
    ]


def find_bullying(
    conversation: Conversation, history: Sequence[Turn], target: str, now: float, spent: Collection[str] = ()
) -> list[Turn]:
    """Gives the attacks on a member, if they add up to an incident. Those `spent` are in one already."""
    present = {one.message for one in conversation.turns}
    by_author = defaultdict(list)
    for one in history:
        counts = one.target == target and one.stance in (Stance.ATTACK, Stance.BANTER)
        # A guess from the turns is forgotten once the talk has moved on.
        if counts and one.message not in spent and (one.certainty >= SURE or one.message in present):
            by_author[one.author].append(one)
    attacks = [
        one
        for theirs in by_author.values()
        if len(theirs) > 1 or theirs[0].message in present or abs(now - theirs[0].at) < TOGETHER
        if sum(one.weight for one in theirs) >= LEAST_PART
        for one in theirs
    ]
    if len(attacks) < FEWEST_MESSAGES:
        return []
    since = [one for one in history if one.at >= min(attack.at for attack in attacks)]
    hurt = max((one.hurt for one in since if one.author == target), default=0.0)
    answers = hurt >= HURT or any(one.author == target and one.stance is Stance.RETORT for one in since)
    if not answers and all(one.certainty < SURE for one in attacks):
        return []
    defence = max((one.support for one in since if one.author not in (target, *by_author)), default=0.0)
    weight = sum(one.weight for one in attacks) * (1 + HURT_ADDS * hurt + DEFENCE_ADDS * defence)
    enough = weight - RAPPORT_TAKES * rapport(history, target, now) >= ENOUGH
    return sorted(attacks, key=lambda one: one.at) if enough else []


def joins(turn: Turn, target: str, accused: Collection[str], pause: float) -> bool:
    """Whether a turn belongs to an open incident, whose last message came `pause` seconds before."""
    if turn.target != target or turn.stance is not Stance.ATTACK or turn.weight < LEAST_PART:
        return False
    return pause < TOGETHER or (turn.author in accused and turn.weight >= 2 * LEAST_PART)


def pattern_of(authors: Collection[str], target: str) -> Pattern:
    """Names an incident, from who wrote its messages."""
    return Pattern.PILE_ON if len(set(authors) - {target}) >= PILE_ON_MEMBERS else Pattern.HARASSMENT

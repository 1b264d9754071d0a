"""Reads a message as a turn, and tells an attack from banter and from hitting back."""

from collections.abc import Sequence

from upstander.config.thresholds import Decision
from upstander.config.units import DAY, HOUR, MINUTE
from upstander.domain.assessment import NOTHING, Assessment, Finding
from upstander.domain.community import aimed_at
from upstander.domain.conversation.names import namesake_in
from upstander.domain.conversation.targets import find_target
from upstander.domain.conversation.turns import Conversation, Stance, Turn
from upstander.domain.message import Sender, Source
from upstander.domain.verdict import is_serious

# Hostility rises from nothing to `AT_REVIEW` between this share of the review threshold and the threshold.
FLOOR, AT_REVIEW = 0.4, 0.8
# Less hostility than this is none, and a weaker signal than `FAINT` is noise.
LEAST_HOSTILITY, FAINT = 0.1, 0.15
# Rapport from which nothing is removed unseen, and from which rudeness is banter.
FRIENDLY, BANTER = 0.3, 0.7
HURT = 0.4
INVITATION_LASTS = 2 * HOUR
ANSWER_WITHIN = 30 * MINUTE
TEASING_BACK = 0.4
PROVOKED = 0.5


def own_words(assessment: Assessment) -> Finding:
    """The worst of what the author typed. Forwarding an insult to someone may be a warning."""
    for finding in assessment.findings:
        if finding.source is Source.OWN:
            return finding
    return NOTHING


def hostility_of(assessment: Assessment) -> float:
    """How hostile a message's words are, from 0 to 1, by its community's threshold."""
    own, review = own_words(assessment), assessment.rules.thresholds.review
    if own.score <= FLOOR * review or assessment.rules.exempt:
        return 0.0
    if assessment.at_risk and assessment.decision is Decision.ALLOW:
        return 0.0
    if own.score < review:
        hostility = AT_REVIEW * (own.score / review - FLOOR) / (1 - FLOOR)
    else:
        hostility = AT_REVIEW + (1 - AT_REVIEW) * (own.score - review) / max(1 - review, 0.01)
    excuses = ("reporting",) if is_serious(own.categories) else ("reporting", "affectionate", "defending")
    hostility *= 1 - max(_clear(own.signals.get(name, 0.0)) for name in excuses)
    return hostility if hostility >= LEAST_HOSTILITY else 0.0


def read_turn(conversation: Conversation, assessment: Assessment, at: float) -> Turn:
    """Turns a message into what is remembered of it, with its target if it is hostile."""
    message, own, hostility = assessment.message, own_words(assessment), hostility_of(assessment)
    signal = own.signals.get
    hurt = _clear(signal("objecting", 0.0))
    turn = Turn(
        message.author.id,
        at,
        message.id,
        hostility * (1 - hurt),
        _clear(max(signal("laughing", 0.0), signal("affectionate", 0.0))),
        hurt,
        _clear(signal("defending", 0.0)),
        _clear(signal("inviting", 0.0)),
        score=own.score,
        namesake=namesake_in(own.text, conversation.speakers),
    )
    if not hostility:
        return turn
    others = aimed_at(message)
    addressed = [one.id for one in others if one.kind is not Sender.WEBHOOK]
    if others and not addressed:
        return turn
    signals = {**own.categories, **own.signals}
    target, certainty = find_target(conversation, turn, own.text, signals, addressed)
    return turn._replace(target=target, certainty=certainty)


def stance_of(turn: Turn, history: Sequence[Turn]) -> Stance:
    """Says what a hostile turn does. `history` is what its author and its target wrote and were sent."""
    if rapport(history, turn.target, turn.at) >= BANTER:
        return Stance.BANTER
    day = [one for one in history if abs(turn.at - one.at) < DAY]
    # The one who has taken more than they gave is hitting back, and so is whoever rounds on a bully.
    provoked = _balance(history, turn.author, by=turn.target) >= PROVOKED
    besieged = _balance(day, turn.author) >= 2 * PROVOKED
    hour = [
        one for one in day if abs(turn.at - one.at) < HOUR and turn.author not in (one.author, one.target)
    ]
    against_a_bully = -_balance(hour, turn.target) >= 2 * PROVOKED
    return Stance.RETORT if provoked or besieged or against_a_bully else Stance.ATTACK


def rapport(history: Sequence[Turn], member: str, now: float) -> float:
    """How well a member has taken teasing since they last objected: asking for it, laughing, teasing back."""
    total, teased_at = 0.0, None
    for one in history:
        if one.target == member and one.hostility:
            teased_at = one.at
        elif one.author == member:
            if one.hurt >= HURT:
                total = 0.0
            elif abs(now - one.at) < INVITATION_LASTS:
                total += 2 * one.invitation
            if teased_at is not None and one.at - teased_at < ANSWER_WITHIN and one.hurt < HURT:
                total += one.warmth * (1 + TEASING_BACK * bool(one.hostility))
    return total


def ceiling(turn: Turn, history: Sequence[Turn], own: Finding) -> Decision:
    """The most that the bot does about a turn's words. A serious harm always goes before a person."""
    if turn.stance in (Stance.BANTER, Stance.RETORT):
        return Decision.REVIEW if is_serious(own.categories) else Decision.ALLOW
    friendly = not is_serious(own.categories) and rapport(history, turn.target, turn.at) >= FRIENDLY
    return Decision.REVIEW if friendly else Decision.REMOVE


def _balance(turns: Sequence[Turn], member: str, by: str = "") -> float:
    """The attacks that a member took, less all the hostility that they gave. With `by`, between those two."""
    took = sum(
        one.weight
        for one in turns
        if one.target == member and one.stance is Stance.ATTACK and by in ("", one.author)
    )
    return took - sum(one.weight for one in turns if one.author == member and by in ("", one.target))


def _clear(signal: float) -> float:
    return signal if signal >= FAINT else 0.0

"""Reads a message as a turn, and tells an attack from banter and from hitting back."""

from collections.abc import Collection, Sequence

from upstander.config.thresholds import Decision
from upstander.config.units import DAY, HOUR, MINUTE
from upstander.domain.assessment import NOTHING, Assessment, Finding
from upstander.domain.community import aimed_at
from upstander.domain.conversation.names import namesake_in
from upstander.domain.conversation.targets import SURE, find_target
from upstander.domain.conversation.turns import Conversation, Stance, Turn
from upstander.domain.message import Sender, Source
from upstander.domain.verdict import is_serious

# Hostility rises from nothing to `AT_REVIEW` between this share of the review threshold and the threshold.
FLOOR, AT_REVIEW = 0.25, 0.8
# Less hostility than this is none, and a weaker signal than `FAINT` is noise.
LEAST_HOSTILITY, FAINT = 0.05, 0.15
# Rapport from which nothing is removed unseen, and from which rudeness is banter.
FRIENDLY, BANTER = 0.3, 0.7
HURT = 0.3
INVITATION_LASTS = 2 * HOUR
ANSWER_WITHIN = 30 * MINUTE
INVITATION_ADDS, TEASING_SPENDS = 2.0, 0.2
# The attacks that a member must have taken to be hitting back: from their target, or from anyone in a day.
PROVOKED, BESIEGED, RETORT_SPENDS = 0.5, 0.4, 0.6
# The attacks that a member must have made in an hour for others who round on them to be defenders.
BULLYING = 0.9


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
    author, target = turn.author, turn.target
    if target and rapport(history, target, {author}, turn.at) >= BANTER:
        return Stance.BANTER
    day = [one for one in history if abs(turn.at - one.at) < DAY]
    # Hitting back lasts only until one has given as much as one took.
    if target and _attacks(history, on=author, by=target) - _hostility(history, author, target) >= PROVOKED:
        return Stance.RETORT
    if _attacks(day, on=author) - RETORT_SPENDS * _hostility(day, author) >= BESIEGED and (
        turn.certainty < SURE or _attacks(day, on=author, by=target)
    ):
        return Stance.RETORT
    if not target:
        return Stance.NONE
    hour = [one for one in day if abs(turn.at - one.at) < HOUR]
    victims = {one.target for one in hour if one.author == target}
    bullied = sum(_attacks(hour, on=victim, by=target) for victim in victims)
    paid_back = sum(one.weight for one in hour if one.target == target)
    return Stance.DEFENCE if bullied - paid_back >= BULLYING else Stance.ATTACK


def rapport(history: Sequence[Turn], member: str, teasers: Collection[str], now: float) -> float:
    """How well a member takes teasing from these people, since they last objected.

    Asking for it and laughing along add to it, and each line that goes unanswered takes some away.
    """
    total, teased_at = 0.0, None
    for one in history:
        if one.target == member and one.author in teasers:
            total, teased_at = max(total - TEASING_SPENDS * one.weight, 0.0), one.at
        elif one.author == member and one.hurt >= HURT:
            total = 0.0
        elif one.author == member:
            if abs(now - one.at) < INVITATION_LASTS:
                total += INVITATION_ADDS * one.invitation
            if teased_at is not None and one.at - teased_at < ANSWER_WITHIN:
                total += one.warmth
    return total


def ceiling(turn: Turn, history: Sequence[Turn], own: Finding) -> Decision:
    """The most that the bot does about a turn's words. A serious harm always goes before a person."""
    if is_serious(own.categories):
        return Decision.REVIEW if turn.stance in (Stance.BANTER, Stance.RETORT) else Decision.REMOVE
    if turn.stance in (Stance.BANTER, Stance.RETORT):
        return Decision.ALLOW
    friendly = turn.target and rapport(history, turn.target, {turn.author}, turn.at) >= FRIENDLY
    return Decision.REVIEW if friendly or turn.stance is Stance.DEFENCE else Decision.REMOVE


def _attacks(turns: Sequence[Turn], on: str, by: str = "") -> float:
    """Weighs the attacks on a member. Guesses count only if one is sure, or the member has objected."""
    attacks = [one for one in turns if one.target == on and one.stance is Stance.ATTACK]
    hurt = any(one.author == on and one.hurt >= HURT for one in turns)
    if not hurt and all(one.certainty < SURE for one in attacks):
        return 0.0
    return sum(one.weight for one in attacks if by in ("", one.author))


def _hostility(turns: Sequence[Turn], author: str, target: str = "") -> float:
    return sum(one.hostility for one in turns if one.author == author and target in ("", one.target))


def _clear(signal: float) -> float:
    return signal if signal >= FAINT else 0.0

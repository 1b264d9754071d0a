"""Follows a conversation one message at a time. The bot and `scan` both come through here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from upstander.config.thresholds import Decision
from upstander.domain.assessment import Assessment
from upstander.domain.conversation.patterns import WORTH_CLAIMING, WordsOf, claimed_by, find_bullying
from upstander.domain.conversation.tone import ceiling, own_words, read_turn, stance_of
from upstander.domain.conversation.turns import MEMORY, Conversation, Stance, Turn


class Recall(Protocol):
    def __call__(self, members: Sequence[str], /) -> tuple[list[Turn], set[str]]:
        """Gives the stored turns from and to these members, and which messages are in an incident."""


@dataclass(frozen=True, slots=True)
class Reading:
    turn: Turn
    worth_keeping: bool = False
    """It is hostile, or shows how its author took an attack, so it outlasts the channel's last turns."""
    ceiling: Decision = Decision.REMOVE
    """The most that the bot does about its words."""
    claimed: Sequence[Turn] = ()
    """Earlier turns that it shows to have been aimed at its author."""
    bullying: Sequence[Turn] = ()
    """The attacks that add up to an incident, as of this message."""
    victim: str = ""
    """The member whose treatment it bears on: its target, or its author if they object or hit back."""


def follow(
    conversation: Conversation, assessment: Assessment, at: float, recall: Recall, words_of: WordsOf
) -> Reading:
    """Reads a message in the light of those before it, and adds it to the conversation."""
    turn = read_turn(conversation, assessment, at)
    claimed = claimed_by(conversation, turn, assessment.message.author, words_of)
    for one in claimed:
        conversation.replace(one)
    return take_turn(conversation, turn, assessment, recall, claimed)


def take_turn(
    conversation: Conversation,
    turn: Turn,
    assessment: Assessment,
    recall: Recall,
    claimed: Sequence[Turn] = (),
) -> Reading:
    """As `follow`, for a turn whose target is known."""
    telling = turn.hurt or turn.hostility or turn.warmth
    attacked = telling and turn.author in [one.target for one in conversation.turns]
    if not (turn.target or claimed or (attacked and (turn.hurt or turn.hostility >= WORTH_CLAIMING))):
        conversation.add(turn, assessment.message.author)
        worth_keeping = turn.hostility >= WORTH_CLAIMING or bool(attacked and turn.warmth)
        return Reading(turn, worth_keeping)

    stored, spent = recall([turn.author, turn.target] if turn.target else [turn.author])
    history, most = history_of(conversation, [*stored, *claimed], turn), Decision.REMOVE
    if turn.hostility:
        turn = turn._replace(stance=stance_of(turn, history))
        most = ceiling(turn, history, own_words(assessment))
    for member in assessment.message.targets:
        if member.id == turn.target and member.id not in conversation.speakers:
            conversation.meet(member, turn.at)
    conversation.add(turn, assessment.message.author)
    is_hurt = not turn.target or turn.stance is Stance.RETORT or turn.hurt > turn.weight
    victim = turn.author if is_hurt else turn.target
    bullying = find_bullying(conversation, [*history, turn], victim, turn.at, spent)
    return Reading(turn, True, most, claimed, bullying, victim)


def history_of(conversation: Conversation, stored: Iterable[Turn], latest: Turn) -> list[Turn]:
    """Gives the turns before the latest. Hostile ones come from the store, as a moderator may clear one."""
    turns = {one.message: one for one in conversation.turns if not one.hostility}
    turns |= {one.message: one for one in stored}
    turns.pop(latest.message, None)
    # Times may be in whole seconds or minutes, so the channel's order breaks ties.
    order = {one.message: position for position, one in enumerate(conversation.turns)}
    remembered = (one for one in turns.values() if abs(latest.at - one.at) < MEMORY)
    return sorted(remembered, key=lambda one: (one.at, order.get(one.message, -1)))

"""How far a moderator's decision about some words reaches, before any retraining."""

from collections.abc import Sequence
from dataclasses import dataclass

from upstander.config.units import WEEK
from upstander.domain.community import aimed_at
from upstander.domain.message import Message

# A word or two, such as "lol", takes its meaning from whom it answers.
FEWEST_WORDS = 3


@dataclass(frozen=True, slots=True)
class Precedent:
    """A label, with the people and the place that it was about."""

    abusive: bool
    at: float
    general: bool = False
    """It is a moderator's own example, and so about the words whoever says them."""
    author: str = ""
    target: str = ""
    channel: str = ""
    """A thread counts as its channel."""


def ruling(precedents: Sequence[Precedent], message: Message, text: str, *, serious: bool) -> bool | None:
    """Returns what the latest precedent that holds for this message says, or None if none holds.

    A decision holds for the same people and channel. If no target is known, the words may now be meant
    for anyone. So it holds for a week, never clears a serious harm, and never condemns a word or two.
    """
    author, targets = message.author.id, [target.id for target in aimed_at(message)]

    def holds(precedent: Precedent) -> bool:
        if precedent.general:
            # No example clears a serious harm, or one moderator could let a threat through for everyone.
            return precedent.abusive or not serious
        if precedent.channel != (message.channel.parent or message.channel.id):
            return False
        if precedent.target and not precedent.abusive:
            # Either friend may say it to the other, but to nobody else.
            return {author, *targets} == {precedent.author, precedent.target}
        if precedent.target or targets:
            return precedent.author == author and precedent.target in targets
        recent = precedent.author == author and message.sent_at - precedent.at < WEEK
        return recent and (len(text.split()) >= FEWEST_WORDS if precedent.abusive else not serious)

    return next((precedent.abusive for precedent in reversed(precedents) if holds(precedent)), None)

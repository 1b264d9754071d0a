"""A message on its way through the inbox."""

from dataclasses import dataclass

from upstander.domain.message import Member, Message
from upstander.domain.picture import Picture


@dataclass(frozen=True, slots=True)
class Referral:
    """Someone asked for this message to be put before moderators, whatever its score."""

    by: Member
    reason: str = ""
    upheld: bool = False
    """A moderator flagged it, which decides the case at once."""


@dataclass(frozen=True, slots=True)
class Letter:
    message: Message
    received_at: float
    referral: Referral | None = None
    uploads: tuple[str, ...] = ()
    """The ids under which its downloaded pictures are stored."""
    unread: tuple[str, ...] = ()
    """Why each picture that was not read was not."""


@dataclass(frozen=True, slots=True)
class Arrival:
    """A letter that is ready to be judged."""

    letter: Letter
    at: float
    """The time now; in a replay of history, when the message was sent."""
    pictures: tuple[Picture, ...] = ()
    hurried: bool = False
    """The bot is overloaded, so only the cheapest scorer is to read it."""

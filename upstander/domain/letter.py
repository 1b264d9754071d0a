"""A message on its way through the inbox."""

from dataclasses import dataclass

from upstander.domain.message import Member, Message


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
    """Why each picture that was not downloaded was not."""

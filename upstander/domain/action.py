"""Something to do on a platform. It is written before it is tried, and its outcome after."""

from dataclasses import dataclass
from enum import StrEnum

from upstander.domain.message import Member, Sender

# Those who can have a strike, and be banned.
SANCTIONABLE = (Sender.PERSON, Sender.CHANNEL)


class ActionQueue(StrEnum):
    """A community's queues run side by side, so that rate-limited cards never hold up a removal."""

    REMOVALS = "removals"
    SANCTIONS = "sanctions"
    MOD_CHANNEL = "desk"
    NOTICES = "notices"


class ActionKind(StrEnum):
    REMOVE = "remove"
    TIME_OUT = "time out"
    LIFT = "lift"
    RESTORE = "restore"
    """Put back the restrictions that a timeout took the place of, once it has run out."""
    BAN = "ban"
    UNBAN = "unban"
    SLOW = "slow"
    UNSLOW = "unslow"
    RESET_NAME = "reset name"
    GONE = "gone"
    """Never carried out. It records that a message is not there to be removed, with a `GoneReason`."""
    CARD = "card"
    BLANK = "blank"
    """Empty a card whose case is no longer on record."""
    DIGEST = "digest"
    ANNOUNCE = "announce"
    NOTICE = "tell"
    FOLLOW_UP = "follow up"
    """Tell a member that their report was dealt with."""
    REPOST = "repost"
    ALERT = "alert"

    @property
    def queue(self) -> ActionQueue:
        if self is ActionKind.REMOVE:
            return ActionQueue.REMOVALS
        if self in (ActionKind.CARD, ActionKind.BLANK, ActionKind.DIGEST, ActionKind.ANNOUNCE):
            return ActionQueue.MOD_CHANNEL
        return (
            ActionQueue.NOTICES
            if self in (ActionKind.NOTICE, ActionKind.FOLLOW_UP, ActionKind.REPOST, ActionKind.ALERT)
            else ActionQueue.SANCTIONS
        )


class NoticeReason(StrEnum):
    """Why a member is written to; the `memo` of the action that does it."""

    SANCTIONED = "sanctioned"
    TAKEN_BACK = "taken back"
    STRIKE_WITHDRAWN = "strike withdrawn"
    APPEAL_REFUSED = "appeal refused"


class GoneReason(StrEnum):
    """Why a message is not there; the `memo` of the action that records it."""

    DELETED = "deleted"
    BLOCKED = "blocked"


class Outcome(StrEnum):
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True, slots=True)
class Action:
    community_id: int
    kind: ActionKind
    created_at: float
    case_id: int | None = None
    member: Member | None = None
    channel: str = ""
    message: str = ""
    until: float = 0.0
    """When a timeout or slow mode ends."""
    subject: int | None = None
    """The action that this one reverses, or the announcement that it posts."""
    memo: str | None = None
    """How things were before, noted ahead of the first try."""
    outcome: Outcome = Outcome.PENDING
    problem: str = ""
    """Why it failed or, while it is pending, what it waits for."""
    attempts: int = 0
    id: int = 0

    @property
    def stands(self) -> bool:
        """It was done, or is about to be."""
        return self.outcome in (Outcome.PENDING, Outcome.DONE)

    def concerns(self, member: Member) -> bool:
        return self.member is not None and self.member.id == member.id

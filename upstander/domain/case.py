"""Something for moderators to decide, and the evidence for it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum

from upstander.domain.assessment import NOTHING, Finding
from upstander.domain.message import Channel, Member, Part, Sender, Source
from upstander.domain.verdict import SERIOUS_CATEGORIES, URGENT_CATEGORIES


class CaseKind(StrEnum):
    MESSAGE = "message"
    NAME = "name"
    INCIDENT = "incident"
    REPORT = "report"
    APPEAL = "appeal"
    CONCERN = "concern"
    SANCTION = "sanction"
    """A moderator's own warning, timeout or ban."""
    NOTE = "note"
    """A moderator's note on a member."""


class State(StrEnum):
    OPEN = "open"
    UPHELD = "upheld"
    """Abusive; for an appeal, that the sanction stands."""
    OVERTURNED = "overturned"
    """Not abusive; for an appeal, that it was granted."""
    CLOSED = "closed"
    """Dismissed, dealt with or expired, with no finding either way."""


class Attention(StrEnum):
    """How a case reaches moderators."""

    CARD = "card"
    DIGEST = "digest"
    NONE = "none"
    """It is part of an incident, a moderator made it, or there is no mod channel yet."""


class Pattern(StrEnum):
    PILE_ON = "pile-on"
    HARASSMENT = "harassment"
    EXCHANGE = "exchange"
    """Two members trading insults evenly. Only in cases stored by 0.2.0 or earlier."""
    RAID = "raid"
    RUN = "run"
    SERIOUS_RUN = "serious run"


# These gather messages by their words or their author, and have no target.
FLOODS = (Pattern.RAID, Pattern.RUN, Pattern.SERIOUS_RUN)


class Severity(IntEnum):
    """A case's place in the queue, which counts before its score."""

    LESSER = 0
    """Only these can be left in a digest, or dismissed in bulk."""
    RAISED = 1
    """An incident, a report or an appeal."""
    SERIOUS = 2
    URGENT = 3
    """Whoever is on call is pinged."""


# The categories and patterns that are urgent, as a concern is.
URGENT = (*URGENT_CATEGORIES, Pattern.PILE_ON, Pattern.RAID, Pattern.SERIOUS_RUN)
RAISED = (CaseKind.INCIDENT, CaseKind.REPORT, CaseKind.APPEAL)
# The kinds of case that hold something against someone.
ACCUSATIONS = (CaseKind.MESSAGE, CaseKind.REPORT, CaseKind.NAME, CaseKind.INCIDENT)
# The kinds whose `Purpose.NOTE` evidence is a member's report.
REPORTABLE = (*ACCUSATIONS, CaseKind.CONCERN)
# The `member` of a report that came without a message.
NOBODY = Member("")


def severity_of(category: str, kind: CaseKind = CaseKind.MESSAGE) -> Severity:
    if kind is CaseKind.CONCERN or category in URGENT:
        return Severity.URGENT
    if category in SERIOUS_CATEGORIES:
        return Severity.SERIOUS
    return Severity.RAISED if kind in RAISED else Severity.LESSER


@dataclass(frozen=True, slots=True)
class Parties:
    """Who and where, with the names that they had at the time."""

    member: Member
    """The accused, the appellant, or the one there is concern for."""
    channel: Channel | None = None
    target: Member | None = None
    moderator: Member | None = None
    """Who decided."""


@dataclass(frozen=True, slots=True)
class Case:
    community_id: int
    kind: CaseKind
    key: str
    """Unique in its community, so that an edit or a redelivery finds the same case."""
    parties: Parties
    opened_at: float
    score: float = 0.0
    category: str = ""
    """The kind of abuse; for an incident, its `Pattern`."""
    state: State = State.OPEN
    decided_at: float | None = None
    automatic: bool = False
    """The bot removed the message without waiting for a moderator."""
    parent_id: int | None = None
    """The incident that it is part of, or the case that it appeals."""
    attention: Attention = Attention.NONE
    ping: bool = False
    """Its card is to be posted anew, and not edited; an urgent one then calls whoever is on call."""
    card_channel: str = ""
    card_message: str = ""
    id: int = 0

    @property
    def severity(self) -> Severity:
        return severity_of(self.category, self.kind)

    @property
    def urgent(self) -> bool:
        return self.severity is Severity.URGENT

    @property
    def accuses(self) -> bool:
        """Whether it holds something against someone, and so can be upheld or overturned."""
        return self.kind in ACCUSATIONS and (self.kind is CaseKind.INCIDENT or bool(self.parties.member.id))

    @property
    def is_about_a_nickname(self) -> bool:
        """Whether it holds a person's name against them, and not a thread's title."""
        is_nickname = self.kind is CaseKind.NAME and self.parties.channel is None
        return (
            is_nickname and self.parties.member.kind is Sender.PERSON and self.state is not State.OVERTURNED
        )

    @property
    def has_card(self) -> bool:
        return self.attention is Attention.CARD or bool(self.card_message)

    @property
    def is_open(self) -> bool:
        return self.state is State.OPEN

    def reopened(self) -> Case:
        return replace(self, state=State.OPEN, decided_at=None, parties=replace(self.parties, moderator=None))

    @property
    def outcome(self) -> str:
        """Its state, in words."""
        upheld, overturned = {
            CaseKind.APPEAL: ("refused", "granted"),
            CaseKind.SANCTION: ("ordered", "taken back"),
        }.get(self.kind, ("abusive", "not abusive"))
        return {State.UPHELD: upheld, State.OVERTURNED: overturned}.get(self.state, self.state.value)


class Purpose(StrEnum):
    ACCUSING = "exhibit"
    """What the case is about."""
    CONTEXT = "context"
    """A message from just before."""
    NOTE = "note"
    """The words of a reporter, an appellant, or a moderator who gives a reason."""
    MOD_NOTE = "moderator's note"
    """What a moderator wrote for other moderators."""


@dataclass(frozen=True, slots=True)
class EvidenceContent:
    """The content of an item of evidence."""

    author_name: str
    parts: tuple[Part, ...] = ()
    findings: tuple[Finding, ...] = ()
    """The worst first."""
    unread: tuple[str, ...] = ()
    model_version: str = ""
    posted_at: float = 0.0
    """When a message was first posted, if this version of it came much later."""

    def unquoted(self) -> EvidenceContent:
        """Drops the message that it replies to, which is another member's content."""
        return replace(self, parts=tuple(part for part in self.parts if part.source is not Source.QUOTE))


@dataclass(frozen=True, slots=True)
class Evidence:
    purpose: Purpose
    author: Member
    at: float
    statement: EvidenceContent | None
    """None once it has expired or been erased."""
    channel: str = ""
    message: str = ""
    digest: str = ""
    """A keyed hash of the words at fault, which tells an abusive edit from a link's preview."""
    id: int = 0

    @property
    def worst(self) -> Finding:
        return self.statement.findings[0] if self.statement and self.statement.findings else NOTHING


def message_key(channel: str, message: str, album: str = "") -> str:
    return f"album:{album}" if album else f"message:{channel}:{message}"


def accused(case: Case, evidence: Iterable[Evidence]) -> list[Evidence]:
    """Picks the evidence that a decision is about, without what an incident's target said back."""
    one_sided = case.kind is CaseKind.INCIDENT and case.category != Pattern.EXCHANGE
    victim = case.parties.target.id if one_sided and case.parties.target else None
    return [item for item in evidence if item.purpose is Purpose.ACCUSING and item.author.id != victim]


def reports_in(case: Case, evidence: Iterable[Evidence]) -> list[Evidence]:
    """Picks members' reports from a case's evidence."""
    return [item for item in evidence if item.purpose is Purpose.NOTE and case.kind in REPORTABLE]


def authors(evidence: Iterable[Evidence]) -> list[Member]:
    return list({item.author.id: item.author for item in evidence}.values())

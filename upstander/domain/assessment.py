"""What was found in a message, and what a community's rules make of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from upstander.config.policy import Mode, Policy
from upstander.config.thresholds import CONCERN_THRESHOLD, Decision
from upstander.domain.community import Community, Rules
from upstander.domain.message import (
    Channel,
    Chat,
    ManualReport,
    Member,
    Message,
    Part,
    QueuedMessage,
    Sender,
    Source,
)
from upstander.domain.picture import Picture
from upstander.domain.verdict import CATEGORIES, LIKELY, SIGNALS, Verdict, decide, is_aimed, may_be_innocent

SEVERITY = {Decision.ALLOW: 0, Decision.REVIEW: 1, Decision.REMOVE: 2}
# A community with the default policy, which has taught the bot nothing.
UNTAUGHT = Community(0, Chat(""), Policy())
_TYPED = (Source.OWN, Source.COMMAND)


@dataclass(frozen=True, slots=True)
class ScoringInput:
    """A message that is ready to be judged."""

    message: Message
    at: float
    """The time now; in a replay of history, when the message was sent."""
    pictures: tuple[Picture, ...] = ()
    hurried: bool = False
    """The bot is overloaded, so only the cheapest scorer is to read it."""
    unread: tuple[str, ...] = ()
    """A reason for each skipped image."""
    referral: ManualReport | None = None
    uploads: tuple[str, ...] = ()
    received_at: float = 0.0
    follow_up: bool = False
    community: Community = UNTAUGHT

    @classmethod
    def of_queued(
        cls, queued: QueuedMessage, now: float, pictures: Sequence[Picture] = (), *, hurried: bool = False
    ) -> Self:
        carried = queued.unread, queued.referral, queued.uploads, queued.received_at, queued.follow_up
        message = queued.message
        if queued.texts:
            message = replace(message, parts=message.parts + queued.texts)
        return cls(message, now, tuple(pictures), hurried, *carried)

    @classmethod
    def of_text(cls, text: str, pictures: Sequence[Picture] = (), community: Community = UNTAUGHT) -> Self:
        """Makes an input of a text, as if an ordinary member had posted it."""
        message = Message(community.chat, Channel(""), "", Member(""), 0, (Part(Source.OWN, text),))
        return cls(message, 0, tuple(pictures), community=community)


class Basis(StrEnum):
    """Where a finding's score comes from."""

    MODEL = "model"
    BLOCKED_WORD = "blocked word"
    REPEAT = "repeat"
    """A moderator has judged the same words or picture."""


@dataclass(frozen=True, slots=True)
class Finding:
    """The assessment of one part of a message, or one of its pictures."""

    source: Source
    text: str
    score: float
    category: str
    basis: Basis = Basis.MODEL
    scores: Mapping[str, float] = field(default_factory=dict)
    """What the base model said, as in `Label.scores`."""
    concern: float = 0.0
    doubtful: bool = False
    """However high its score, a person must look before it is removed."""
    picture: Picture | None = None
    categories: Mapping[str, float] = field(default_factory=dict)
    signals: Mapping[str, float] = field(default_factory=dict)

    def decide(
        self, rules: Rules, *, doubtful: bool = False, at_risk: bool = False, aimed: bool = False
    ) -> Decision:
        """Decides on this part. The options say what the rest of the message adds."""
        if self.score < rules.thresholds.review or self.source is Source.JOINED:
            return Decision.ALLOW
        if self.basis is Basis.MODEL:
            innocent = may_be_innocent(self.categories, self.signals)
        else:
            # Moderators have ruled these words out in any tone, but they may still be reported.
            innocent = self.reports_abuse
        doubtful = doubtful or innocent or self.doubtful or self.source is Source.COMMAND
        aimed = aimed or is_aimed(self.signals)
        return decide(self.score, rules.thresholds, doubtful=doubtful, at_risk=at_risk, aimed=aimed)

    @property
    def reports_abuse(self) -> bool:
        return self.signals.get("reporting", 0.0) >= LIKELY


NOTHING = Finding(Source.OWN, "", 0.0, "")


@dataclass(frozen=True, slots=True)
class Assessment:
    message: Message
    rules: Rules
    findings: Sequence[Finding]
    """The worst first."""
    model_version: str
    unread: tuple[str, ...] = ()
    """A reason for each skipped image."""
    hurried: bool = False
    """Only the first stage of the model had time to read it."""
    community_id: int = 0
    referral: ManualReport | None = None
    uploads: tuple[str, ...] = ()
    follow_up: bool = False
    """The message's words were assessed before, and this adds its files."""
    mood: str = ""
    """Set for the sample of messages whose mood is read."""
    target: Member | None = None
    """Whom the conversation shows it to be aimed at."""
    ceiling: Decision = Decision.REMOVE
    """The most that the conversation allows for its typed words, which may be banter or hitting back."""

    @property
    def worst(self) -> Finding:
        return self.findings[0] if self.findings else NOTHING

    @property
    def verdict(self) -> Verdict:
        """The scores of the worst part, with the highest concern of any."""
        worst = self.worst
        return Verdict(
            worst.score,
            {name: worst.categories.get(name, 0.0) for name in CATEGORIES},
            concern=max((finding.concern for finding in self.findings), default=0.0),
            signals={name: worst.signals.get(name, 0.0) for name in SIGNALS},
        )

    @property
    def at_risk(self) -> bool:
        """The writer's own words suggest that they are in danger."""
        return any(f.concern >= CONCERN_THRESHOLD and f.source in _TYPED for f in self.findings)

    @property
    def decision(self) -> Decision:
        if self.rules.exempt or self.worst.score < self.rules.thresholds.review:
            return Decision.ALLOW
        return max(map(self.decision_on, self.findings), key=SEVERITY.__getitem__)

    def decision_on(self, finding: Finding) -> Decision:
        """Decides on one part, in the light of the others."""
        typed = finding.source in _TYPED
        # "He sent me this" makes a picture or a forward evidence.
        shown = not typed and any(f.source in _TYPED and f.reports_abuse for f in self.findings)
        # Despair covers the words that show it, but not a picture beside them, nor plain abuse in a reply.
        apart = not typed and finding.concern < CONCERN_THRESHOLD
        addressed = bool(self.message.targets) and finding.score >= self.rules.thresholds.remove
        decision = finding.decide(self.rules, doubtful=shown, at_risk=self.at_risk, aimed=apart or addressed)
        if typed and finding.basis is not Basis.BLOCKED_WORD and SEVERITY[decision] > SEVERITY[self.ceiling]:
            return self.ceiling
        return decision

    @property
    def removes(self) -> bool:
        return self.rules.mode is Mode.ENFORCE and self.decision is Decision.REMOVE

    @property
    def earns_strike(self) -> bool:
        """Forwards and pictures need a moderator: a victim may be showing what happened."""
        return (
            self.removes
            and self.message.author.kind is not Sender.WEBHOOK
            and any(f.source is Source.OWN and self.decision_on(f) is Decision.REMOVE for f in self.findings)
        )


def worst_first(findings: Sequence[Finding], rules: Rules) -> list[Finding]:
    return sorted(
        findings,
        key=lambda f: (SEVERITY[f.decide(rules)], f.source is not Source.JOINED, f.score),
        reverse=True,
    )

"""What was found in a message, and what a community's rules make of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from upstander.config.policy import Mode
from upstander.config.thresholds import CONCERN_THRESHOLD, Decision
from upstander.domain.community import Rules
from upstander.domain.message import Message, Sender, Source
from upstander.domain.picture import Picture

SEVERITY = {Decision.ALLOW: 0, Decision.REVIEW: 1, Decision.REMOVE: 2}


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

    def decide(self, rules: Rules) -> Decision:
        decision = rules.thresholds.decide(self.score)
        doubtful = self.doubtful or self.source is Source.COMMAND
        return Decision.REVIEW if decision is Decision.REMOVE and doubtful else decision


NOTHING = Finding(Source.OWN, "", 0.0, "")


@dataclass(frozen=True, slots=True)
class Assessment:
    message: Message
    rules: Rules
    findings: Sequence[Finding]
    """The worst first."""
    model_version: str
    unread: tuple[str, ...] = ()
    """Why each picture that was not judged was not."""
    hurried: bool = False
    """Only the first stage of the model had time to read it."""

    @property
    def worst(self) -> Finding:
        return self.findings[0] if self.findings else NOTHING

    @property
    def at_risk(self) -> bool:
        """The writer's own words suggest a wish to hurt themselves."""
        return any(
            f.source in (Source.OWN, Source.COMMAND) and f.concern >= CONCERN_THRESHOLD for f in self.findings
        )

    @property
    def decision(self) -> Decision:
        if self.rules.exempt:
            return Decision.ALLOW
        decision = self.worst.decide(self.rules)
        if self.at_risk:
            # Words of despair are no offence, but adding some must not hide plain abuse of someone else.
            hides_abuse = decision is Decision.REMOVE and self.message.targets
            return Decision.REVIEW if hides_abuse else Decision.ALLOW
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
            and any(f.source is Source.OWN and f.decide(self.rules) is Decision.REMOVE for f in self.findings)
        )


def worst_first(findings: Sequence[Finding], rules: Rules) -> list[Finding]:
    return sorted(findings, key=lambda f: (SEVERITY[f.decide(rules)], f.score), reverse=True)

"""Bullying as a pattern: the same person targeted again and again, or by many."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from upstander.config.thresholds import Decision
from upstander.config.units import HOUR
from upstander.domain.assessment import Assessment
from upstander.domain.case import Pattern
from upstander.domain.message import Source

WINDOW = HOUR
# A message counts towards a pattern from this share of the review threshold.
NEAR = 0.6
PILE_ON_MEMBERS = 3
HARASSMENT_MESSAGES = 3
# Someone who mentions more people than this is addressing a crowd.
MOST_TARGETS = 3


@dataclass(frozen=True, slots=True)
class HostileMessage:
    """A hostile message from one member to another."""

    author: str
    target: str
    id: int = 0


def is_hostile(assessment: Assessment) -> bool:
    """Only a member's own words count: forwarding an insult to someone may be a warning."""
    if assessment.rules.exempt or (assessment.at_risk and assessment.decision is Decision.ALLOW):
        return False
    near = assessment.rules.thresholds.review * NEAR
    return any(f.source is Source.OWN and f.score >= near for f in assessment.findings)


def find_pattern(
    remarks: Sequence[HostileMessage], author: str, target: str
) -> tuple[Pattern, list[HostileMessage]] | None:
    """What the window's remarks to and from `target` add up to, now that `author` has made another."""
    received = [remark for remark in remarks if remark.target == target]
    by_author = Counter(remark.author for remark in received)
    if len(by_author) >= PILE_ON_MEMBERS:
        return Pattern.PILE_ON, received
    if by_author[author] < HARASSMENT_MESSAGES:
        return None
    between = [remark for remark in remarks if {remark.author, remark.target} == {author, target}]
    return pattern_of([remark.author for remark in between], target), between


def pattern_of(authors: Sequence[str], target: str) -> Pattern:
    """What an incident looks like, from who wrote each of its messages."""
    against = [author for author in authors if author != target]
    if len(set(against)) >= PILE_ON_MEMBERS:
        return Pattern.PILE_ON
    return Pattern.EXCHANGE if is_even(len(against), len(authors) - len(against)) else Pattern.HARASSMENT


def is_even(given: int, returned: int) -> bool:
    """A victim who snaps back once or twice is not trading insults."""
    return 2 * min(given, returned) > max(given, returned)

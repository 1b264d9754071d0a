"""The incidents of a scan: all are counted, and the largest are kept to show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from upstander.domain.case import FLOODS, Case, Evidence, Pattern, accused, authors
from upstander.domain.views.text import clip, count, spell_duration

KEPT = 10
REMARKS_KEPT = 10
LONGEST_QUOTE = 500

_NOUNS = {Pattern.PILE_ON: "pile-on", Pattern.HARASSMENT: "campaign", Pattern.RAID: "raid"}


@dataclass(frozen=True, slots=True)
class Incident:
    caption: str
    rank: tuple[bool, int]
    remarks: Sequence[tuple[str, str]]
    """The first few, each with its author."""


@dataclass(slots=True)
class Incidents:
    patterns: Counter[Pattern] = field(default_factory=Counter)
    worst: list[Incident] = field(default_factory=list)

    def add(self, case: Case, evidence: Sequence[Evidence], dated: bool) -> None:
        pattern = Pattern(case.category)
        self.patterns[Pattern.RUN if pattern is Pattern.SERIOUS_RUN else pattern] += 1
        remarks = [(str(one.author), one.worst.text) for one in evidence[:REMARKS_KEPT]]
        facts = [_what_happened(case, evidence), count(len(evidence), "message")]
        if dated:
            facts[-1] += f" in {spell_duration(evidence[-1].at - evidence[0].at)}"
            facts.append(f"{datetime.fromtimestamp(evidence[0].at, UTC):%Y-%m-%d %H:%M}")
        if case.parties.channel and case.parties.channel.name:
            others = len({one.channel for one in evidence}) - 1
            elsewhere = f" and {count(others, 'other channel')}" if others else ""
            facts.append(clip(case.parties.channel.name, 40) + elsewhere)
        self.worst.append(Incident(" · ".join(facts), (pattern not in FLOODS, len(evidence)), remarks))
        self.worst = sorted(self.worst, key=lambda incident: incident.rank, reverse=True)[:KEPT]

    @property
    def tally(self) -> str:
        return ", ".join(
            count(number, _NOUNS.get(pattern, "run")) for pattern, number in self.patterns.most_common()
        )


def _what_happened(case: Case, evidence: Sequence[Evidence]) -> str:
    member = " and ".join(clip(str(one), 40) for one in authors(accused(case, evidence))[:2])
    target = clip(str(case.parties.target), 40)
    if case.category == Pattern.PILE_ON:
        return f"{count(len(authors(accused(case, evidence))), 'member')} piled on {target}"
    if case.category == Pattern.RAID:
        return f"{count(len(authors(evidence)), 'member')} posted much the same"
    if case.category in FLOODS:
        return f"{member} posted a run of abuse"
    return f"{member} kept targeting {target}"

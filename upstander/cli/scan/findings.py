"""What a scan found, kept in the same space however long the history is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from upstander.cli.scan.case_finder import CaseFinder
from upstander.cli.scan.incidents import LONGEST_QUOTE, Incidents
from upstander.cli.scan.messages import with_names
from upstander.cli.scan.replay import AssessedEntry
from upstander.config.thresholds import PRESETS, Decision
from upstander.domain.assessment import Assessment, worst_first
from upstander.domain.case import Case, CaseKind, Evidence
from upstander.domain.message import Source
from upstander.domain.views.reports import spell_day
from upstander.domain.views.text import clip, count

WORST_KEPT = 50
CONCERNS_KEPT = 10
NAMES_KEPT = 20
CHANNELS_KEPT = 1000

type OnCase = Callable[[Case, list[Evidence]], object]

_LOWEST_REVIEW = min(preset.review for preset in PRESETS.values())


@dataclass(slots=True)
class Quoted:
    text: str
    score: float
    category: str
    decision: Decision
    origin: str
    """Who wrote it, where and when, as far as the file says."""
    copies: int = 1

    @property
    def caption(self) -> str:
        copies = f" · posted {self.copies:,} times" if self.copies > 1 else ""
        return f"{self.category.replace('_', ' ')} · {self.origin}{copies}"


@dataclass(slots=True)
class Findings:
    file: str
    community: str | None
    messages: int = 0
    decisions: Counter[Decision] = field(default_factory=Counter)
    presets: dict[str, Counter[Decision]] = field(
        default_factory=lambda: {name: Counter() for name in PRESETS}
    )
    categories: Counter[str] = field(default_factory=Counter)
    """Of flagged messages, as is `flagged_in`."""
    flagged_in: Counter[str] = field(default_factory=Counter)
    messages_in: Counter[str] = field(default_factory=Counter)
    at_risk: int = 0
    concerns: list[Quoted] = field(default_factory=list)
    incidents: Incidents = field(default_factory=Incidents)
    abusive_names: int = 0
    names: list[Quoted] = field(default_factory=list)
    pictures: int = 0
    _unread: Counter[str] = field(default_factory=Counter)
    _first_unread: dict[str, object] = field(default_factory=dict)
    _span: tuple[datetime, datetime] | None = None
    _worst: dict[str, Quoted] = field(default_factory=dict)

    def add(self, judged: AssessedEntry) -> None:
        entry, assessment = judged.entry, judged.assessment
        decision = assessment.decision
        self.messages += 1
        self.pictures += len(judged.pictures)
        self.decisions[decision] += 1
        if sent := entry.sent_at:
            self._span = (min(self._span[0], sent), max(self._span[1], sent)) if self._span else (sent, sent)
        channel = str(entry.channel)
        if channel not in self.messages_in and len(self.messages_in) >= CHANNELS_KEPT:
            channel = "other channels"
        self.messages_in[channel] += 1
        if assessment.worst.score >= _LOWEST_REVIEW:
            for name, counts in self.presets.items():
                counts[_under(name, assessment)] += 1
        if decision is not Decision.ALLOW:
            self.categories[assessment.worst.category] += 1
            self.flagged_in[channel] += 1
            self._keep(_quote(judged))
        if assessment.at_risk:
            self.at_risk += 1
            if len(self.concerns) < CONCERNS_KEPT:
                self.concerns.append(_quote(judged))
        for cause in assessment.unread:
            self._unread[cause] += 1
            self._first_unread.setdefault(cause, entry.id)

    def close(
        self, finder: CaseFinder, on_progress: Callable[[int, int], object], on_case: OnCase | None = None
    ) -> None:
        """Adds what shows only once every message has been read."""
        self.abusive_names, worst = finder.names(NAMES_KEPT)
        self.names = list(map(_name, worst))
        for case, evidence in finder.cases(on_progress):
            if case.kind is CaseKind.INCIDENT:
                self.incidents.add(case, evidence, finder.dated)
            if on_case:
                on_case(case, evidence)

    @property
    def flagged(self) -> int:
        return self.messages - self.decisions[Decision.ALLOW]

    @property
    def worst(self) -> list[Quoted]:
        return sorted(self._worst.values(), key=lambda quoted: -quoted.score)[:WORST_KEPT]

    @property
    def headline(self) -> str:
        read = count(self.messages, "message") + (
            f" with {count(self.pictures, 'picture')}" if self.pictures else ""
        )
        if self._span:
            read += ", " + " to ".join(dict.fromkeys(f"{spell_day(day)} {day.year}" for day in self._span))
        if not self.flagged:
            return f"{read}. None would have been flagged."
        share, removed = self.flagged / self.messages, self.decisions[Decision.REMOVE]
        flagged = f"{self.flagged:,} would have been flagged ({share:.1%})"
        return f"{read}. {flagged}, and {removed:,} removed in enforce mode."

    @property
    def preset_rows(self) -> list[tuple[str, str, str, str]]:
        """For each preset: its name, how many it flags, how many of those a day, and how many it removes."""
        days = (self._span[1].date() - self._span[0].date()).days + 1 if self._span else 0
        rows = []
        for name, counts in self.presets.items():
            flagged = counts[Decision.REVIEW] + counts[Decision.REMOVE]
            daily = f"{flagged / days:,.1f}" if days else "–"
            rows.append((name, f"{flagged:,}", daily, f"{counts[Decision.REMOVE]:,}"))
        return rows

    @property
    def caveats(self) -> list[str]:
        return [
            f"{count(number, 'picture')} could not be judged, starting with message "
            f"{self._first_unread[cause]}. {cause}"
            for cause, number in self._unread.most_common()
        ]

    def _keep(self, quoted: Quoted) -> None:
        """One insult pasted a hundred times takes one place."""
        if (same := self._worst.setdefault(quoted.text, quoted)) is not quoted:
            same.copies += 1
        elif len(self._worst) > 2 * WORST_KEPT:
            self._worst = {one.text: one for one in self.worst}


def _under(preset: str, assessment: Assessment) -> Decision:
    rules = replace(assessment.rules, thresholds=PRESETS[preset])
    return replace(assessment, rules=rules, findings=worst_first(assessment.findings, rules)).decision


def _name(case: Case) -> Quoted:
    member, thread = case.parties.member, case.parties.channel
    origin = "a thread or topic" if thread else f"member {clip(member.id, 40)}"
    return Quoted(
        clip(str(thread or member), LONGEST_QUOTE), case.score, case.category, Decision.REVIEW, origin
    )


def _quote(judged: AssessedEntry) -> Quoted:
    entry, worst = judged.entry, judged.assessment.worst
    kind = "" if worst.source is Source.OWN else f"({worst.source}) "
    sent = entry.sent_at and f"{entry.sent_at:%Y-%m-%d %H:%M}"
    origin = (f"id {entry.id}", str(entry.author), entry.channel.name, sent)
    return Quoted(
        kind + clip(with_names(worst.text, entry), LONGEST_QUOTE),
        worst.score,
        worst.category,
        judged.assessment.decision,
        " · ".join(clip(part, 40) for part in origin if part),
    )

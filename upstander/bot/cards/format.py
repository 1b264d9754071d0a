"""How members, cases, times and evidence are put into words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from upstander.config.policy import Policy
from upstander.config.thresholds import PRESETS, Thresholds
from upstander.domain.case import Case, CaseKind, Evidence, Pattern
from upstander.domain.community import local_time
from upstander.domain.message import Member, Sender, Source
from upstander.domain.views.text import clip, spell_duration
from upstander.domain.views.view import Block, Quote

QUOTED_CHARACTERS = 700
ERASED = "The content has been erased, or has expired."

_MENTION = re.compile(r"<@!?([0-9]+)>|@([0-9]+)\b")
_HEADINGS = {
    Source.OWN: "Wrote",
    Source.FORWARD: "Forwarded",
    Source.COMMAND: "In a command",
    Source.EMBED: "Link preview",
    Source.QUOTE: "In reply to",
    Source.PICTURE: "Read in the picture",
    Source.NAME: "Name",
}
_KINDS = {
    CaseKind.NAME: "abusive name",
    CaseKind.REPORT: "reported message",
    CaseKind.NOTE: "note",
    CaseKind.APPEAL: "appeal",
    CaseKind.CONCERN: "concern for a member",
}
_PATTERNS = {
    Pattern.PILE_ON: "pile-on",
    Pattern.HARASSMENT: "harassment",
    Pattern.EXCHANGE: "two members trading insults",
    Pattern.RAID: "raid",
    Pattern.RUN: "a run of abuse",
    Pattern.SERIOUS_RUN: "a run of serious abuse",
}


def who(member: Member) -> str:
    """Names a member with their id, since anyone can take another's name."""
    kind = {Sender.WEBHOOK: "webhook ", Sender.CHANNEL: "channel "}.get(member.kind, "")
    return f"{member.name} ({kind}{member.id})" if member.name else f"{kind or 'member '}{member.id}"


def topic(case: Case) -> str:
    if case.kind is CaseKind.INCIDENT:
        return _PATTERNS[Pattern(case.category)]
    if case.kind is CaseKind.REPORT and not case.accuses:
        return "report without a message"
    if case.kind is CaseKind.NAME and case.parties.channel:
        return "abusive title"
    return _KINDS.get(case.kind) or spoken(case.category) or "message"


def spoken(name: str) -> str:
    return name.replace("_", " ")


def when(policy: Policy, at: float) -> str:
    moment = local_time(policy, at)
    return f"{moment.day} {moment:%b %H:%M %Z}"


def ago(at: float, now: float) -> str:
    return "just now" if now - at < 60 else f"{spell_duration(now - at)} ago"


def one_line(case: Case, now: float) -> str:
    """Sums up a case for a list, without any of its content."""
    parties = case.parties
    facts = (
        topic(case),
        "" if case.kind is CaseKind.INCIDENT else str(parties.member),
        f"aimed at {parties.target}" if parties.target and case.accuses else "",
        f"{case.score:.2f}" if case.score else "",
        ago(case.opened_at, now),
        "" if case.is_open else case.outcome,
    )
    return f"Case {case.id}: {', '.join(filter(None, facts))}"


def mod_note(policy: Policy, item: Evidence, heading: str = "Note") -> Quote:
    return Quote(f"{heading} by {item.author}, {when(policy, item.at)}", gist(item, 500))


def quotes(item: Evidence, *, edit: bool = False, around: str = "") -> Iterator[Quote | str]:
    """Quotes a message, each part under a heading that says whose they are."""
    if not item.statement:
        yield ERASED
        return
    read = [(Source.PICTURE, found.text) for found in item.statement.findings if found.picture]
    parts = sorted(item.statement.parts, key=lambda part: part.source is not Source.QUOTE)
    said = [(part.source, part.text) for part in (parts[:1] if not item.message else parts)]
    for source, text in said + read:
        if text.strip():
            heading = "Edited to" if edit and source is Source.OWN else _HEADINGS[source]
            yield Quote(heading, excerpt(text, 150 if source is Source.QUOTE else QUOTED_CHARACTERS, around))
    for reason in item.statement.unread:
        yield f"A picture was not judged. {reason}"


def with_names(blocks: Iterable[Block], people: Iterable[Member]) -> tuple[Block, ...]:
    """Turns the mentions in quotes into names. They are judged as ids, so that a name accuses nobody."""
    names = {person.id: f"@{person.name}" for person in people if person.name}

    def named(quote: Quote) -> Quote:
        return replace(quote, text=_MENTION.sub(lambda id: names.get(id[1] or id[2], id[0]), quote.text))

    return tuple(named(block) if isinstance(block, Quote) else block for block in blocks)


def excerpt(text: str, limit: int, around: str = "") -> str:
    """Cuts a long text to the passage that holds a given word."""
    start = min(max(text.lower().find(around.lower()) - limit // 2, 0), len(text) - limit + 1)
    return clip(f"…{text[start:]}", limit) if start > 0 and len(text) > limit else clip(text, limit)


def gist(item: Evidence, limit: int = 150) -> str:
    """Shortens a message to one line, so that it cannot forge another member's line in a timeline."""
    if not item.statement:
        return "(erased)"
    own = (part.text for part in item.statement.parts if part.source is not Source.QUOTE)
    return clip(" ".join((item.worst.text or " ".join(own)).split()), limit) or "(no text)"


def sensitivity_of(thresholds: Thresholds) -> str:
    preset = next((name for name, values in PRESETS.items() if values == thresholds), "custom")
    return f"{preset} (review from {thresholds.review:g}, removal from {thresholds.remove:g})"

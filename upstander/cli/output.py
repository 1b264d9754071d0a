"""Everything that the command line prints goes through here, so that members' text stays text."""

import io
import json
import logging
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.console import Console, Group
from rich.panel import Panel
from rich.text import Text

from upstander.config.atomic import replacing
from upstander.config.thresholds import Decision
from upstander.domain.verdict import Verdict
from upstander.domain.views.view import Block, Fact, Link, Quote, Tone, View

DECISION_STYLES = {Decision.ALLOW: "green", Decision.REVIEW: "yellow", Decision.REMOVE: "bold red"}

# Control characters, the marks that reorder text, and halves of characters.
_ACTIVE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: str) -> str:
    """Spells out whatever a terminal would obey, as in `\x1b`. Line breaks stay."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def member_text(text: str, style: str = "", *, limit: int | None = None) -> Text:
    """A member's words or name, on one line so that none can pass for our own output."""
    line = " ".join(text.split())
    if limit and len(line) > limit:
        line = f"{line[: limit - 1]}…"
    return Text(escape_controls(line), style)


class _Terminal(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        """Renders a string with its controls escaped. Styles come from `Text`, never from markup."""
        options.update(markup=False, emoji=False)
        return super().render_str(escape_controls(text), **options)


console = _Terminal(highlight=False)
stderr = _Terminal(highlight=False, stderr=True)
"""For progress and warnings, which must stay out of output that is piped on."""


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        stderr.print(record.getMessage(), style="yellow", soft_wrap=True)


# Only the running bot sets up a log. For the other commands, this is where a reader's warnings go.
logging.lastResort = _Warnings(logging.WARNING)

# A terminal that lacks a character gets a question mark, in place of a crash halfway through the output.
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="replace")


def verdict_record(message_id: object, verdict: Verdict, decision: Decision | None = None) -> dict[str, Any]:
    """What `--json` says of every message. The decision is the default thresholds' unless one is given."""
    return {
        "id": message_id,
        "score": float(verdict.score),
        "categories": {name: float(score) for name, score in verdict.categories.items()},
        "decision": decision or verdict.decision,
        "signals": {name: float(score) for name, score in verdict.signals.items()},
        "concern": float(verdict.concern),
        "reasons": verdict.reasons,
    }


def print_json(record: Mapping[str, Any]) -> None:
    """Prints one line of JSON, in ASCII, which leaves a terminal nothing to obey."""
    try:
        print(json.dumps(record), flush=True)
    except BrokenPipeError:
        console.on_broken_pipe()


_COLOURS = {Tone.PLAIN: "blue", Tone.GOOD: "green", Tone.WARNING: "yellow", Tone.DANGER: "red"}


def draw_view(view: View) -> Panel:
    lines = [_line(block) for block in view.blocks]
    if view.buttons:
        labels = (member_text(f"[{one.label}]", _COLOURS[one.tone]) for one in view.buttons)
        lines.append(Text(" ").join(labels))
    title = member_text(view.title, "bold") if view.title else None
    return Panel(Group(*lines), title=title, title_align="left", border_style=_COLOURS[view.tone])


def save_files(view: View, folder: Path) -> list[Path]:
    for file in view.files:
        with replacing(folder / file.name) as saved:
            saved.write(file.data)
    return [folder / file.name for file in view.files]


def _line(block: Block) -> Text:
    match block:
        case Fact(name, value):
            return Text.assemble(member_text(f"{name}:", "bold"), " ", escape_controls(value))
        case Quote(heading, text):
            quoted = Text("\n").join(member_text(f"“{line}”", "italic") for line in text.splitlines())
            gap = "\n" if "\n" in text else " "
            return Text.assemble(member_text(f"{heading}:", "bold"), gap, quoted) if heading else quoted
        case Link(label, url):
            return member_text(f"{label}: {url}")
    return Text(escape_controls(block))

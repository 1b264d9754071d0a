"""What the bot would post in a chat, drawn in the terminal."""

from pathlib import Path

from rich.console import Group
from rich.panel import Panel
from rich.text import Text

from upstander.cli.terminal import inert, member_text
from upstander.config.atomic import replacing
from upstander.domain.view import Block, Fact, Link, Quote, Tone, View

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
            return Text.assemble(member_text(f"{name}:", "bold"), " ", inert(value))
        case Quote(heading, text):
            quoted = Text("\n").join(member_text(f"“{line}”", "italic") for line in text.splitlines())
            gap = "\n" if "\n" in text else " "
            return Text.assemble(member_text(f"{heading}:", "bold"), gap, quoted) if heading else quoted
        case Link(label, url):
            return member_text(f"{label}: {url}")
    return Text(inert(block))

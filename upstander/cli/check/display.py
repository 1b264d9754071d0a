"""One verdict, in the terminal or as JSON."""

from rich.table import Table
from rich.text import Text

from upstander.cli.check.judging import Checked
from upstander.cli.output import DECISION_STYLES, console, member_text, print_json, verdict_record
from upstander.domain.picture import UNREAD_WRITING
from upstander.domain.verdict import LIKELY

_MEANINGS = {
    "allow": "left alone",
    "review": "put before moderators",
    "remove": "put before moderators, and removed in enforce mode",
}
_BAR_WIDTH = 20


def print_line(checked: Checked) -> None:
    read: dict[str, object] = {"image_text": checked.picture.words} if checked.picture else {}
    if checked.picture and checked.picture.has_unread_writing:
        read["unread"] = [UNREAD_WRITING]
    print_json(verdict_record(1, checked.verdict, checked.decision) | {"words": checked.driving_words} | read)


def show(checked: Checked) -> None:
    verdict, picture = checked.verdict, checked.picture
    style = DECISION_STYLES[checked.decision]
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row("Decision", Text.assemble((checked.decision, style), f": {_MEANINGS[checked.decision]}"))
    table.add_row("Score", Text(_gauge(verdict.score), style))
    for name, score in verdict.categories.items():
        table.add_row(Text(f"  {name.replace('_', ' ')}", "not bold"), _gauge(score))
    if verdict.reasons:
        table.add_row("Why", "; ".join(verdict.reasons))
    if likely := [f"{name} {score:.2f}" for name, score in verdict.signals.items() if score >= LIKELY]:
        table.add_row("Signals", ", ".join(likely).replace("_", " "))
    if checked.taught:
        table.add_row("Community", checked.taught)
    if checked.driving_words:
        table.add_row("Weighed most", member_text(", ".join(checked.driving_words)))
    if picture:
        table.add_row("Picture alone", _gauge(picture.score))
        lines = [member_text(line) for line in picture.words.splitlines()]
        table.add_row("Read in it", Text("\n").join(lines) or Text("no words", "dim"))
        if picture.has_unread_writing:
            table.add_row("Not read", Text(UNREAD_WRITING, "yellow"))
    if verdict.at_risk:
        table.add_row(
            "Concern", Text(f"{verdict.concern:.2f}: the writer may be at risk. Reach out.", "magenta")
        )
    console.print(table)


def _gauge(score: float) -> str:
    return f"{score:.2f} {'━' * round(score * _BAR_WIDTH)}"

"""A scan's findings, in the terminal."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from upstander.cli.output import DECISION_STYLES, console, member_text
from upstander.cli.scan.findings import Findings, Quoted
from upstander.cli.scan.incidents import Incidents

_WORST, _INCIDENTS, _REMARKS, _NAMES, _CONCERNS, _LONGEST = 10, 5, 3, 5, 3, 200


def show_summary(findings: Findings) -> None:
    console.print(findings.headline, style="bold")
    if findings.flagged:
        _heading("The worst messages")
        _show_quotes(findings.worst[:_WORST], scored=True)
    if findings.incidents.worst:
        _heading(f"Incidents: {findings.incidents.tally}")
        _show_incidents(findings.incidents)
    if findings.names:
        _heading(f"Abusive names: {findings.abusive_names:,}")
        _show_quotes(findings.names[:_NAMES], scored=True)
    if findings.at_risk:
        _heading(f"Writers who may be at risk of hurting themselves: {findings.at_risk:,}")
        _show_quotes(findings.concerns[:_CONCERNS], scored=False)
    if findings.messages:
        _heading("What each sensitivity would have done")
        table = Table("", box=None, header_style="dim", pad_edge=False)
        for name in ("flagged", "a day", "removed in enforce mode"):
            table.add_column(name, justify="right")
        for row in findings.preset_rows:
            table.add_row(*row)
        console.print(table)


def _heading(text: str) -> None:
    console.print(f"\n{text}", style="bold")


def _show_quotes(quotes: Sequence[Quoted], scored: bool) -> None:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for one in quotes:
        score = Text(f"{one.score:.2f} {one.decision}", DECISION_STYLES[one.decision])
        table.add_row(score if scored else "", member_text(one.text, limit=_LONGEST))
        table.add_row("", member_text(one.caption if scored else one.origin, "dim"))
    console.print(table)


def _show_incidents(incidents: Incidents) -> None:
    for incident in incidents.worst[:_INCIDENTS]:
        console.print(member_text(incident.caption, "yellow"))
        for author, text in incident.remarks[:_REMARKS]:
            console.print(
                Text.assemble(
                    "  ", member_text(author, "dim", limit=40), ": ", member_text(text, limit=_LONGEST)
                )
            )

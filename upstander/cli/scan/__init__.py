"""`upstander scan`: what the bot would have made of a chat's history."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from upstander.cli.options import JudgingCommunity


def scan(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A chat's export, a CSV, JSON Lines or text file, a folder, or - for standard input.",
        ),
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each message, in place of the summary.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="PAGE", help="Also write a report as a web page.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="SHEET", help="Also write a sheet to mark up for `labels import`.")
    ] = None,
    cases: Annotated[
        Path | None,
        typer.Option(metavar="OUT", help="Also write a line of JSON for each case that the bot would open."),
    ] = None,
    community: JudgingCommunity = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the rows with this in their `split` column.")
    ] = None,
) -> None:
    """Show what the bot would have done with a chat's history. Nothing is changed."""
    from upstander.cli.scan.run import run_scan

    # A batch's objects would otherwise outlive several collections, and be gone through in each.
    gc.set_threshold(100_000)
    source = Path("/dev/stdin") if str(file) == "-" else file
    run_scan(source, as_json=as_json, page=html, sheet=csv, community=community, split=split, cases=cases)

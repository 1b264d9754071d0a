"""`upstander check`: one verdict, with its reasons."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from upstander.cli.options import JudgingCommunity
from upstander.errors import UpstanderError


def check(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TEXT", help="The message, or - for standard input. Put -- before a leading dash."
        ),
    ] = None,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A picture, GIF or short video. TEXT is its caption.")
    ] = None,
    community: JudgingCommunity = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as a line of JSON.")] = False,
) -> None:
    """Judge one message or picture, and say why."""
    if words is None and image is None:
        raise UpstanderError('There is nothing to check. Try: upstander check "a message", or --image FILE.')

    from upstander.cli.check.display import print_line, show
    from upstander.cli.check.judging import judge

    checked = judge(_standard_input() if words == ["-"] else " ".join(words or ()), image, community)
    (print_line if as_json else show)(checked)


def _standard_input() -> str:
    from upstander.classifiers.text.classifier import MAX_CHARACTERS

    try:
        with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as stream:
            text = stream.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise UpstanderError("Standard input is not UTF-8 text. For a picture, use --image FILE.") from None
    if len(text) > MAX_CHARACTERS:
        raise UpstanderError(
            f"Standard input is past the limit of {MAX_CHARACTERS:,} characters for one message. "
            "For many messages, use upstander scan."
        )
    return text.removesuffix("\n")

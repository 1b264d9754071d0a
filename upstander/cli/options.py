"""Options that several commands share."""

from typing import Annotated

import typer


def _community(meaning: str) -> object:
    return typer.Option("--community", metavar="NAME", help=meaning)


OneCommunity = Annotated[str | None, _community("A community's name or id, if there are several.")]
AnyCommunity = Annotated[str | None, _community("A community's name or id. Without it, all.")]
JudgingCommunity = Annotated[str | None, _community("Judge by this community's settings and what it taught.")]

"""`upstander demo`: the whole loop on a bundled conversation."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder for its report, in place of a temporary one."),
    ] = None,
) -> None:
    """Watch the bot moderate a made-up chat. It needs no token, and touches none of your data."""
    import asyncio

    from upstander.cli.demo.story import play

    asyncio.run(play(out))

"""`upstander report`: the weekly report, now."""

import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from upstander.errors import UpstanderError


def report(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the page and the chart.")] = Path(),
    community: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A community's name or id. Without it, each gets its own folder."),
    ] = None,
) -> None:
    """Report on the last seven days, as a page and a chart."""
    from upstander.admin.report import weekly_view
    from upstander.cli.options import chosen
    from upstander.cli.output import console, draw_view, save_files
    from upstander.config.settings import load_settings
    from upstander.storage.database import Database

    settings = load_settings()
    with closing(Database.open(settings)) as database, database.reading() as store:
        communities = [one for one in chosen(store, community) if community or one.left_at is None]
        if not communities:
            raise UpstanderError(
                "The bot is not in any community. For a report on a chat export, "
                "use upstander scan FILE --html PAGE."
            )
        for one in communities:
            view = weekly_view(store, one, settings, time.time(), so_far=True)
            written = save_files(view, out if len(communities) == 1 else out / f"community-{one.id}")
            console.print(draw_view(view))
            for path in written:
                console.print(f"Wrote {path}", soft_wrap=True)

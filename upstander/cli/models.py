"""`upstander models`: the versions of a community's model, and the way back to one."""

from contextlib import closing
from typing import Annotated

import typer

from upstander.cli.options import AnyCommunity, OneCommunity

models = typer.Typer(name="models")


@models.callback(invoke_without_command=True)
def versions(context: typer.Context, community: AnyCommunity = None) -> None:
    """List the versions of a community's model, or roll back."""
    context.obj = community
    if context.invoked_subcommand:
        return

    from upstander.classifiers.text.model import model_version
    from upstander.cli.community import chosen
    from upstander.cli.terminal import console
    from upstander.cli.views import draw_view
    from upstander.config.settings import load_settings
    from upstander.domain.versions import versions_view
    from upstander.storage.database import Database

    settings = load_settings()
    base_version = model_version(settings.model)
    console.print(f"Base model: {base_version}")
    with closing(Database.open(settings)) as database, database.reading() as store:
        for one in chosen(store, community):
            console.print(draw_view(versions_view(one, store.models.history(one.id), base_version)))


@models.command()
def rollback(
    context: typer.Context,
    version: Annotated[
        int | None,
        typer.Argument(metavar="VERSION", help="0 is the base model alone. If none, the one before."),
    ] = None,
    community: OneCommunity = None,
) -> None:
    """Go back to an earlier version. A running bot follows at once."""
    from upstander.cli.community import the_one
    from upstander.cli.terminal import console
    from upstander.config.settings import load_settings
    from upstander.domain.versions import model_name
    from upstander.storage.database import Database

    settings = load_settings()
    with closing(Database.open(settings)) as database, database.writing() as store:
        where = the_one(store, community or context.obj)
        store.communities.lock(where.id)
        restored = store.models.roll_back(where.id, version)
    console.print(f"{where.chat} now uses {model_name(restored)}.")

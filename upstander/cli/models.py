"""`upstander retrain` and `upstander models`: a community's model, its versions, and the way back to one."""

import time
from contextlib import closing
from dataclasses import replace
from typing import Annotated

import typer

from upstander.cli.options import AnyCommunity, OneCommunity


def retrain(community: AnyCommunity = None) -> None:
    """Fit a new model on a community's labels. It is used if it measures better."""
    from upstander.processes import lower_priority

    lower_priority()

    from upstander.admin.learning import retraining
    from upstander.classifiers.text.classifier import Classifier
    from upstander.cli.options import at_least_one
    from upstander.cli.output import console, draw_view, stderr
    from upstander.config.settings import load_settings
    from upstander.domain.views.reports import retraining_view
    from upstander.storage.database import Database

    settings = load_settings()
    with closing(Database.open(settings)) as database:
        with database.reading() as store:
            communities = at_least_one(store, community)
        classifier = Classifier.load(settings.model)
        for one in communities:
            with stderr.status("Retraining"):
                view = retraining_view(
                    retraining.retrain(database, one.id, settings, classifier, time.time())
                )
            console.print(draw_view(replace(view, title=f"{one.chat}: {view.title}")))


models = typer.Typer(name="models")


@models.callback(invoke_without_command=True)
def versions(context: typer.Context, community: AnyCommunity = None) -> None:
    """List the versions of a community's model, or roll back."""
    context.obj = community
    if context.invoked_subcommand:
        return

    from upstander.classifiers.text.model import model_version
    from upstander.cli.options import chosen
    from upstander.cli.output import console, draw_view
    from upstander.config.settings import load_settings
    from upstander.domain.views.reports import versions_view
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
    from upstander.cli.options import the_one
    from upstander.cli.output import console
    from upstander.config.settings import load_settings
    from upstander.domain.views.reports import model_name
    from upstander.storage.database import Database

    settings = load_settings()
    with closing(Database.open(settings)) as database, database.writing() as store:
        where = the_one(store, community or context.obj)
        store.communities.lock(where.id)
        restored = store.models.roll_back(where.id, version)
    console.print(f"{where.chat} now uses {model_name(restored)}.")

"""The `upstander` command. Each subcommand imports what it needs when it runs, so `--help` stays quick."""

import sys
from typing import Annotated

import typer

from upstander.cli.backup import backup, restore
from upstander.cli.check import check
from upstander.cli.demo import demo
from upstander.cli.doctor import doctor
from upstander.cli.evaluate import evaluate
from upstander.cli.init import init
from upstander.cli.labels import labels
from upstander.cli.member import member
from upstander.cli.models import models, retrain
from upstander.cli.report import report
from upstander.cli.run import run, worker
from upstander.cli.scan import scan
from upstander.cli.train import train
from upstander.cli.train_mood import train_mood
from upstander.errors import UpstanderError

app = typer.Typer(
    help="Find cyberbullying in Discord servers and Telegram groups, with local models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(demo)
app.command()(init)
app.command()(doctor)
app.command()(run)
app.command()(worker)
app.command()(check)
app.command()(scan)
app.add_typer(labels)
app.command()(retrain)
app.add_typer(models)
app.command()(report)
app.command()(train)
app.command()(evaluate)
app.command()(train_mood)
app.command()(backup)
app.command()(restore)
app.add_typer(member)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"upstander {version('upstander')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None: ...


def main() -> None:
    try:
        app()
    except UpstanderError as error:
        from upstander.cli.output import escape_controls

        sys.exit(f"Error: {escape_controls(str(error))}")

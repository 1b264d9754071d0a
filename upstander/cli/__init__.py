"""The `upstander` command. Each subcommand imports what it needs when it runs, so `--help` stays quick."""

import sys

import typer

from upstander.cli.check import check
from upstander.cli.doctor import doctor
from upstander.cli.init import init
from upstander.cli.report import report
from upstander.errors import UpstanderError

app = typer.Typer(
    help="Find cyberbullying in Discord servers and Telegram groups, with local models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    callback=lambda: None,  # Typer would otherwise drop the name of a lone subcommand.
)
app.command()(init)
app.command()(doctor)
app.command()(check)
app.command()(report)


def main() -> None:
    try:
        app()
    except UpstanderError as error:
        sys.exit(f"Error: {error}")

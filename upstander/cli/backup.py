"""`upstander backup` and `upstander restore`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from upstander.config.settings import Settings


def backup(
    file: Annotated[
        Path | None,
        typer.Argument(help="A new file, or a folder for it. If not given, `backups` in the data folder."),
    ] = None,
) -> None:
    """Copy the database to one file. The bot can stay running."""
    from upstander.cli.output import console
    from upstander.config.settings import load_settings
    from upstander.storage.backup import back_up, backup_name, backup_place

    settings = load_settings()
    if file is None:
        file = backup_place(settings)
    elif file.is_dir():
        file /= backup_name()
    back_up(settings, file)
    console.print(f"Backed up to {file} ({file.stat().st_size / 1e6:,.1f} MB).", soft_wrap=True)
    console.print(_key_reminder(settings), soft_wrap=True)


def restore(file: Annotated[Path, typer.Argument(help="A file that `upstander backup` made.")]) -> None:
    """Put a backup in place of the database, SQLite or PostgreSQL. The bot can stay running."""
    from upstander.cli.output import console
    from upstander.config.settings import load_settings
    from upstander.storage.backup import restore as restore_database

    settings = load_settings()
    restored = restore_database(settings, file, time.time())
    lines = [f"Restored {file}. Communities: {restored.communities}."]
    if restored.erased_again:
        lines.append(
            f"Erasures that members asked for since, and that were repeated: {restored.erased_again}."
        )
    if not restored.cards.known:
        lines.append(
            "Any card posted since the backup is out of erasure's reach. Each community's moderators will be "
            "asked to delete those."
        )
    if restored.cards.blanked:
        lines.append(f"Cards of later cases, which the bot will blank: {restored.cards.blanked}.")
    if restored.cards.stranded:
        lines.append(
            f"Cards in communities that the backup lacks, and that their moderators must delete: "
            f"{restored.cards.stranded}."
        )
    if restored.earlier:
        lines.append(f"The database as it was is kept in {restored.earlier}. Delete that once all is well.")
    if restored.needs_restart:
        lines.append(
            "It could not be read, so erasures that members asked for since the backup must be repeated, "
            "with `upstander member forget`. If the bot is running, restart it."
        )
    console.print("\n".join([*lines, _key_reminder(settings)]), soft_wrap=True)


def _key_reminder(settings: Settings) -> str:
    key = "the value of UPSTANDER_SECRET_KEY" if settings.secret_key else str(settings.key_file)
    return (
        f"A backup cannot be read without the key, which is not in it. Keep a copy of {key} somewhere else."
    )

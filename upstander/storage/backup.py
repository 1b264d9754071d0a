"""A backup: one SQLite file, whichever database it is made from. Its content stays encrypted."""

import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Engine

from upstander.config.settings import Settings
from upstander.errors import UpstanderError
from upstander.storage.connections import connected, sqlite_address, sqlite_file, transaction
from upstander.storage.copying import copy_rows
from upstander.storage.schema import MIGRATIONS, is_current, migrate, revision_of


class BackupError(UpstanderError):
    pass


def backup_name(occasion: str = "upstander") -> str:
    return f"{occasion}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + ".db"


def backup_place(settings: Settings, occasion: str = "upstander") -> Path:
    return settings.data_dir / "backups" / backup_name(occasion)


def back_up(settings: Settings, file: Path) -> None:
    """Needs no key, and does not hold up a running bot."""
    if (live := sqlite_file(settings.database)) and not live.exists():
        raise BackupError(f"There is no database at {live}. Check UPSTANDER_HOME and database_url.")
    with connected(settings.database) as engine:
        write_backup(engine, file)


def write_backup(engine: Engine, file: Path, migrations: Path = MIGRATIONS) -> None:
    """The file appears whole or not at all."""
    with engine.connect() as connection:
        revision = revision_of(connection)
    if not revision:
        raise BackupError("The database is empty, so there is nothing to back up. Check database_url.")
    try:
        if file.exists():
            raise BackupError(f"{file} already exists. Choose another name.")
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".upstander-") as folder:
            draft = Path(folder) / "backup.db"
            draft.touch(mode=0o600)
            if engine.dialect.name == "sqlite":
                with engine.connect() as connection:
                    connection.exec_driver_sql("VACUUM INTO ?", (str(draft),))
            else:
                _copy_postgres(engine, draft, revision, migrations)
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            draft.replace(file)
    except OSError as error:
        raise BackupError(f"Cannot write a backup to {file}: {error.strerror}.") from None


def _copy_postgres(engine: Engine, file: Path, revision: str, migrations: Path) -> None:
    is_current(revision, migrations)
    with connected(sqlite_address(file)) as copy:
        migrate(copy, revision, migrations)
        # All tables as they were at one moment.
        snapshot = engine.execution_options(isolation_level="REPEATABLE READ")
        with snapshot.connect() as source, transaction(copy) as target:
            copy_rows(source, target)

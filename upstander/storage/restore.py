"""Putting a backup's rows in place of a database's, in one transaction, so that the bot can stay running."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, Engine, func, select

from upstander.config.settings import Settings
from upstander.storage import tables
from upstander.storage.backup import BackupError, backup_name, backup_place, write_backup
from upstander.storage.cipher import Cipher
from upstander.storage.connections import connected, sqlite_address, sqlite_file, transaction
from upstander.storage.copying import copy_rows
from upstander.storage.key import load_cipher
from upstander.storage.notes import stored_key_check
from upstander.storage.schema import SchemaError, is_current, migrate, revision_of
from upstander.storage.store import Store

# What the bot has received and not yet judged is in no backup.
_WAITING = (tables.inbox, tables.uploads)


@dataclass(frozen=True, slots=True)
class Restored:
    communities: int
    erased_again: int
    """Members who had their content erased after the backup was made."""
    earlier: Path | None
    """Where the database that was replaced is kept."""
    needs_restart: bool
    """The file itself was replaced, which a running bot does not follow."""


def restore(settings: Settings, file: Path, now: float) -> Restored:
    with _opened(settings, file) as (backup, cipher):
        aside = _set_aside_if_unusable(sqlite_file(settings.database))
        with connected(settings.database) as live:
            earlier = _make_ready(live, settings)
            with backup.connect() as source, transaction(live) as target:
                erased = _replace(source, target, cipher, now)
                count = sum(not one.left_at for one in Store(target, cipher).communities.all())
    return Restored(count, erased, aside or earlier, needs_restart=bool(aside))


@contextmanager
def _opened(settings: Settings, file: Path) -> Iterator[tuple[Engine, Cipher]]:
    """A checked copy of the backup, with today's schema. The backup itself is only read."""
    try:
        settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.TemporaryDirectory(dir=settings.data_dir, prefix=".upstander-") as folder:
            copy = Path(shutil.copyfile(file, Path(folder) / "backup.db"))
            # A database that was copied by hand has its latest changes in a second file.
            if (journal := Path(f"{file}-wal")).exists():
                shutil.copyfile(journal, f"{copy}-wal")
            if damage := _damage(copy):
                raise BackupError(f"{file} is not a sound backup ({damage}). Nothing has been changed.")
            with connected(sqlite_address(copy)) as backup:
                with backup.connect() as connection:
                    current, key_check = is_current(revision_of(connection)), stored_key_check(connection)
                if not key_check:
                    raise BackupError(f"{file} is not a backup of Upstander. Nothing has been changed.")
                cipher = load_cipher(settings, key_check)
                if not current:
                    migrate(backup)
                yield backup, cipher
    except OSError as error:
        raise BackupError(f"Cannot use {error.filename or file}: {error.strerror}.") from None


def _damage(file: Path) -> str:
    try:
        with closing(sqlite3.connect(file)) as database:
            (finding,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        # A file that is locked, or that we may not open, is not thereby damaged.
        return "" if isinstance(error, sqlite3.OperationalError) else str(error)
    return "" if finding == "ok" else "some of its pages are damaged"


def _set_aside_if_unusable(file: Path | None) -> Path | None:
    """Rows cannot be replaced in a damaged file, nor in one that a newer version has upgraded."""
    if not file or not file.exists() or not (_damage(file) or _is_newer(file)):
        return None
    aside = file.with_name(backup_name("unusable"))
    for ending in ("-shm", "-wal", ""):
        if (part := Path(f"{file}{ending}")).exists():
            part.rename(f"{aside}{ending}")
    return aside


def _is_newer(file: Path) -> bool:
    with connected(sqlite_address(file)) as engine, engine.connect() as connection:
        try:
            is_current(revision_of(connection))
        except SchemaError:
            return True
    return False


def _make_ready(live: Engine, settings: Settings) -> Path | None:
    """Give the database today's schema. Returns where what it held is kept."""
    with live.connect() as connection:
        revision = revision_of(connection)
    earlier = backup_place(settings, "before-restore") if revision else None
    if earlier:
        write_backup(live, earlier)
    if not is_current(revision):
        migrate(live)
    return earlier


def _replace(source: Connection, target: Connection, cipher: Cipher, now: float) -> int:
    every_table = tables.metadata.sorted_tables
    if target.dialect.name == "postgresql":
        target.exec_driver_sql(f"LOCK {', '.join(table.name for table in every_table)} IN EXCLUSIVE MODE")
    store = Store(target, cipher)
    same_key = stored_key_check(target) == cipher.check
    erasures = store.erasure.requests() if same_key else set()
    revision = tables.communities.c.revision
    highest = target.scalar(select(func.max(revision))) or 0
    for table in reversed(every_table):
        if not (same_key and table in _WAITING):
            target.execute(table.delete())
    copy_rows(source, target)
    # So that a running bot reads each community's labelled pictures afresh.
    target.execute(tables.communities.update().values(revision=revision + highest + 1))
    undone = {(where, member) for where, member, _ in erasures - store.erasure.requests()}
    undone = {(where, member) for where, member in undone if store.communities.get(where)}
    for community_id, member in undone:
        store.erasure.forget(community_id, member, now)
    return len(undone)

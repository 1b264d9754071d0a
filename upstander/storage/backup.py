"""Backing up and restoring.

A backup is one SQLite file, whichever database it is made from, and its content stays encrypted.
Restoring puts a backup's rows in place of a database's, in one transaction, so that the bot can stay running.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, Engine, MetaData, Table, func, select, text

from upstander.config.settings import Settings
from upstander.domain.action import Action, ActionKind
from upstander.domain.views.jobs import restored_from_backup
from upstander.errors import UpstanderError
from upstander.storage import tables
from upstander.storage.connections import (
    connected,
    empty_log,
    is_emptied,
    require_not_emptied,
    sqlite_address,
    sqlite_file,
    transaction,
)
from upstander.storage.crypto import Cipher, load_cipher
from upstander.storage.queries.base import upsert_into
from upstander.storage.queries.cases import PostedCard
from upstander.storage.queries.kv import stored_key_check
from upstander.storage.schema import MIGRATIONS, SchemaError, is_current, migrate, revision_of
from upstander.storage.store import Store

ROWS_AT_ONCE = 5000
# One of these rows can hold megabytes.
_BULKY = ("uploads", "models", "announcements")


def tables_of(connection: Connection) -> list[Table]:
    """Lists the tables as they are in the database, of whatever version. Owners come first."""
    found = MetaData()
    found.reflect(connection)
    return [table for table in found.sorted_tables if table.name != "alembic_version"]


def copy_rows(source: Connection, target: Connection) -> None:
    """Copies every table. Rows that the target already has stay as they are."""
    originals = {table.name: table for table in tables_of(source)}
    for table in tables_of(target):
        insert = upsert_into(table, target.dialect.name).on_conflict_do_nothing()
        most = 4 if table.name in _BULKY else ROWS_AT_ONCE
        found = source.execute(originals[table.name].select().execution_options(yield_per=most))
        for rows in found.mappings().partitions(most):
            target.execute(insert, [dict(row) for row in rows])
    # Old buttons name cases by id, so an id is never given out twice, even that of a deleted row.
    theirs, ours = _last_ids(source), _last_ids(target)
    for name, last in theirs.items():
        if last > ours.get(name, 0):
            _set_last_id(target, name, last)


def _last_ids(connection: Connection) -> dict[str, int]:
    query = (
        "SELECT name, seq FROM sqlite_sequence"
        if connection.dialect.name == "sqlite"
        else "SELECT replace(sequencename, '_id_seq', ''), last_value FROM pg_sequences "
        "WHERE schemaname = current_schema() AND last_value IS NOT NULL"
    )
    return {row[0]: row[1] for row in connection.execute(text(query))}


def _set_last_id(connection: Connection, name: str, last: int) -> None:
    statements = (
        [
            "DELETE FROM sqlite_sequence WHERE name = :name",
            "INSERT INTO sqlite_sequence VALUES (:name, :last)",
        ]
        if connection.dialect.name == "sqlite"
        else ["SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"]
    )
    for statement in statements:
        connection.execute(text(statement), {"name": name, "last": last})


class BackupError(UpstanderError):
    pass


def backup_name(occasion: str = "upstander") -> str:
    return f"{occasion}-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"[:-3] + ".db"


def backup_place(settings: Settings, occasion: str = "upstander") -> Path:
    return settings.data_dir / "backups" / backup_name(occasion)


def back_up(settings: Settings, file: Path) -> None:
    """Copies the database to a file. This needs no key, and does not hold up a running bot."""
    if (live := sqlite_file(settings.database)) and not live.exists():
        raise BackupError(f"There is no database at {live}. Check UPSTANDER_HOME and database_url.")
    require_not_emptied(settings)
    with connected(settings.database) as engine:
        write_backup(engine, file)


def write_backup(engine: Engine, file: Path, migrations: Path = MIGRATIONS) -> None:
    """Writes a backup, which appears whole or not at all."""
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


# What the bot has received and not yet judged is in no backup.
_WAITING = (tables.inbox, tables.uploads)


# With the database lost, so is the last case's number, and an old button must not decide a new case.
SKIPPED_CASE_NUMBERS = 10_000


@dataclass(frozen=True, slots=True)
class NewerCards:
    """What becomes of the cards that were posted after the backup was made, which erasure could not reach."""

    known: bool
    """The database that was replaced could say which they are."""
    blanked: int = 0
    stranded: int = 0
    """They are of communities that are not in the backup."""


@dataclass(frozen=True, slots=True)
class Restored:
    communities: int
    erased_again: int
    """Members who had their content erased after the backup was made."""
    earlier: Path | None
    """Where the database that was replaced is kept."""
    needs_restart: bool
    """The file itself was replaced, which a running bot does not follow."""
    cards: NewerCards


def restore(settings: Settings, file: Path, now: float) -> Restored:
    with _opened(settings, file) as (backup, cipher):
        aside = _set_aside_if_unusable(settings)
        with connected(settings.database) as live:
            earlier = _make_ready(live, settings)
            with backup.connect() as source, transaction(live) as target:
                erased, cards = _replace(source, target, cipher, now)
                count = sum(not one.left_at for one in Store(target, cipher).communities.all())
            empty_log(live)
    return Restored(count, erased, aside or earlier, bool(aside), cards)


@contextmanager
def _opened(settings: Settings, file: Path) -> Iterator[tuple[Engine, Cipher]]:
    """Opens a checked copy of the backup, with today's schema. The backup itself is only read."""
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


def _set_aside_if_unusable(settings: Settings) -> Path | None:
    """Moves away a file that is empty or damaged, or that a newer version has upgraded."""
    file = sqlite_file(settings.database)
    if not file or not file.exists() or not (is_emptied(settings) or _damage(file) or _is_newer(file)):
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
    """Gives the database today's schema. Returns where what it held is kept."""
    with live.connect() as connection:
        revision = revision_of(connection)
    earlier = backup_place(settings, "before-restore") if revision else None
    if earlier:
        write_backup(live, earlier)
    if not is_current(revision):
        migrate(live)
    return earlier


def _replace(source: Connection, target: Connection, cipher: Cipher, now: float) -> tuple[int, NewerCards]:
    """Puts the backup's rows in place. Returns the erasures repeated, and what became of newer cards."""
    every_table = tables.metadata.sorted_tables
    if target.dialect.name == "postgresql":
        target.exec_driver_sql(f"LOCK {', '.join(table.name for table in every_table)} IN EXCLUSIVE MODE")
    store = Store(target, cipher)
    same_key = stored_key_check(target) == cipher.check
    erasures = store.erasure.requests() if same_key else set()
    erased = store.erasure.erased_items() if same_key else set()
    posted = store.cases.posted_cards() if same_key else None
    revision = tables.communities.c.revision
    highest = target.scalar(select(func.max(revision))) or 0
    for table in reversed(every_table):
        if not (same_key and table in _WAITING):
            target.execute(table.delete())
    copy_rows(source, target)
    # So that a running bot reads each community's labelled pictures afresh.
    target.execute(tables.communities.update().values(revision=revision + highest + 1))
    if posted is None:
        _set_last_id(target, "cases", _last_ids(target).get("cases", 0) + SKIPPED_CASE_NUMBERS)
    cards = _warn_of_cards(store, now) if posted is None else _follow_cards(store, posted, now)
    undone = {(where, member) for where, member, _ in erasures - store.erasure.requests()}
    undone = {(where, member) for where, member in undone if store.communities.get(where)}
    store.erasure.erase_again(erased, now)
    for community_id, member in undone:
        store.erasure.forget(community_id, member, now)
    return len(undone), cards


def _follow_cards(store: Store, posted: set[PostedCard], now: float) -> NewerCards:
    """Redraws each card that has changed since the backup, and blanks those whose cases it lacks."""
    restored, blanked, stranded = store.cases.posted_cards(), 0, 0
    for card in posted - restored:
        if case := store.cases.get(card.community_id, card.case_id):
            store.cases.save(replace(case, card_channel=card.channel, card_message=card.message))
            store.outbox.redraw(card.community_id, card.case_id, now)
        elif store.communities.get(card.community_id):
            store.outbox.add(
                Action(card.community_id, ActionKind.BLANK, now, channel=card.channel, message=card.message)
            )
            blanked += 1
        else:
            stranded += 1
    return NewerCards(True, blanked, stranded)


def _warn_of_cards(store: Store, now: float) -> NewerCards:
    """Asks each community's moderators to delete the cards that nothing here knows of."""
    for community in store.communities.all():
        if community.mod_channel and not community.left_at:
            last = max((case.id for case in store.cases.latest(community.id, 1)), default=0)
            store.outbox.announce(community.id, restored_from_backup(last), now)
    return NewerCards(False)

"""Connections to SQLite and PostgreSQL, and what their faults mean to an operator."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from upstander.config.settings import Settings
from upstander.errors import UpstanderError

LOCK_PATIENCE_SECONDS = 10
LOG_PATIENCE_MILLISECONDS = 250
SQLITE_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",
    "foreign_keys = ON",
    "secure_delete = ON",
    "journal_size_limit = 16777216",
)
# Left to themselves, both ends wait for hours on a machine that has gone silent.
POSTGRES_OPTIONS = {
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "tcp_user_timeout": "30000",
    "keepalives_idle": "10",
    "options": f"-c lock_timeout={LOCK_PATIENCE_SECONDS}s -c tcp_keepalives_idle=10 "
    "-c tcp_user_timeout=30000",
}
# A connection is kept for each of the bot's threads. The one used last has the warmest caches.
_POOL: dict[str, Any] = {"pool_size": 12, "max_overflow": 12, "pool_use_lifo": True}
_NO_PRIVILEGE = "42501"
_ADDRESSES = "database_url must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME."


class DatabaseError(UpstanderError):
    """The database is unreachable, locked, full or damaged."""


class DatabaseAwayError(DatabaseError):
    """The database cannot be reached. The settings make sense, so the fault may pass."""


def connect(address: str | URL) -> Engine:
    url = _parsed(address)
    if url.get_backend_name() == "postgresql":
        url = url.set(drivername="postgresql+psycopg", query={**POSTGRES_OPTIONS, **url.query})
        try:
            return create_engine(url, hide_parameters=True, pool_pre_ping=True, **_POOL)
        except ImportError:
            raise DatabaseError("PostgreSQL needs the `cluster` extra: pip install '.[cluster]'") from None
    file = Path(str(url.database))
    try:
        file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not file.exists():
            _create(file)
    except OSError as error:
        raise DatabaseError(f"Cannot use {error.filename}: {error.strerror}.") from None
    arguments = {"timeout": LOCK_PATIENCE_SECONDS, "isolation_level": None}
    engine = create_engine(url, hide_parameters=True, connect_args=arguments, **_POOL)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _create(file: Path) -> None:
    """Makes a private SQLite file that appears with its header, so that an empty file is always a fault."""
    with tempfile.NamedTemporaryFile(dir=file.parent, prefix=".upstander-") as draft:
        with closing(sqlite3.connect(draft.name)) as database:
            database.execute("PRAGMA journal_mode = WAL")
        with suppress(FileExistsError):
            os.link(draft.name, file)


def is_emptied(settings: Settings) -> bool:
    """Whether the database is a file of no bytes though it has a key, as a failed copy or disk leaves it."""
    file = sqlite_file(settings.database)
    has_key = settings.secret_key is not None or settings.key_file.exists()
    return bool(file and has_key and file.is_file() and not file.stat().st_size)


def require_not_emptied(settings: Settings) -> None:
    """Refuses a database that has lost its contents, which SQLite would take for a new one."""
    if is_emptied(settings):
        raise DatabaseError(
            f"Cannot use the database: {sqlite_file(settings.database)} is empty, though it has a key. Put "
            "a backup back with `upstander restore`. To start afresh, delete the file."
        )


def sqlite_address(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def sqlite_file(address: str | URL) -> Path | None:
    """Gives the database's file, or None for PostgreSQL."""
    url = _parsed(address)
    return Path(str(url.database)) if url.get_backend_name() == "sqlite" else None


@contextmanager
def connected(address: str | URL) -> Iterator[Engine]:
    with explaining_faults():
        engine = connect(address)
        try:
            yield engine
        finally:
            engine.dispose()


def for_reading(engine: Engine) -> Engine:
    """Gives an engine with no transactions, which cost PostgreSQL two round trips and its prepared plans."""
    is_sqlite = engine.dialect.name == "sqlite"
    return engine if is_sqlite else engine.execution_options(isolation_level="AUTOCOMMIT")


@contextmanager
def transaction(engine: Engine, *, durable: bool = True) -> Iterator[Connection]:
    """Opens a transaction. Unless it is `durable`, a power cut may undo it, and all that came after it."""
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            if connection.info.get("durable") is not durable:
                connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                connection.info["durable"] = durable
            # A transaction that reads first would otherwise fail, not wait, on meeting another writer.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


def empty_log(engine: Engine) -> None:
    """Empties SQLite's write-ahead log, which keeps old copies of pages, unless a long read is using it."""
    if engine.dialect.name != "sqlite":
        return
    with engine.connect() as connection:
        # Writers wait while this waits, so it soon gives up, and is tried again within a minute.
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOG_PATIENCE_MILLISECONDS}")
        try:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {LOCK_PATIENCE_SECONDS * 1000}")


@contextmanager
def explaining_faults() -> Iterator[None]:
    try:
        yield
    except exc.DBAPIError as error:
        ours = isinstance(error, exc.IntegrityError | exc.ProgrammingError | exc.DataError)
        if ours and getattr(error.orig, "sqlstate", None) != _NO_PRIVILEGE:
            raise  # Our own mistakes, which waiting would not fix.
        cause = str(error.orig).partition("\n")[0]
        advice = " Check that its disk is not full." if cause == "disk I/O error" else ""
        kind = DatabaseAwayError if isinstance(error, exc.OperationalError) else DatabaseError
        raise kind(f"Cannot use the database: {cause}.{advice}") from None
    except exc.TimeoutError:
        raise DatabaseAwayError("Cannot use the database: it is too slow to answer.") from None


def _parsed(address: str | URL) -> URL:
    try:
        url = make_url(address)
    except exc.ArgumentError, ValueError:
        raise DatabaseError(_ADDRESSES) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        # The rest of the password would be taken for the host's name, and be shown in errors.
        if "@" in (url.host or ""):
            raise DatabaseError("In database_url, write each @ in the password as %40.")
        return url.set(drivername="postgresql")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise DatabaseError(_ADDRESSES)
    return url


def _configure_sqlite(connection: Any, _record: object) -> None:
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")

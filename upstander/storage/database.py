"""Opening the database, and transactions on it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, exc, make_url

from upstander.config.settings import Settings
from upstander.errors import UpstanderError
from upstander.storage.cipher import Cipher
from upstander.storage.key import load_cipher
from upstander.storage.notes import KEY_CHECK, stored_key_check
from upstander.storage.schema import migrate
from upstander.storage.store import Store

LOCK_PATIENCE_SECONDS = 10
SQLITE_PRAGMAS = (
    "journal_mode = WAL",
    # Telegram forgets an update once it is confirmed, so a commit has to survive a power cut.
    "synchronous = FULL",
    "foreign_keys = ON",
    "secure_delete = ON",
    "journal_size_limit = 16777216",
)


class DatabaseError(UpstanderError):
    """The database is away, locked, full or damaged."""


class Database:
    def __init__(self, engine: Engine, cipher: Cipher) -> None:
        self.engine = engine
        self.cipher = cipher
        self.on_action: Callable[[], None] = lambda: None
        """Called, in the writer's thread, once something new in the outbox is committed."""
        # SQLite makes a second writer poll; among our own threads, a lock hands over at once.
        self._one_writer: AbstractContextManager[object] = (
            threading.Lock() if engine.dialect.name == "sqlite" else nullcontext()
        )

    @classmethod
    def open(cls, settings: Settings) -> "Database":
        """Check the key, and bring the schema up to date."""
        with _explaining_faults():
            engine = connect(settings.database)
            with engine.connect() as connection:
                cipher = load_cipher(settings, stored_key_check(connection))
            with _writing(engine) as connection:
                migrate(connection)
                # Another process may have been first, with another key.
                load_cipher(settings, stored_key_check(connection))
                Store(connection, cipher).notes.remember(KEY_CHECK, cipher.check)
        return cls(engine, cipher)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        with _explaining_faults(), self.engine.connect() as connection:
            yield Store(connection, self.cipher)

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """One transaction: all of it is stored, or none."""
        with _explaining_faults(), self._one_writer, _writing(self.engine) as connection:
            store = Store(connection, self.cipher)
            yield store
        if store.outbox.added:
            self.on_action()

    def close(self) -> None:
        self.engine.dispose()


def connect(address: str) -> Engine:
    url = make_url(address)
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "postgresql":
        try:
            return create_engine(url, hide_parameters=True, pool_pre_ping=True, max_overflow=20)
        except ImportError:
            raise DatabaseError("PostgreSQL needs the `cluster` extra: pip install '.[cluster]'") from None
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise DatabaseError("database_url must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME.")
    file = Path(url.database)
    file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not file.exists():
        file.touch(mode=0o600)
    arguments = {"timeout": LOCK_PATIENCE_SECONDS, "isolation_level": None}
    engine = create_engine(url, hide_parameters=True, connect_args=arguments, max_overflow=20)
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: Any, _record: object) -> None:
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def _writing(engine: Engine) -> Iterator[Connection]:
    with engine.begin() as connection:
        if engine.dialect.name == "sqlite":
            # A transaction that reads first would otherwise fail, not wait, on meeting another writer.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield connection


@contextmanager
def _explaining_faults() -> Iterator[None]:
    try:
        yield
    except (exc.IntegrityError, exc.ProgrammingError, exc.DataError):
        raise  # Our own mistakes, which waiting would not mend.
    except exc.DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        raise DatabaseError(f"Cannot use the database: {cause}.") from None
    except exc.ArgumentError:
        raise DatabaseError("database_url is not a database address.") from None
    except PermissionError as error:
        raise DatabaseError(f"Cannot use {error.filename}: {error.strerror}.") from None

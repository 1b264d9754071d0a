"""Opening the database, and transactions on it."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from sqlalchemy import Engine

from upstander.config.settings import Settings
from upstander.storage.backup import backup_place, write_backup
from upstander.storage.connections import (
    DatabaseError,
    connect,
    empty_log,
    explaining_faults,
    for_reading,
    require_not_emptied,
    sqlite_file,
    transaction,
)
from upstander.storage.crypto import Cipher, load_cipher
from upstander.storage.queries.kv import KEY_CHECK, KeyValues, stored_key_check
from upstander.storage.schema import MIGRATIONS, is_current, migrate, revision_of
from upstander.storage.store import Store

__all__ = ["Database", "DatabaseError"]

log = logging.getLogger(__name__)


class Database:
    def __init__(self, engine: Engine, cipher: Cipher) -> None:
        self.engine = engine
        self.cipher = cipher
        self.on_action: Callable[[], object] = lambda: None
        """Called, in the writer's thread, once an action that is due at once is committed."""
        self._reader = for_reading(engine)
        self._file = sqlite_file(engine.url)
        self._inode = self._file and self._file.stat().st_ino
        # SQLite makes a second writer poll; among our own threads, a lock hands over at once.
        self._one_writer: AbstractContextManager[object] = threading.Lock() if self._file else nullcontext()

    @classmethod
    def open(cls, settings: Settings, migrations: Path = MIGRATIONS) -> Database:
        """Checks the key, and brings the schema up to date, after a backup."""
        require_not_emptied(settings)
        engine = connect(settings.database)
        try:
            with explaining_faults():
                return cls(engine, _prepare(engine, settings, migrations))
        except BaseException:
            engine.dispose()
            raise

    @contextmanager
    def reading(self) -> Iterator[Store]:
        self._check_file()
        with explaining_faults(), self._reader.connect() as connection:
            yield Store(connection, self.cipher)

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[Store]:
        """Opens a transaction: all of it is stored, or none. It need not be `durable` if the worst
        that a power cut could do by undoing it is to have something repeated harmlessly."""
        self._check_file()
        with explaining_faults(), self._one_writer, transaction(self.engine, durable=durable) as connection:
            store = Store(connection, self.cipher)
            yield store
        if store.outbox.has_new_work:
            self.on_action()
        if store.erasure.has_erased:
            # The erasure is stored, whatever becomes of this.
            with suppress(DatabaseError):
                self.empty_log()

    def empty_log(self) -> None:
        """Leaves no copy of deleted content in SQLite's log."""
        with explaining_faults(), self._one_writer:
            empty_log(self.engine)

    def close(self) -> None:
        self.engine.dispose()

    def _check_file(self) -> None:
        """Refuses a file that was deleted or replaced, to which SQLite would go on writing in vain."""
        try:
            if self._file and self._file.stat().st_ino != self._inode:
                raise DatabaseError(f"Cannot use the database: {self._file} was replaced. Restart the bot.")
        except OSError as error:
            raise DatabaseError(f"Cannot use the database: {self._file}: {error.strerror}.") from None


def _prepare(engine: Engine, settings: Settings, migrations: Path) -> Cipher:
    with engine.connect() as connection:
        revision = revision_of(connection)
        current = is_current(revision, migrations)
        key_check = stored_key_check(connection)
    cipher = load_cipher(settings, key_check)
    if not current:
        if revision:
            file = backup_place(settings, "before-upgrade")
            write_backup(engine, file, migrations)
            log.info("Upgrading the database. It was backed up to %s.", file)
        migrate(engine, migrations=migrations)
    if not key_check:
        with transaction(engine) as connection:
            # Another process may have been first, with another key.
            load_cipher(settings, KeyValues(connection, cipher).set_default(KEY_CHECK, cipher.check))
    return cipher

"""The database, as the event loop uses it: in a thread, and patiently where nothing may be lost."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

from upstander.storage.database import Database, DatabaseError
from upstander.storage.store import Store

RETRY_SECONDS = 1
THREADS = 4

log = logging.getLogger(__name__)


class AsyncDatabase:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.away = False
        # Threads of their own, so that a read waits neither for SQLite's one writer nor for a model.
        self._readers = ThreadPoolExecutor(THREADS, "read")
        self._writers = ThreadPoolExecutor(
            1 if database.engine.dialect.name == "sqlite" else THREADS, "write"
        )

    def close(self) -> None:
        for threads in (self._readers, self._writers):
            threads.shutdown(wait=False, cancel_futures=True)

    async def read[T](self, query: Callable[[Store], T]) -> T:
        def run() -> T:
            with self.database.reading() as store:
                return query(store)

        return await asyncio.get_running_loop().run_in_executor(self._readers, run)

    async def write[T](self, change: Callable[[Store], T], *, durable: bool = True) -> T:
        def run() -> T:
            with self.database.writing(durable=durable) as store:
                return change(store)

        return await asyncio.get_running_loop().run_in_executor(self._writers, run)

    async def retry[T](self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Tries until the database answers. An outage is logged once, however many are waiting on it."""
        waited = False
        while True:
            try:
                result = await attempt()
            except DatabaseError as error:
                if not self.away:
                    log.error("%s Moderation waits, and goes on by itself once that is fixed.", error)
                self.away = waited = True
                await asyncio.sleep(RETRY_SECONDS)
            else:
                if waited and self.away:
                    self.away = False
                    log.info("The database is back.")
                return result

    async def read_retrying[T](self, query: Callable[[Store], T]) -> T:
        return await self.retry(lambda: self.read(query))

    async def write_retrying[T](self, change: Callable[[Store], T], *, durable: bool = True) -> T:
        return await self.retry(lambda: self.write(change, durable=durable))

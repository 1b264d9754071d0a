"""The database, as the event loop uses it: in a thread, and patiently where nothing may be lost."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from upstander.storage.database import Database, DatabaseError
from upstander.storage.store import Store

T = TypeVar("T")
RETRY_SECONDS = 1

log = logging.getLogger(__name__)


class Records:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.away = False
        # Writers that wait for SQLite's one lock would otherwise take every thread, and hold up readers.
        self._writers = asyncio.Semaphore(1 if database.engine.dialect.name == "sqlite" else 4)

    async def read(self, query: Callable[[Store], T]) -> T:
        def run() -> T:
            with self.database.reading() as store:
                return query(store)

        return await asyncio.to_thread(run)

    async def write(self, change: Callable[[Store], T], *, flushed: bool = True) -> T:
        def run() -> T:
            with self.database.writing(flushed=flushed) as store:
                return change(store)

        async with self._writers:
            return await asyncio.to_thread(run)

    async def insist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Try until the database answers. An outage is logged once, however many are waiting on it."""
        waited = False
        while True:
            try:
                result = await attempt()
            except DatabaseError as error:
                if not self.away:
                    log.error("%s Moderation waits, and goes on by itself once that is mended.", error)
                self.away = waited = True
                await asyncio.sleep(RETRY_SECONDS)
            else:
                if waited and self.away:
                    self.away = False
                    log.info("The database is back.")
                return result

    async def surely_read(self, query: Callable[[Store], T]) -> T:
        return await self.insist(lambda: self.read(query))

    async def surely_write(self, change: Callable[[Store], T], *, flushed: bool = True) -> T:
        return await self.insist(lambda: self.write(change, flushed=flushed))

"""The durable, encrypted queue between the adapters and the classifiers."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from upstander.bot.records import Records
from upstander.domain.letter import Letter
from upstander.storage.cipher import DamagedRecordError
from upstander.storage.store import Store

TEXT = "text"
PICTURES = "pictures"
# With this many letters waiting, a platform is made to wait too.
CAPACITY = 200_000
# Another process may have put letters in the table.
POLL_SECONDS = 2

log = logging.getLogger(__name__)


def downloads(platform: str) -> str:
    """The lane of letters whose pictures only a gateway to this platform can fetch."""
    return f"download.{platform}"


@dataclass(frozen=True, slots=True)
class Delivery:
    letter: Letter
    receipt: Any


class Inbox(Protocol):
    """A letter is delivered until it is done, so it may come twice. Each call waits out an outage."""

    async def put(self, letters: Sequence[tuple[str, Letter]]) -> None:
        """Return once each letter is safely in its lane."""

    async def take(self, lane: str, most: int) -> list[Delivery]:
        """Wait for at least one letter. A process finishes what it took from a lane before it takes more."""

    async def done(self, deliveries: Sequence[Delivery]) -> None: ...

    async def waiting(self, lane: str) -> int:
        """How many letters of a lane are not done."""


class TableInbox:
    """Chats take turns, so that one community's raid cannot starve another."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._arrived: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._served_last: dict[str, str] = defaultdict(str)
        self._uncounted = 0

    async def put(self, letters: Sequence[tuple[str, Letter]]) -> None:
        self._uncounted += len(letters)
        if self._uncounted > CAPACITY // 20:
            while await self.waiting(TEXT) > CAPACITY:
                await asyncio.sleep(POLL_SECONDS)
            self._uncounted = 0
        await self._records.surely_write(lambda store: store.letters.add(letters))
        for lane, _ in letters:
            self._arrived[lane].set()

    async def take(self, lane: str, most: int) -> list[Delivery]:
        def in_turn(store: Store) -> list[tuple[int, Letter]]:
            return store.letters.next(lane, self._served_last[lane], most) or store.letters.next(
                lane, "", most
            )

        while True:
            self._arrived[lane].clear()
            try:
                found = await self._records.surely_read(in_turn)
            except DamagedRecordError as error:
                log.error("A waiting message is lost. %s", error)
                await self._records.surely_write(lambda store: store.letters.drop_damaged(lane))
                continue
            if found:
                self._served_last[lane] = found[-1][1].message.chat.id
                return [Delivery(letter, row) for row, letter in found]
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._arrived[lane].wait()

    async def done(self, deliveries: Sequence[Delivery]) -> None:
        rows = [delivery.receipt for delivery in deliveries]
        await self._records.surely_write(lambda store: store.letters.drop(rows), flushed=False)

    async def waiting(self, lane: str) -> int:
        return sum((await self._records.surely_read(lambda store: store.letters.waiting(lane))).values())

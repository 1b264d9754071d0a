"""The durable, encrypted queue between the adapters and the classifiers."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from upstander.bot.database import Records
from upstander.domain.message import Letter
from upstander.storage.crypto import DamagedRecordError

TEXT = "text"
PICTURES = "pictures"
# With this many letters waiting, a platform is made to wait too.
CAPACITY = 200_000
# Another process may have put letters in the table.
POLL_SECONDS = 2
# A turn is short even when its messages are long.
TURN_CHARACTERS = 30_000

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
        """Wait for at least one letter that this process has not taken. One task takes from each lane."""

    async def done(self, deliveries: Sequence[Delivery]) -> None: ...

    async def waiting(self, lane: str) -> int:
        """How many letters of a lane are not done."""


class TableInbox:
    """Chats take turns, so that one community's raid cannot starve another."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._arrived: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._served_last: dict[str, str] = {}
        self._emptied: set[str] = set()
        self._taken: set[int] = set()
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
        while True:
            if lane in self._emptied:
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._arrived[lane].wait()
            self._arrived[lane].clear()
            if deliveries := await self._turn(lane, most):
                self._taken.update(delivery.receipt for delivery in deliveries)
                return deliveries

    async def _turn(self, lane: str, most: int) -> list[Delivery]:
        """Of the chats after the one that was served last. Once they are all served, it starts again."""
        after, taken = self._served_last.pop(lane, ""), list(self._taken)
        self._emptied.discard(lane)
        try:
            found = await self._records.surely_read(
                lambda store: store.letters.next(lane, after, most, taken)
            )
        except DamagedRecordError as error:
            log.error("A waiting message is lost. %s", error)
            await self._records.surely_write(lambda store: store.letters.drop_damaged(lane))
            return []
        deliveries, characters = [], 0
        for row, letter in found:
            deliveries.append(Delivery(letter, row))
            characters += sum(len(part.text) for part in letter.message.parts)
            if len(deliveries) == most or characters >= TURN_CHARACTERS:
                self._served_last[lane] = letter.message.chat.id
                return deliveries
        if not after:
            self._emptied.add(lane)
        return deliveries

    async def done(self, deliveries: Sequence[Delivery]) -> None:
        rows = [delivery.receipt for delivery in deliveries]
        await self._records.surely_write(lambda store: store.letters.drop(rows), flushed=False)
        self._taken.difference_update(rows)

    async def waiting(self, lane: str) -> int:
        return sum((await self._records.surely_read(lambda store: store.letters.waiting(lane))).values())

"""The durable, encrypted queue between the adapters and the classifiers."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from upstander.bot.database import AsyncDatabase
from upstander.domain.message import QueuedMessage
from upstander.storage.crypto import DamagedRecordError

TEXT = "text"
PICTURES = "pictures"
# With this many messages waiting, a platform is made to wait too.
CAPACITY = 200_000
# Another process may have put queued messages in the table.
POLL_SECONDS = 2
# A turn is short even when its messages are long.
TURN_CHARACTERS = 30_000

log = logging.getLogger(__name__)


def downloads(platform: str) -> str:
    """The queue of messages whose pictures only a gateway to this platform can fetch."""
    return f"download.{platform}"


@dataclass(frozen=True, slots=True)
class Delivery:
    queued: QueuedMessage
    receipt: Any


class Inbox(Protocol):
    """A queued message is delivered until it is done, so it may come twice. Each call waits out an outage."""

    async def put(self, queued_messages: Sequence[tuple[str, QueuedMessage]]) -> None:
        """Return once each message is safely in its queue."""

    async def take(self, queue: str, most: int) -> list[Delivery]:
        """Wait for at least one message that this process has not taken. One task takes from each queue."""

    async def done(self, deliveries: Sequence[Delivery]) -> None: ...

    async def waiting(self, queue: str) -> int:
        """How many messages of a queue are not done."""


class TableInbox:
    """Chats take turns, so that one community's raid cannot starve another."""

    def __init__(self, db: AsyncDatabase) -> None:
        self._db = db
        self._arrived: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._served_last: dict[str, str] = {}
        self._emptied: set[str] = set()
        self._taken: set[int] = set()
        self._uncounted = 0

    async def put(self, queued_messages: Sequence[tuple[str, QueuedMessage]]) -> None:
        self._uncounted += len(queued_messages)
        if self._uncounted > CAPACITY // 20:
            while await self.waiting(TEXT) > CAPACITY:
                await asyncio.sleep(POLL_SECONDS)
            self._uncounted = 0
        await self._db.write_retrying(lambda store: store.inbox.add(queued_messages))
        for queue, _ in queued_messages:
            self._arrived[queue].set()

    async def take(self, queue: str, most: int) -> list[Delivery]:
        while True:
            if queue in self._emptied:
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._arrived[queue].wait()
            self._arrived[queue].clear()
            if deliveries := await self._turn(queue, most):
                self._taken.update(delivery.receipt for delivery in deliveries)
                return deliveries

    async def _turn(self, queue: str, most: int) -> list[Delivery]:
        """Of the chats after the one that was served last. Once they are all served, it starts again."""
        after, taken = self._served_last.pop(queue, ""), list(self._taken)
        self._emptied.discard(queue)
        try:
            found = await self._db.read_retrying(lambda store: store.inbox.next(queue, after, most, taken))
        except DamagedRecordError as error:
            log.error("A waiting message is lost. %s", error)
            await self._db.write_retrying(lambda store: store.inbox.drop_damaged(queue))
            return []
        deliveries, characters = [], 0
        for row, queued in found:
            deliveries.append(Delivery(queued, row))
            characters += sum(len(part.text) for part in queued.message.parts)
            if len(deliveries) == most or characters >= TURN_CHARACTERS:
                self._served_last[queue] = queued.message.chat.id
                return deliveries
        if not after:
            self._emptied.add(queue)
        return deliveries

    async def done(self, deliveries: Sequence[Delivery]) -> None:
        rows = [delivery.receipt for delivery in deliveries]
        await self._db.write_retrying(lambda store: store.inbox.drop(rows), durable=False)
        self._taken.difference_update(rows)

    async def waiting(self, queue: str) -> int:
        return sum((await self._db.read_retrying(lambda store: store.inbox.waiting(queue))).values())

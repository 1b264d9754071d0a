"""The durable, encrypted queue between the adapters and the classifiers."""

import asyncio
import logging
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

from upstander.bot.database import AsyncDatabase
from upstander.domain.message import QueuedMessage
from upstander.storage.crypto import DamagedRecordError
from upstander.storage.store import Store

TEXT = "text"
PICTURES = "pictures"
# With this many messages waiting, a platform is made to wait too.
CAPACITY = 200_000
# Another process may have put queued messages in the table.
POLL_SECONDS = 2
# A queue has stalled if messages wait in it, and none has been finished for this long.
STALL_SECONDS = 20
# A turn is short even when its messages are long.
TURN_CHARACTERS = 20_000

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

    async def finished(self, queue: str) -> int:
        """A number that changes whenever a message of the queue is done."""


class TableInbox:
    """The inbox in a table. Chats take turns, and in each chat a flooder's messages come last."""

    def __init__(self, db: AsyncDatabase) -> None:
        self._db = db
        self._arrived: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._served_last: dict[str, str] = {}
        self._emptied: set[str] = set()
        self._taken: dict[str, set[int]] = defaultdict(set)
        self._finished: Counter[str] = Counter()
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
                self._taken[queue].update(delivery.receipt for delivery in deliveries)
                return deliveries

    async def _turn(self, queue: str, most: int) -> list[Delivery]:
        """Takes messages of the chats after the one that was served last, and then starts again."""
        after, taken = self._served_last.pop(queue, ""), list(self._taken[queue])
        self._emptied.discard(queue)

        def read(store: Store) -> tuple[list[Delivery], bool]:
            deliveries, size = [], 0
            for row, queued in store.inbox.next(queue, after, most, taken):
                deliveries.append(Delivery(queued, row))
                size += queued.message.characters
                if len(deliveries) == most or size >= TURN_CHARACTERS:
                    return deliveries, True
            return deliveries, False

        try:
            deliveries, is_full = await self._db.read_retrying(read)
        except DamagedRecordError as error:
            log.error("A waiting message is lost. %s", error)
            await self._db.write_retrying(lambda store: store.inbox.drop_damaged(queue))
            return []
        if is_full:
            self._served_last[queue] = deliveries[-1].queued.message.chat.id
        elif not after:
            self._emptied.add(queue)
        # Those that are judged together are judged in the order of their conversation.
        return sorted(deliveries, key=lambda delivery: delivery.receipt)

    async def done(self, deliveries: Sequence[Delivery]) -> None:
        rows = [delivery.receipt for delivery in deliveries]
        await self._db.write_retrying(lambda store: store.inbox.drop(rows), durable=False)
        for queue, taken in self._taken.items():
            self._finished[queue] += len(taken.intersection(rows))
            taken.difference_update(rows)

    async def waiting(self, queue: str) -> int:
        return sum((await self._db.read_retrying(lambda store: store.inbox.waiting(queue))).values())

    async def finished(self, queue: str) -> int:
        return self._finished[queue]


class Watchdog:
    """Notices a queue that has stalled, whichever process should be emptying it."""

    def __init__(self, inbox: Inbox, platforms: Iterable[str]) -> None:
        self._inbox = inbox
        self.queues = [*map(downloads, platforms), PICTURES, TEXT]
        """In the order in which a message passes through them."""
        self._stuck: dict[str, tuple[int, float]] = {}

    async def run(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            await self.look(time.monotonic())

    async def look(self, now: float) -> None:
        for queue in self.queues:
            if not await self._inbox.waiting(queue):
                self._stuck.pop(queue, None)
                continue
            finished = await self._inbox.finished(queue)
            if queue not in self._stuck or self._stuck[queue][0] != finished:
                self._stuck[queue] = finished, now

    def stalled(self) -> dict[str, float]:
        """The queues that have stalled, each with the seconds since it last moved."""
        idle = {queue: time.monotonic() - since for queue, (_, since) in self._stuck.items()}
        return {queue: seconds for queue, seconds in idle.items() if seconds >= STALL_SECONDS}

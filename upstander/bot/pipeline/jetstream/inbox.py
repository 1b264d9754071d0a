"""The inbox that gateways and workers share."""

import asyncio
import logging
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from upstander.bot.pipeline.fairness import Allowance
from upstander.bot.pipeline.inbox import POLL_SECONDS, TURN_CHARACTERS, Delivery
from upstander.bot.pipeline.jetstream.stream import FAULTS, HOLD_SECONDS, Stream, cause, is_refusal
from upstander.domain.message import QueuedMessage
from upstander.storage.crypto import Cipher, DamagedRecordError

RETRY_SECONDS = 1
# Each queue is three subqueues that take turns. What a member sends beyond their allowance joins the last,
# and what a chat sends beyond this one the second. So a flood waits behind itself.
SUBQUEUES = CALM, CROWDED, FLOODING = "calm", "crowded", "flooding"
ALLOWANCE, ALLOWANCE_SECONDS = 20, 10
PUBLISHED_AT_ONCE, FIRST_PULL = 500, 8

log = logging.getLogger(__name__)


class JetStreamInbox:
    """Good while `run` is running."""

    def __init__(self, url: str, cipher: Cipher) -> None:
        self.away = False
        self._servers = [server.strip() for server in url.split(",")]
        self._cipher = cipher
        self._stream: Stream | None = None
        self._connecting = asyncio.Lock()
        self._arrived: dict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._turns: dict[str, deque[str]] = defaultdict(lambda: deque(SUBQUEUES))
        self._held: set[str] = set()
        self._chats = Allowance(ALLOWANCE / ALLOWANCE_SECONDS, at_once=ALLOWANCE)

    async def run(self) -> None:
        """Keep hold of the queued messages being worked on, until cancelled; then hand back what is left."""
        try:
            while True:
                await self._retry(lambda stream: stream.answer(list(self._held), b"+WPI"))
                await asyncio.sleep(HOLD_SECONDS / 3)
        finally:
            if self._stream:
                with suppress(*FAULTS):
                    await self._stream.answer(list(self._held), b"-NAK")
                await self._stream.close()

    async def put(self, queued_messages: Sequence[tuple[str, QueuedMessage]]) -> None:
        unsent = deque(
            (self._subqueue(queue, queued), self._cipher.encrypt(queued)) for queue, queued in queued_messages
        )

        async def publish(stream: Stream) -> None:
            while unsent:
                batch = [unsent.popleft() for _ in range(min(len(unsent), PUBLISHED_AT_ONCE))]
                faults = await asyncio.gather(
                    *(stream.publish(*one) for one in batch), return_exceptions=True
                )
                unsent.extendleft(reversed([one for one, fault in zip(batch, faults, strict=True) if fault]))
                if fault := next(filter(None, faults), None):
                    raise fault
            for queue in {queue for queue, _ in queued_messages}:
                await stream.announce(queue)

        await self._retry(publish)

    async def take(self, queue: str, most: int) -> list[Delivery]:
        async def in_turn(stream: Stream) -> list[Delivery]:
            await stream.listen(queue)
            order = list(self._turns[queue])
            self._turns[queue].rotate(-1)
            found: list[Delivery] = []
            for subqueue in order:
                await self._pull(stream, f"{queue}.{subqueue}", most, found)
            return found

        while True:
            self._arrived[queue].clear()
            if deliveries := await self._retry(in_turn):
                self._held.update(delivery.receipt for delivery in deliveries)
                return deliveries
            # Nobody announces the queued messages that a dead process leaves.
            await self._hear_of(queue)

    async def done(self, deliveries: Sequence[Delivery]) -> None:
        receipts = [delivery.receipt for delivery in deliveries]
        self._held.difference_update(receipts)
        await self._retry(lambda stream: stream.answer(receipts, b"+ACK"))

    async def waiting(self, queue: str) -> int:
        return sum(waiting for waiting, _ in await self._counts(queue))

    async def finished(self, queue: str) -> int:
        return sum(finished for _, finished in await self._counts(queue))

    async def _counts(self, queue: str) -> list[tuple[int, int]]:
        async def of_each(stream: Stream) -> list[tuple[int, int]]:
            return [await stream.counts(f"{queue}.{subqueue}") for subqueue in SUBQUEUES]

        return await self._retry(of_each)

    async def _pull(self, stream: Stream, subqueue: str, most: int, found: list[Delivery]) -> None:
        """Adds to `found` until the turn is full. The lengths are unknown, so it starts with a few."""
        asked = FIRST_PULL
        while len(found) < most and sum(one.queued.message.characters for one in found) < TURN_CHARACTERS:
            asked = min(asked, most - len(found))
            pulled = await stream.pull(subqueue, asked)
            for one in pulled:
                try:
                    found.append(Delivery(self._cipher.decrypt(one.data, QueuedMessage), one.reply))
                except DamagedRecordError as error:
                    log.error("A waiting message is lost. %s", error)
                    await stream.answer([one.reply], b"+TERM")
            if len(pulled) < asked:
                return
            asked *= 4

    async def announce(self, topic: str) -> None:
        await self._retry(lambda stream: stream.announce(topic))

    async def announced(self, topic: str) -> bool:
        """Wait a short while for any process to announce it."""
        await self._retry(lambda stream: stream.listen(topic, everyone=True))
        return await self._hear_of(topic)

    async def _hear_of(self, topic: str) -> bool:
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await self._arrived[topic].wait()
                self._arrived[topic].clear()
                return True
        return False

    def _subqueue(self, queue: str, queued: QueuedMessage) -> str:
        if queued.referral:
            return f"{queue}.{CALM}"
        if queued.set_back:
            return f"{queue}.{FLOODING}"
        is_crowded = self._chats.spend((queue, queued.message.chat.id), 1, time.monotonic())
        return f"{queue}.{CROWDED if is_crowded else CALM}"

    async def _retry[T](self, attempt: Callable[[Stream], Awaitable[T]]) -> T:
        """Try until NATS answers. An outage is logged once, however many are waiting on it."""
        waited = False
        while True:
            stream = None
            try:
                with _heeding_cancellation():
                    result = await attempt(stream := await self._connected())
            except FAULTS as fault:
                # A request on a connection that has since been replaced is old news.
                if stream and stream is not self._stream:
                    continue
                if not self.away:
                    log.error("Cannot use NATS: %s. Moderation waits, and goes on once it can.", cause(fault))
                self.away = waited = True
                if stream and not is_refusal(fault):
                    with _heeding_cancellation():
                        await stream.close()
                await asyncio.sleep(RETRY_SECONDS)
            else:
                if waited and self.away:
                    self.away = False
                    log.info("NATS is back.")
                return result

    async def _connected(self) -> Stream:
        async with self._connecting:
            if not (self._stream and self._stream.is_open):
                # Named after the key, so that two bots can share a server.
                stream = Stream(
                    f"upstander-{self._cipher.check[:8]}", lambda queue: self._arrived[queue].set()
                )
                try:
                    await stream.open(self._servers)
                except BaseException:
                    await stream.close()
                    raise
                self._stream = stream
            return self._stream


@contextmanager
def _heeding_cancellation() -> Iterator[None]:
    """The library can swallow a cancellation, or turn it into a timeout, and the bot would never stop."""
    task = asyncio.current_task()
    assert task
    before = task.cancelling()
    try:
        yield
    finally:
        if task.cancelling() > before:
            raise asyncio.CancelledError

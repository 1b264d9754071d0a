"""Empties the inbox's queue of text, in batches that are each over in a moment."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial

from upstander.bot import monitoring
from upstander.bot.database import AsyncDatabase
from upstander.bot.pipeline.inbox import TEXT, Delivery, Inbox
from upstander.bot.pipeline.process import Pipeline
from upstander.domain.assessment import ScoringInput

# Another community's message waits for about three batches. Abuse costs ten times what chat does, so the
# size of a batch follows the time that the last one took.
BATCH_SECONDS, SMALLEST_BATCH, LARGEST_BATCH = 0.15, 12, 200
# On a slow machine the cost of a batch itself would otherwise keep an overloaded bot from catching up.
SMALLEST_HURRIED_BATCH = 50
# The queue is overloaded when this many messages wait. Only those that have waited long feel it, so a raid
# in one community costs the others nothing.
TEXT_BACKLOG, TEXT_PATIENCE_SECONDS = 2000, 10

log = logging.getLogger(__name__)


class TextConsumer:
    def __init__(
        self, inbox: Inbox, db: AsyncDatabase, clock: Callable[[], float], pipeline: Pipeline
    ) -> None:
        self._inbox, self._db, self._clock, self._pipeline = inbox, db, clock, pipeline
        self._threads = ThreadPoolExecutor(2, "text")
        self._batch_size = SMALLEST_BATCH

    async def run(self) -> None:
        """Keeps two batches under way, so that neither a core nor a message waits for a slow one."""
        with self._threads:
            async with asyncio.TaskGroup() as batches:
                earlier = batches.create_task(asyncio.sleep(0))
                while True:
                    deliveries = await self._inbox.take(TEXT, self._batch_size)
                    later = batches.create_task(self._finish(deliveries, earlier))
                    await earlier
                    earlier = later

    async def _finish(self, deliveries: Sequence[Delivery], after: Awaitable[None]) -> None:
        inputs = await self._inputs(deliveries)
        if seconds := await judge(self._pipeline, self._db, self._clock, self._threads, inputs, after):
            fitting = min(len(inputs) * BATCH_SECONDS / seconds, 2 * self._batch_size, LARGEST_BATCH)
            least = SMALLEST_HURRIED_BATCH if all(one.hurried for one in inputs) else SMALLEST_BATCH
            self._batch_size = max(least, int(fitting))
        await self._inbox.done(deliveries)

    async def _inputs(self, deliveries: Sequence[Delivery]) -> list[ScoringInput]:
        queued_messages, now = [delivery.queued for delivery in deliveries], self._clock()
        late = [now - queued.received_at > TEXT_PATIENCE_SECONDS for queued in queued_messages]
        overloaded = any(late) and await self._inbox.waiting(TEXT) > TEXT_BACKLOG
        return [
            ScoringInput.of_queued(queued, now, hurried=overloaded and is_late)
            for queued, is_late in zip(queued_messages, late, strict=True)
        ]


async def judge(
    pipeline: Pipeline,
    db: AsyncDatabase,
    clock: Callable[[], float],
    threads: Executor,
    inputs: Sequence[ScoringInput],
    after: Awaitable[None] | None = None,
) -> float | None:
    """Assesses a batch, records it `after` the one before, and returns the seconds that the work took.

    If that fails, each message is tried alone, so that a faulty one cannot hold up the others for ever.
    """
    in_thread, began = partial(asyncio.get_running_loop().run_in_executor, threads), time.monotonic()
    try:
        try:
            batch = await db.retry(lambda: in_thread(pipeline.assess, inputs))
            assessing = time.monotonic() - began
        finally:
            if after:
                await after
        began = time.monotonic()
        await db.retry(lambda: in_thread(pipeline.record, batch, clock()))
    except Exception:
        if len(inputs) == 1:
            message = inputs[0].message
            log.exception("Message %s in chat %s could not be judged.", message.id, message.chat.id)
        else:
            for one in inputs:
                await judge(pipeline, db, clock, threads, [one])
        return None
    monitoring.count(batch.assessments, clock() - min(one.received_at for one in inputs))
    return assessing + time.monotonic() - began

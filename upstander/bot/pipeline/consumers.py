"""The loops that empty the inbox. Pictures have queues of their own, so that a flood cannot delay text."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from tenacity import stop_after_attempt, stop_before_delay

from upstander.bot import monitoring
from upstander.bot.database import AsyncDatabase
from upstander.bot.pipeline.inbox import PICTURES, TEXT, Delivery, Inbox, downloads
from upstander.bot.pipeline.process import Pipeline
from upstander.bot.platforms.base import Platform, RefusedError, TryLaterError
from upstander.bot.platforms.retrying import backing_off
from upstander.classifiers.images.limits import MAX_BYTES
from upstander.classifiers.images.process import ImageProcess
from upstander.domain.assessment import ScoringInput
from upstander.domain.message import Attachment, QueuedMessage
from upstander.errors import OWN_FAULT, UpstanderError
from upstander.storage.store import Store

BATCH = 400
# A queue is overloaded when this many messages wait. Only those that have waited long feel it, so a raid in
# one community costs the others nothing.
TEXT_BACKLOG, TEXT_PATIENCE_SECONDS = 2000, 10
PICTURE_BACKLOG, PICTURE_PATIENCE_SECONDS = 200, 60
# Downloading stays only this far ahead of reading, which bounds the space that waiting files take.
DOWNLOADED_AHEAD = 8
MOST_PICTURES = 20
DOWNLOAD_TRIES = 4

log = logging.getLogger(__name__)


class Consumers:
    def __init__(self, inbox: Inbox, db: AsyncDatabase, clock: Callable[[], float]) -> None:
        self._inbox, self._db, self._clock = inbox, db, clock

    async def judge_text(self, pipeline: Pipeline) -> None:
        """Two batches are under way at once, so that neither a core nor a message waits for a slow one."""
        with ThreadPoolExecutor(2, "text") as threads:

            async def finish(deliveries: list[Delivery], after: Awaitable[None]) -> None:
                await self._process(pipeline, threads, await self._inputs(deliveries), after)
                await self._inbox.done(deliveries)

            async with asyncio.TaskGroup() as batches:
                earlier = batches.create_task(asyncio.sleep(0))
                while True:
                    later = batches.create_task(finish(await self._inbox.take(TEXT, BATCH), earlier))
                    await earlier
                    earlier = later

    async def download(self, platform: Platform) -> None:
        """Pictures are fetched before their message is judged, so that a removal never loses the evidence."""
        queue = downloads(platform.name)
        while True:
            (delivery,) = await self._inbox.take(queue, 1)
            queued = delivery.queued
            late = self._clock() - queued.received_at > PICTURE_PATIENCE_SECONDS
            if late and await self._inbox.waiting(queue) > PICTURE_BACKLOG:
                queued = replace(queued, unread=("Too many pictures were waiting to be read.",))
            else:
                while not platform.connected or await self._inbox.waiting(PICTURES) >= DOWNLOADED_AHEAD:
                    await asyncio.sleep(0.25)
                queued = await self._with_uploads(platform, queued)
            await self._inbox.put([(PICTURES if queued.uploads else TEXT, queued)])
            await self._inbox.done([delivery])

    async def judge_pictures(self, pipeline: Pipeline, images: ImageProcess) -> None:
        with ThreadPoolExecutor(1, "pictures") as thread:
            while True:
                (delivery,) = await self._inbox.take(PICTURES, 1)
                await self._process(pipeline, thread, [await self._with_pictures(images, delivery.queued)])
                await self._inbox.done([delivery])

    async def _inputs(self, deliveries: Sequence[Delivery]) -> list[ScoringInput]:
        queued_messages, now = [delivery.queued for delivery in deliveries], self._clock()
        late = [now - queued.received_at > TEXT_PATIENCE_SECONDS for queued in queued_messages]
        overloaded = any(late) and await self._inbox.waiting(TEXT) > TEXT_BACKLOG
        return [
            ScoringInput.of_queued(queued, now, hurried=overloaded and is_late)
            for queued, is_late in zip(queued_messages, late, strict=True)
        ]

    async def _with_pictures(self, images: ImageProcess, queued: QueuedMessage) -> ScoringInput:
        """A fault that stopped the bot would stop it again at each start, as the message would still wait."""
        pictures, unread = [], list(queued.unread)
        for upload in queued.uploads:
            try:
                # It is gone only if this queued message was judged before, and has come again.
                if data := await self._db.read_retrying(partial(_uploaded, upload)):
                    pictures.append(await asyncio.wrap_future(images.read(data)))
            except UpstanderError as error:
                log.warning("A picture was not read. %s", error)
                unread.append(str(error))
            except Exception:
                log.exception("A picture was not read.")
                unread.append(OWN_FAULT)
        return ScoringInput.of_queued(replace(queued, unread=tuple(unread)), self._clock(), pictures)

    async def _with_uploads(self, platform: Platform, queued: QueuedMessage) -> QueuedMessage:
        attachments = queued.message.attachments
        uploads = []
        unread = [f"Only the first {MOST_PICTURES} pictures are read."] if attachments[MOST_PICTURES:] else []
        for attachment in attachments[:MOST_PICTURES]:
            try:
                data = await _fetch(platform, attachment)
            except (RefusedError, TryLaterError) as error:
                unread.append(str(error))
            except Exception:
                log.exception("A picture was not downloaded.")
                unread.append(OWN_FAULT)
            else:
                uploads.append(await self._db.write_retrying(partial(_upload, data, self._clock())))
        return replace(queued, uploads=tuple(uploads), unread=tuple(unread))

    async def _process(
        self,
        pipeline: Pipeline,
        threads: Executor,
        inputs: Sequence[ScoringInput],
        after: Awaitable[None] | None = None,
    ) -> None:
        """It is recorded `after` the batch before. A faulty message must not hold up the others for ever."""
        in_thread = partial(asyncio.get_running_loop().run_in_executor, threads)
        try:
            try:
                batch = await self._db.retry(lambda: in_thread(pipeline.assess, inputs))
            finally:
                if after:
                    await after
            await self._db.retry(lambda: in_thread(pipeline.record, batch, self._clock()))
        except Exception:
            if len(inputs) == 1:
                message = inputs[0].message
                log.exception("Message %s in chat %s could not be judged.", message.id, message.chat.id)
                return
            for scoring_input in inputs:
                await self._process(pipeline, threads, [scoring_input])
        else:
            delay = self._clock() - min(scoring_input.received_at for scoring_input in inputs)
            monitoring.count(batch.assessments, delay)


async def _fetch(platform: Platform, attachment: Attachment) -> bytes:
    retrying = backing_off(1, 10).copy(stop=stop_after_attempt(DOWNLOAD_TRIES) | stop_before_delay(30))
    return await retrying(_not_empty, platform, attachment)


async def _not_empty(platform: Platform, attachment: Attachment) -> bytes:
    if data := await platform.download(attachment, MAX_BYTES):
        return data
    raise RefusedError("The file is empty.")


def _upload(data: bytes, now: float, store: Store) -> str:
    return store.inbox.upload(data, now)


def _uploaded(upload: str, store: Store) -> bytes | None:
    return store.inbox.uploaded(upload)

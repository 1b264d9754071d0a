"""The loops that empty the inbox. Pictures have lanes of their own, so that a flood cannot delay text."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from upstander.bot import monitoring
from upstander.bot.database import Records
from upstander.bot.pipeline.inbox import PICTURES, TEXT, Delivery, Inbox, downloads
from upstander.bot.pipeline.process import Pipeline
from upstander.bot.platforms.base import Platform, RefusedError, TryLaterError
from upstander.classifiers.images.limits import MAX_BYTES
from upstander.classifiers.images.process import ImageProcess
from upstander.domain.message import Arrival, Attachment, Letter
from upstander.errors import OWN_FAULT, UpstanderError
from upstander.storage.store import Store

BATCH = 400
# A lane is overloaded when this many letters wait. Only those that have waited long feel it, so a raid in
# one community costs the others nothing.
TEXT_BACKLOG, TEXT_PATIENCE_SECONDS = 2000, 10
PICTURE_BACKLOG, PICTURE_PATIENCE_SECONDS = 200, 60
# Downloading stays only this far ahead of reading, which bounds the space that waiting files take.
DOWNLOADED_AHEAD = 8
MOST_PICTURES = 20
DOWNLOAD_TRIES = 4

log = logging.getLogger(__name__)


class Lanes:
    def __init__(self, inbox: Inbox, records: Records, clock: Callable[[], float]) -> None:
        self._inbox, self._records, self._clock = inbox, records, clock

    async def judge_text(self, pipeline: Pipeline) -> None:
        """Two batches are under way at once, so that neither a core nor a message waits for a slow one."""
        with ThreadPoolExecutor(2, "text") as threads:

            async def finish(deliveries: list[Delivery], after: Awaitable[None]) -> None:
                await self._process(pipeline, threads, await self._arrivals(deliveries), after)
                await self._inbox.done(deliveries)

            async with asyncio.TaskGroup() as batches:
                earlier = batches.create_task(asyncio.sleep(0))
                while True:
                    later = batches.create_task(finish(await self._inbox.take(TEXT, BATCH), earlier))
                    await earlier
                    earlier = later

    async def download(self, platform: Platform) -> None:
        """Pictures are fetched before their message is judged, so that a removal never loses the evidence."""
        lane = downloads(platform.name)
        while True:
            (delivery,) = await self._inbox.take(lane, 1)
            letter = delivery.letter
            late = self._clock() - letter.received_at > PICTURE_PATIENCE_SECONDS
            if late and await self._inbox.waiting(lane) > PICTURE_BACKLOG:
                letter = replace(letter, unread=("Too many pictures were waiting to be read.",))
            else:
                while not platform.connected or await self._inbox.waiting(PICTURES) >= DOWNLOADED_AHEAD:
                    await asyncio.sleep(0.25)
                letter = await self._with_uploads(platform, letter)
            await self._inbox.put([(PICTURES if letter.uploads else TEXT, letter)])
            await self._inbox.done([delivery])

    async def judge_pictures(self, pipeline: Pipeline, images: ImageProcess) -> None:
        with ThreadPoolExecutor(1, "pictures") as thread:
            while True:
                (delivery,) = await self._inbox.take(PICTURES, 1)
                await self._process(pipeline, thread, [await self._with_pictures(images, delivery.letter)])
                await self._inbox.done([delivery])

    async def _arrivals(self, deliveries: Sequence[Delivery]) -> list[Arrival]:
        letters, now = [delivery.letter for delivery in deliveries], self._clock()
        late = [now - letter.received_at > TEXT_PATIENCE_SECONDS for letter in letters]
        overloaded = any(late) and await self._inbox.waiting(TEXT) > TEXT_BACKLOG
        return [
            Arrival(letter, now, hurried=overloaded and is_late)
            for letter, is_late in zip(letters, late, strict=True)
        ]

    async def _with_pictures(self, images: ImageProcess, letter: Letter) -> Arrival:
        """A fault that stopped the bot would stop it again at each start, as the letter would still wait."""
        pictures, unread = [], list(letter.unread)
        for upload in letter.uploads:
            try:
                # It is gone only if this letter was judged before, and has come again.
                if data := await self._records.surely_read(partial(_uploaded, upload)):
                    pictures.append(await asyncio.wrap_future(images.read(data)))
            except UpstanderError as error:
                log.warning("A picture was not read. %s", error)
                unread.append(str(error))
            except Exception:
                log.exception("A picture was not read.")
                unread.append(OWN_FAULT)
        return Arrival(replace(letter, unread=tuple(unread)), self._clock(), tuple(pictures))

    async def _with_uploads(self, platform: Platform, letter: Letter) -> Letter:
        attachments = letter.message.attachments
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
                uploads.append(await self._records.surely_write(partial(_upload, data, self._clock())))
        return replace(letter, uploads=tuple(uploads), unread=tuple(unread))

    async def _process(
        self,
        pipeline: Pipeline,
        threads: Executor,
        arrivals: Sequence[Arrival],
        after: Awaitable[None] | None = None,
    ) -> None:
        """It is recorded `after` the batch before. A faulty letter must not hold up the others for ever."""
        in_thread = partial(asyncio.get_running_loop().run_in_executor, threads)
        try:
            try:
                batch = await self._records.insist(lambda: in_thread(pipeline.judge, arrivals))
            finally:
                if after:
                    await after
            await self._records.insist(lambda: in_thread(pipeline.record, batch, self._clock()))
        except Exception:
            if len(arrivals) == 1:
                message = arrivals[0].letter.message
                log.exception("Message %s in chat %s could not be judged.", message.id, message.chat.id)
                return
            for arrival in arrivals:
                await self._process(pipeline, threads, [arrival])
        else:
            delay = self._clock() - min(arrival.letter.received_at for arrival in arrivals)
            monitoring.count([one.judgement for one in batch.messages], delay)


async def _fetch(platform: Platform, attachment: Attachment) -> bytes:
    for tried in range(DOWNLOAD_TRIES - 1):
        try:
            return await _not_empty(platform, attachment)
        except TryLaterError as error:
            await asyncio.sleep(min(max(error.seconds, 2**tried), 10))
    return await _not_empty(platform, attachment)


async def _not_empty(platform: Platform, attachment: Attachment) -> bytes:
    if data := await platform.download(attachment, MAX_BYTES):
        return data
    raise RefusedError("The file is empty.")


def _upload(data: bytes, now: float, store: Store) -> str:
    return store.letters.upload(data, now)


def _uploaded(upload: str, store: Store) -> bytes | None:
    return store.letters.uploaded(upload)

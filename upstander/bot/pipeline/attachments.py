"""A message's files: downloaded, then read. Its words have gone ahead, and wait for neither step."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from tenacity import stop_after_attempt, stop_before_delay

from upstander.bot.database import AsyncDatabase
from upstander.bot.pipeline.consumers import judge
from upstander.bot.pipeline.fairness import Allowance, Turns
from upstander.bot.pipeline.inbox import PICTURES, TEXT, Delivery, Inbox, downloads
from upstander.bot.pipeline.intake import SWITCHED_OFF
from upstander.bot.pipeline.process import Pipeline
from upstander.bot.platforms.base import Platform, RefusedError, TryLaterError
from upstander.bot.platforms.retrying import backing_off
from upstander.classifiers.images.limits import MAX_BYTES
from upstander.classifiers.images.process import ImageProcess
from upstander.domain.assessment import ScoringInput
from upstander.domain.message import Attachment, Part, QueuedMessage
from upstander.domain.picture import Picture
from upstander.errors import OWN_FAULT, UpstanderError
from upstander.storage.store import Store

MOST_FILES = 20
MOST_TEXT_BYTES = 200_000
# With this many messages waiting, those that have waited long go unread. Taking turns sees to it that
# they are the flood's own.
BACKLOG, PATIENCE_SECONDS = 200, 60
MOST_WAITING, MOST_WAITING_OF_A_CHAT = 5000, 1000
DOWNLOADS, DOWNLOADS_OF_A_CHAT = 16, 2
# Larger files are downloaded one at a time, to bound memory.
LARGE_BYTES = 8 * 2**20
DOWNLOAD_TRIES, RETRY_SECONDS = 4, 30
# Downloading stays only this far ahead of reading, which bounds the space that waiting files take.
AHEAD, AHEAD_FOR_A_QUIET_CHAT = 8, 64
# A report or a flag waits this long for each step, so that its card and its label have the picture.
REFERRAL_PATIENCE_SECONDS = 2

TOO_MANY = "Too many pictures were waiting to be read."

log = logging.getLogger(__name__)


class Downloader:
    """Empties a platform's queue of downloads, several at a time, so that a stalled one holds up no other."""

    def __init__(
        self, inbox: Inbox, db: AsyncDatabase, clock: Callable[[], float], platform: Platform, *, images: bool
    ) -> None:
        self._inbox, self._db, self._clock, self._platform, self._images = inbox, db, clock, platform, images
        self._turns, self._quiet = Turns(DOWNLOADS_OF_A_CHAT), Allowance(a_second=0.2, at_once=3)
        self._slots, self._large = asyncio.Semaphore(DOWNLOADS), asyncio.Lock()
        self._waiting: Counter[str] = Counter()

    async def run(self) -> None:
        await _side_by_side(self._inbox, downloads(self._platform.name), self._handle)

    async def _handle(self, queued: QueuedMessage) -> None:
        chat = queued.message.chat.id
        self._waiting[chat] += 1
        try:
            if self._waiting[chat] > MOST_WAITING_OF_A_CHAT and not queued.referral:
                fetched = replace(queued, unread=(TOO_MANY,))
            else:
                fetched = await _referral_ahead_if_slow(self._inbox, queued, self._in_turn(queued))
        finally:
            self._waiting -= Counter([chat])
        await self._inbox.put([(PICTURES if fetched.uploads or fetched.texts else TEXT, fetched)])

    async def _in_turn(self, queued: QueuedMessage) -> QueuedMessage:
        is_quiet = not self._quiet.spend(queued.message.chat.id, 1, self._clock())
        ahead = AHEAD_FOR_A_QUIET_CHAT if is_quiet or queued.referral else AHEAD
        async with self._turns.of(queued):
            if self._clock() - queued.received_at > PATIENCE_SECONDS and self._waiting.total() > BACKLOG:
                return replace(queued, unread=(TOO_MANY,))
            while not self._platform.connected or await self._inbox.waiting(PICTURES) >= ahead:
                await asyncio.sleep(0.25)
            return await self._with_files(queued)

    async def _with_files(self, queued: QueuedMessage) -> QueuedMessage:
        files, texts, uploads = queued.message.attachments, [], []
        unread = [f"Only the first {MOST_FILES} pictures are read."] if files[MOST_FILES:] else []
        room = MOST_TEXT_BYTES
        for file in files[:MOST_FILES]:
            try:
                if file.text_of:
                    room -= len(data := await self._fetch(file, room))
                    texts.append(Part(file.text_of, _decoded(data)))
                elif self._images:
                    uploads.append(await self._stored(file))
                else:
                    unread.append(SWITCHED_OFF)
            except (RefusedError, TryLaterError) as error:
                unread.append(str(error))
            except Exception:
                log.exception("A file was not downloaded.")
                unread.append(OWN_FAULT)
        return replace(queued, texts=tuple(texts), uploads=tuple(uploads), unread=tuple(unread))

    async def _stored(self, file: Attachment) -> str:
        async with self._large if file.size > LARGE_BYTES else nullcontext():
            data, now = await self._fetch(file, MAX_BYTES), self._clock()
            return await self._db.write_retrying(lambda store: store.inbox.upload(data, now))

    async def _fetch(self, file: Attachment, limit: int) -> bytes:
        async def attempt() -> bytes:
            async with self._slots:
                return await self._platform.download(file, limit)

        stop = stop_after_attempt(DOWNLOAD_TRIES) | stop_before_delay(RETRY_SECONDS)
        data: bytes = await backing_off(1, 10).copy(stop=stop)(attempt)
        if data:
            return data
        raise RefusedError("The file is empty.")


class FileReader:
    """Empties the queue of downloaded files. Chats take turns at the image process, a file at a time."""

    def __init__(
        self,
        inbox: Inbox,
        db: AsyncDatabase,
        clock: Callable[[], float],
        pipeline: Pipeline,
        images: ImageProcess,
    ) -> None:
        self._inbox, self._db, self._clock, self._pipeline, self._images = inbox, db, clock, pipeline, images
        self._turns, self._reading = Turns(of_a_chat=1), asyncio.Lock()
        self._thread = ThreadPoolExecutor(1, "files")

    async def run(self) -> None:
        with self._thread:
            await _side_by_side(self._inbox, PICTURES, self._handle)

    async def _handle(self, queued: QueuedMessage) -> None:
        pictures: list[Picture] = []
        queued = await _referral_ahead_if_slow(self._inbox, queued, self._in_turn(queued, pictures))
        inputs = [ScoringInput.of_queued(queued, self._clock(), pictures)]
        if queued.follow_up and queued.message.parts:
            # The words may still be in their queue. If they are not, they count once all the same.
            inputs.insert(0, ScoringInput.of_queued(queued.without_files(), self._clock()))
        await judge(self._pipeline, self._db, self._clock, self._thread, inputs)

    async def _in_turn(self, queued: QueuedMessage, pictures: list[Picture]) -> QueuedMessage:
        """Adds the message's pictures to the list, and notes why any other was not read."""
        unread = list(queued.unread)
        async with self._turns.of(queued):
            for upload in queued.uploads:
                try:
                    async with self._reading:
                        pictures += await self._read(upload)
                except UpstanderError as error:
                    log.warning("A picture was not read. %s", error)
                    unread.append(str(error))
                # A fault that stopped the bot would stop it again at each start, as the message would wait.
                except Exception:
                    log.exception("A picture was not read.")
                    unread.append(OWN_FAULT)
        return replace(queued, unread=tuple(unread))

    async def _read(self, upload: str) -> list[Picture]:
        # It is gone only if this message was judged before, and has come again.
        data = await self._db.read_retrying(partial(_uploaded, upload))
        return [await asyncio.wrap_future(self._images.read(data))] if data else []


async def _side_by_side(inbox: Inbox, queue: str, handle: Callable[[QueuedMessage], Awaitable[None]]) -> None:
    """Gives each message of a queue a task as soon as it comes."""
    room = asyncio.Semaphore(MOST_WAITING)

    async def finish(delivery: Delivery) -> None:
        await handle(delivery.queued)
        await inbox.done([delivery])
        room.release()

    async with asyncio.TaskGroup() as tasks:
        while True:
            for delivery in await inbox.take(queue, 100):
                await room.acquire()
                tasks.create_task(finish(delivery))


async def _referral_ahead_if_slow(
    inbox: Inbox, queued: QueuedMessage, step: Coroutine[Any, Any, QueuedMessage]
) -> QueuedMessage:
    """Awaits a step. If it is slow, a report or flag goes on with the words, and the files follow."""
    if not queued.referral:
        return await step
    async with asyncio.TaskGroup() as tasks:
        running = tasks.create_task(step)
        if (await asyncio.wait([running], timeout=REFERRAL_PATIENCE_SECONDS))[0]:
            return running.result()
        await inbox.put([(TEXT, queued.without_files())])
        return replace(await running, referral=None, follow_up=True)


def _decoded(data: bytes) -> str:
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return data.decode(encoding, errors="replace")


def _uploaded(upload: str, store: Store) -> bytes | None:
    return store.inbox.uploaded(upload)

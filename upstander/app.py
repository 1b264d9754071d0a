"""Assembles the parts into a running bot, for `run`, `worker`, the demo and the plugins alike."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    closing,
    nullcontext,
    suppress,
)

from upstander.admin.jobs.scheduler import run_schedule
from upstander.bot.context import Services
from upstander.bot.database import AsyncDatabase
from upstander.bot.events import Events
from upstander.bot.outbox.dispatcher import Dispatcher
from upstander.bot.pipeline.attachments import Downloader, FileReader
from upstander.bot.pipeline.consumers import TextConsumer
from upstander.bot.pipeline.inbox import Inbox, TableInbox, Watchdog
from upstander.bot.pipeline.intake import Intake
from upstander.bot.pipeline.process import Pipeline
from upstander.bot.pipeline.scoring import MessageScorer
from upstander.bot.platforms.base import Platform
from upstander.classifiers.images.process import SHIPPED_MODEL, ImageProcess
from upstander.classifiers.mood import MoodModel
from upstander.classifiers.text.classifier import Classifier
from upstander.classifiers.text.model import DamagedModelError
from upstander.config.settings import Settings
from upstander.errors import UpstanderError
from upstander.storage.connections import sqlite_file
from upstander.storage.database import Database

# On the way out, what has come is finished for this long. The rest is stored, and waits for the next start.
DRAIN_SECONDS = 8

log = logging.getLogger(__name__)


class Bot:
    def __init__(
        self,
        settings: Settings,
        db: AsyncDatabase,
        inbox: Inbox,
        scorer: MessageScorer,
        platforms: Sequence[Platform],
        clock: Callable[[], float],
    ) -> None:
        self.inbox = inbox
        named = {platform.name: platform for platform in platforms}
        self._intake = Intake(inbox, settings, clock)
        self.services = Services(settings, db, scorer, named, clock, self._intake, Watchdog(inbox, named))
        self.events = Events(self.services)
        self._dispatcher = Dispatcher(self.services)
        self._judges = False
        self._connections: list[asyncio.Task[None]] = []
        self._parts: list[asyncio.Task[None]] = []

    def start(self, pipeline: Pipeline | None, images: ImageProcess) -> None:
        """Starts the bot's tasks. With no pipeline, it leaves the judging to workers."""
        services, platforms = self.services, self.services.platforms.values()
        queues = self.inbox, services.db, services.clock
        parts = [Downloader(*queues, one, images=services.settings.images).run() for one in platforms]
        parts += [services.watchdog.run()]
        if platforms:
            parts += [self._intake.keep_storing(self.events.missed), self._dispatcher.run()]
        if pipeline:
            parts += [TextConsumer(*queues, pipeline).run(), FileReader(*queues, pipeline, images).run()]
            parts += [run_schedule(services.settings, services.db.database, services.clock)]
        self._judges = pipeline is not None
        self._parts = [asyncio.create_task(part) for part in parts]
        self._connections = [asyncio.create_task(self._connect(platform)) for platform in platforms]

    async def failure(self) -> None:
        """Wait until it cannot go on, and raise the cause. One platform's failure does not stop the other."""
        running = {*self._parts, *self._connections}
        while True:
            ended, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                if task in self._parts or running.isdisjoint(self._connections):
                    task.result()

    async def settled(self) -> None:
        """Wait until every message that has come is judged, and every action that is due is done."""
        await self._intake.store_held()
        while await self._has_queued_messages() or not await self._dispatcher.is_idle(within=1):
            await asyncio.sleep(0.05)

    async def stop(self) -> None:
        """Take nothing new, and finish what has come while the platforms can still be asked to act."""
        self._intake.accepting.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS):
                if any(platform.connected for platform in self.services.platforms.values()):
                    await self.settled()
        # A database that is unreachable must not keep the bot from stopping.
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS):
                await _cancel(self._connections)
                await self._intake.store_held()
        await _cancel(self._parts)
        self._intake.accepting.set()

    async def _has_queued_messages(self) -> bool:
        """Looks through the queues in the order of a message's way, so that none slips by."""
        queues = self.services.watchdog.queues if self._judges else []
        return any([await self.inbox.waiting(queue) for queue in queues])

    async def _connect(self, platform: Platform) -> None:
        try:
            await platform.run(self.events)
        except Exception as error:
            trace = not isinstance(error, UpstanderError)
            log.error(
                "%s is not being moderated. %s", platform.name.title(), "" if trace else error, exc_info=trace
            )
            raise


@asynccontextmanager
async def serving(
    settings: Settings,
    platforms: Sequence[Platform],
    *,
    judging: bool = True,
    clock: Callable[[], float] = time.time,
) -> AsyncIterator[Bot]:
    """Moderate these platforms in the background, for as long as the block lasts."""
    if settings.nats_url and sqlite_file(settings.database):
        raise UpstanderError(
            "For a cluster, set database_url to the PostgreSQL database that its processes share."
        )
    async with AsyncExitStack() as stack:
        database = await asyncio.to_thread(Database.open, settings)
        stack.callback(database.close)
        settings, classifier = await asyncio.to_thread(_with_classifier, settings)
        scorer = MessageScorer(classifier)
        mood = await asyncio.to_thread(_mood_model) if judging else None
        pipeline = Pipeline(settings, database, scorer, mood) if judging else None
        images = ImageProcess(settings.image_model or SHIPPED_MODEL)
        stack.push_async_callback(asyncio.to_thread, images.close)

        db = stack.enter_context(closing(AsyncDatabase(database)))
        inbox = await stack.enter_async_context(_inbox(settings, db, is_gateway=bool(platforms)))
        bot = Bot(settings, db, inbox, scorer, platforms, clock)
        bot.start(pipeline, images)
        stack.push_async_callback(bot.stop)
        yield bot


def _with_classifier(settings: Settings) -> tuple[Settings, Classifier]:
    """Loads the text model. The settings then name the one in use, for retraining to fit to."""
    try:
        return settings, Classifier.load(settings.model)
    except DamagedModelError as error:
        if settings.model is None:
            raise
        log.error("%s The shipped model is used until the next start.", error)
        return _with_classifier(settings.model_copy(update={"model": None}))


def _mood_model() -> MoodModel | None:
    try:
        return MoodModel.load()
    except UpstanderError as error:
        log.error("%s Moderation goes on, and reports will show no mood.", error)
        return None


def _inbox(settings: Settings, db: AsyncDatabase, *, is_gateway: bool) -> AbstractAsyncContextManager[Inbox]:
    if not settings.nats_url:
        return nullcontext(TableInbox(db))
    try:
        from upstander.bot.pipeline.jetstream.joining import joined
    except ImportError:
        raise UpstanderError("nats_url needs the `cluster` extra: pip install '.[cluster]'") from None
    return joined(settings.nats_url, db, is_gateway=is_gateway)


async def _cancel(tasks: Sequence[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)

"""`/healthz`, and `/metrics` for Prometheus. No metric's label names a community or a member."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from upstander.bot.context import Services
from upstander.bot.pipeline.inbox import Inbox
from upstander.domain.assessment import Assessment
from upstander.storage.database import DatabaseError

# Our own, so that a plugin adds nothing to its host's.
REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

JUDGED = Counter("upstander_messages", "Messages judged.", ["decision"], registry=REGISTRY)
HURRIED = Counter("upstander_hurried", "Messages that only the first stage had time for.", registry=REGISTRY)
UNREAD = Counter("upstander_unread_pictures", "Pictures that could not be read.", registry=REGISTRY)
DELAY = Histogram(
    "upstander_delay_seconds",
    "From a batch's oldest message arriving to its verdict being stored.",
    buckets=(0.01, 0.03, 0.1, 0.3, 1, 3, 10, 60, 600),
    registry=REGISTRY,
)
ACTIONS = Counter("upstander_actions", "Actions finished.", ["deed", "outcome"], registry=REGISTRY)
WAITING = Gauge(
    "upstander_waiting", "The length of each inbox queue and the outbox.", ["queue"], registry=REGISTRY
)
UP = Gauge("upstander_up", "Whether each part answers, and each queue moves.", ["part"], registry=REGISTRY)


def count(assessments: Sequence[Assessment], delay: float) -> None:
    decisions = [assessment.decision for assessment in assessments if not assessment.follow_up]
    for decision in set(decisions):
        JUDGED.labels(decision).inc(decisions.count(decision))
    HURRIED.inc(sum(assessment.hurried for assessment in assessments))
    UNREAD.inc(sum(len(assessment.unread) for assessment in assessments))
    DELAY.observe(delay)


ANSWER_SECONDS = 2

log = logging.getLogger(__name__)


@asynccontextmanager
async def monitoring(services: Services, inbox: Inbox) -> AsyncIterator[None]:
    async def health(_request: web.Request) -> web.Response:
        parts = await examine(services, inbox)
        return web.json_response(parts, status=200 if all(parts.values()) else 503)

    async def figures(_request: web.Request) -> web.Response:
        for part, is_up in (await examine(services, inbox)).items():
            UP.labels(part).set(is_up)
        return web.Response(body=generate_latest(REGISTRY), headers={"Content-Type": CONTENT_TYPE_LATEST})

    application = web.Application()
    application.add_routes([web.get("/healthz", health), web.get("/metrics", figures)])
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=ANSWER_SECONDS)
    await runner.setup()
    try:
        if address := services.settings.monitor_address:
            await _listen(runner, *address)
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        log.warning("There is no /healthz or /metrics: change monitor_listen, or free its port. %s", error)


async def examine(services: Services, inbox: Inbox) -> dict[str, bool]:
    """Whether each part works. Asking a queue for its length is the test, so the lengths are noted too."""
    parts = {"database": False, "inbox": False}
    with suppress(TimeoutError, DatabaseError):
        async with asyncio.timeout(ANSWER_SECONDS):
            WAITING.labels("outbox").set(await services.db.read(lambda store: store.outbox.pending()))
            # A database that is locked or full can still be read.
            parts["database"] = not services.db.away
            for queue in services.watchdog.queues:
                WAITING.labels(queue).set(await inbox.waiting(queue))
            parts["inbox"] = True
    stalled = services.watchdog.stalled()
    parts |= {queue: queue not in stalled for queue in services.watchdog.queues}
    return parts | {name: platform.connected for name, platform in services.platforms.items()}

"""`/healthz` and `/metrics`."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from upstander.bot import metrics
from upstander.bot.call import Services
from upstander.bot.inbox import PICTURES, TEXT, Inbox, downloads
from upstander.storage.database import DatabaseError

ANSWER_SECONDS = 2

log = logging.getLogger(__name__)


@asynccontextmanager
async def monitoring(services: Services, inbox: Inbox) -> AsyncIterator[None]:
    async def health(_request: web.Request) -> web.Response:
        parts = await _examine(services, inbox)
        return web.json_response(parts, status=200 if all(parts.values()) else 503)

    async def figures(_request: web.Request) -> web.Response:
        for part, is_up in (await _examine(services, inbox)).items():
            metrics.UP.labels(part).set(is_up)
        return web.Response(
            body=generate_latest(metrics.REGISTRY), headers={"Content-Type": CONTENT_TYPE_LATEST}
        )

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


async def _examine(services: Services, inbox: Inbox) -> dict[str, bool]:
    """Whether each part works. Asking a queue for its length is the test, so the lengths are noted too."""
    parts = {"database": False, "inbox": False}
    with suppress(TimeoutError, DatabaseError):
        async with asyncio.timeout(ANSWER_SECONDS):
            metrics.WAITING.labels("outbox").set(
                await services.records.read(lambda store: store.outbox.pending())
            )
            # A database that is locked or full can still be read.
            parts["database"] = not services.records.away
            for lane in (TEXT, PICTURES, *map(downloads, services.platforms)):
                metrics.WAITING.labels(lane).set(await inbox.waiting(lane))
            parts["inbox"] = True
    return parts | {name: platform.connected for name, platform in services.platforms.items()}

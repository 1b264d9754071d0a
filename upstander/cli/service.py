"""What a process of the bot's own has and a plugin has not: signals, the monitor and a patient start."""

import asyncio
import ctypes
import gc
import logging
import signal
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from upstander.app import serving
from upstander.bot.database import RETRY_SECONDS
from upstander.bot.monitoring import monitoring
from upstander.bot.platforms.base import Platform
from upstander.config.settings import Settings
from upstander.storage.connections import DatabaseAwayError

_M_ARENA_MAX = -8

log = logging.getLogger(__name__)


async def serve_until_stopped(settings: Settings, platforms: Sequence[Platform], *, judging: bool) -> None:
    """Runs the bot until a signal. A second ends it at once, which loses nothing that was stored."""
    # The GNU C library gives each thread a heap of its own, and each keeps the most that it ever held.
    if sys.platform == "linux" and (tune := getattr(ctypes.CDLL(None), "mallopt", None)):
        tune(_M_ARENA_MAX, 2)
    serve, loop = asyncio.create_task(_serve(settings, platforms, judging)), asyncio.get_running_loop()

    def stop(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(serve.cancel)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    with suppress(asyncio.CancelledError):
        await serve


async def _serve(settings: Settings, platforms: Sequence[Platform], judging: bool) -> None:
    async with AsyncExitStack() as stack:
        bot, said = None, ""
        while bot is None:
            try:
                bot = await stack.enter_async_context(serving(settings, platforms, judging=judging))
            except DatabaseAwayError as error:
                if str(error) != said:
                    log.error("%s Trying again until it works.", error)
                said = str(error)
                await asyncio.sleep(RETRY_SECONDS)
        await stack.enter_async_context(monitoring(bot.services, bot.inbox))
        # A full collection would otherwise stop everything while it went through every library's objects.
        gc.freeze()
        # Each query and each run of a network waits this long to get the interpreter back from a busy thread.
        sys.setswitchinterval(0.0005)
        log.info("Upstander has started, with model %s.", bot.services.scorer.classifier.version)
        stack.callback(log.info, "Stopping.")
        await bot.failure()

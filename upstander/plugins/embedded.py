"""The bot as a task on its host's event loop."""

import asyncio

from upstander.app import serving
from upstander.bot.platforms.base import Platform
from upstander.config.settings import Settings


class EmbeddedBot:
    def __init__(self, settings: Settings, platform: Platform, listening: asyncio.Event) -> None:
        self._settings, self._platform, self._listening = settings, platform, listening
        self._serving: asyncio.Task[None] | None = None

    async def start(self) -> None:
        """Starts the bot, and returns once the platform is listening, or raises what prevents that."""
        self._serving = self._serving or asyncio.create_task(self._serve())
        listening = asyncio.create_task(self._listening.wait())
        await asyncio.wait((self._serving, listening), return_when=asyncio.FIRST_COMPLETED)
        listening.cancel()
        if self._serving.done():
            self._serving.result()

    async def stop(self) -> None:
        if running := self._serving:
            running.cancel()
            await asyncio.wait((running,))

    async def _serve(self) -> None:
        async with serving(self._settings, [self._platform]) as bot:
            await bot.failure()

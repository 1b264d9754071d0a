"""Answers that show evidence are blanked after a while. Unlike a card, erasure would never reach them."""

import asyncio
import json
import time
from contextlib import suppress

from upstander.bot.platforms.base import BotEvents, RefusedError, TryLaterError
from upstander.bot.platforms.telegram.addresses import Address
from upstander.bot.platforms.telegram.errors import MovedError, translated
from upstander.bot.platforms.telegram.posting import Poster
from upstander.domain.views.view import say

NOTE = "telegram:lapsing answers"
SHOWN_SECONDS = 3600
SWEEP_SECONDS = 60
BLANK = say("This showed a member's content, so it has lapsed. Ask again to see it.")

Entry = tuple[float, int, str]
"""When an answer lapses, its chat, and its id."""


class ExpiringReplies:
    def __init__(self, poster: Poster, events: BotEvents) -> None:
        self._poster, self._events = poster, events
        self._noting = asyncio.Lock()

    async def add(self, chat: int, posted: str) -> None:
        async with self._noting:
            await self._note([*await self._noted(), (time.time() + SHOWN_SECONDS, chat, posted)])

    async def keep_blanking(self) -> None:
        while True:
            for due in [entry for entry in await self._noted() if entry[0] <= time.time()]:
                with suppress(TryLaterError):
                    await self._blank(due)
            await asyncio.sleep(SWEEP_SECONDS)

    async def _blank(self, entry: Entry) -> None:
        _, chat, posted = entry
        with suppress(RefusedError, MovedError), translated():
            await self._poster.edit(Address(chat), posted, BLANK)
        async with self._noting:
            await self._note([other for other in await self._noted() if other != entry])

    async def _noted(self) -> list[Entry]:
        return [tuple(entry) for entry in json.loads(await self._events.get_value(NOTE) or "[]")]

    async def _note(self, entries: list[Entry]) -> None:
        await self._events.set_value(NOTE, json.dumps(entries))

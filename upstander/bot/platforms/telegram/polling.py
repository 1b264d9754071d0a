"""Long polling. Asking from a higher offset confirms all before it, so that waits until they are stored."""

import asyncio
import logging
import time
from typing import Any

from upstander.bot.platforms.base import GATHER_SECONDS
from upstander.bot.platforms.telegram.api import Client
from upstander.bot.platforms.telegram.errors import retry_forever
from upstander.bot.platforms.telegram.updates import Updates

log = logging.getLogger(__name__)

WAIT_SECONDS = 25
FULL_BATCH = 100


async def poll(client: Client, updates: Updates, receiving: asyncio.Event) -> None:
    if (await retry_forever(client.get_webhook_info)).url:
        log.warning("The bot had a webhook, which stops polling. It is removed, and its updates are kept.")
        await retry_forever(client.delete_webhook)
    offset = None

    async def fetch() -> list[Any]:
        # Short until one has worked, so that the bot soon knows that it is connected.
        return await client.raw_updates(offset, WAIT_SECONDS if receiving.is_set() else 0)

    while True:
        batch = await retry_forever(fetch, receiving.clear)
        receiving.set()
        came_at = time.monotonic()
        await updates.handle(batch)
        if 0 < len(batch) < FULL_BATCH:
            await asyncio.sleep(came_at + GATHER_SECONDS - time.monotonic())
        # After an idle week the ids start again anywhere, so an offset is dropped once it has done its work.
        offset = batch[-1]["update_id"] + 1 if batch else None

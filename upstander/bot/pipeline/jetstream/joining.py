"""Joining a cluster: the shared inbox, and word between processes of new actions in the outbox."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from upstander.bot.database import AsyncDatabase
from upstander.bot.pipeline.inbox import Inbox
from upstander.bot.pipeline.jetstream.inbox import JetStreamInbox

OUTBOX = "outbox"
ADOPTED_AT_ONCE = 200


@asynccontextmanager
async def joined(url: str, db: AsyncDatabase, *, is_gateway: bool) -> AsyncIterator[Inbox]:
    inbox = JetStreamInbox(url, db.database.cipher)
    relay = _hear_of_actions if is_gateway else _tell_of_actions
    tasks = [asyncio.create_task(part) for part in (inbox.run(), _adopt(inbox, db), relay(inbox, db))]
    try:
        yield inbox
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _adopt(inbox: Inbox, db: AsyncDatabase) -> None:
    """Queued messages that were still in the table when the bot last ran on one machine."""
    while found := await db.read_retrying(lambda store: store.inbox.oldest(ADOPTED_AT_ONCE)):
        await inbox.put(list(found.values()))
        await db.write_retrying(lambda store: store.inbox.drop(list(found)))


async def _tell_of_actions(inbox: JetStreamInbox, db: AsyncDatabase) -> None:
    """Gateways would find them anyway, a moment later."""
    loop, added = asyncio.get_running_loop(), asyncio.Event()
    db.database.on_action = lambda: loop.call_soon_threadsafe(added.set)
    while True:
        await added.wait()
        added.clear()
        await inbox.announce(OUTBOX)


async def _hear_of_actions(inbox: JetStreamInbox, db: AsyncDatabase) -> None:
    while True:
        if await inbox.announced(OUTBOX):
            db.database.on_action()

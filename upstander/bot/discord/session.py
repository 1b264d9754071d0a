"""Joining the bot to a discord.py client, its own or a host's, and parting from it without a trace."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from upstander.bot.discord import commands
from upstander.bot.discord.catch_up import CatchUp
from upstander.bot.discord.connection import LONGEST_RETRY_WAIT, Client
from upstander.bot.discord.events import Events
from upstander.bot.discord.interactions import press_handler
from upstander.bot.platform import Reception, RefusedError, TryLaterError

if TYPE_CHECKING:
    from discord.ext.commands import AutoShardedBot, Bot

log = logging.getLogger(__name__)

LAST_SAVE_SECONDS = 2


@asynccontextmanager
async def attached(client: "Client | Bot | AutoShardedBot", reception: Reception) -> AsyncIterator[None]:
    catch_up = CatchUp(reception)
    events = Events(client, reception, catch_up)
    press = press_handler(reception)
    chores: list[Coroutine[Any, Any, None]] = [catch_up.keep_reading(), catch_up.keep_saving()]
    async with AsyncExitStack() as undo:
        undo.push_async_callback(_save_at_last, catch_up)
        undo.enter_context(commands.offered(client.tree, reception))
        client.add_dynamic_items(press)
        undo.callback(client.remove_dynamic_items, press)
        if isinstance(client, Client):
            for listener in events.listeners:
                client.event(listener)
            chores.append(_publish(client, reception))
        else:
            # A host publishes its tree itself, when it knows the tree to be complete.
            for listener in events.listeners:
                client.add_listener(listener)
                undo.callback(client.remove_listener, listener)
            chores.append(events.greet_present())
        for chore in chores:
            undo.callback(asyncio.create_task(chore).cancel)
        yield


async def _publish(client: Client, reception: Reception) -> None:
    while True:
        try:
            return await commands.publish(client.tree, reception)
        except TryLaterError as error:
            await asyncio.sleep(error.seconds or LONGEST_RETRY_WAIT)
        except RefusedError as error:
            return log.error("The slash commands could not be registered. %s", error)


async def _save_at_last(catch_up: CatchUp) -> None:
    """With the database away, an older bookmark only means that some messages are read twice."""
    with suppress(TimeoutError):
        await asyncio.wait_for(catch_up.save(), LAST_SAVE_SECONDS)

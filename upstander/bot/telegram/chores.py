"""Running commands beside the reading of messages, which never waits long for one."""

import asyncio
import logging
from collections.abc import Sequence
from weakref import WeakValueDictionary

from upstander.bot.platform import RefusedError, TryLaterError
from upstander.bot.telegram.conversation import Chore

log = logging.getLogger(__name__)

LAST_SECONDS = 1
RUNNING_LIMIT = 1000


class Chores:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    def start(self, chores: Sequence[tuple[int, Chore]]) -> list[asyncio.Future[None]]:
        """Each comes with its caller. A future is done once its chore is carried out, answered or not."""
        carried_out: list[asyncio.Future[None]] = []
        for caller, chore in chores:
            if len(self._running) >= RUNNING_LIMIT:
                log.warning("Commands are coming faster than Telegram takes answers. Some are left out.")
                break
            carried_out.append(asyncio.get_running_loop().create_future())
            turn = self._turns.setdefault(caller, asyncio.Lock())
            task = asyncio.create_task(_run(chore, turn, carried_out[-1]))
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        return carried_out

    async def finish(self) -> None:
        if self._running:
            _, late = await asyncio.wait(self._running, timeout=LAST_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)


async def _run(chore: Chore, turn: asyncio.Lock, carried_out: asyncio.Future[None]) -> None:
    try:
        try:
            # One person's commands take effect in the order given.
            async with turn:
                delivery = await chore()
        finally:
            carried_out.set_result(None)
        await delivery()
    except (RefusedError, TryLaterError) as error:
        log.warning("A command on Telegram went unanswered. %s", error)
    except Exception:
        log.exception("A command on Telegram failed.")

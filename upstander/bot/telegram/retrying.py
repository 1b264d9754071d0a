"""Trying until Telegram answers, with one line in the log for each fault and one for its end."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from upstander.bot.platform import RefusedError, TryLaterError
from upstander.bot.telegram.errors import BAD_TOKEN, BadTokenError, translated
from upstander.errors import UpstanderError

T = TypeVar("T")
log = logging.getLogger(__name__)

FIRST_WAIT = 0.25
LONGEST_WAIT = 30


async def persistently(call: Callable[[], Awaitable[T]], on_fault: Callable[[], None] = lambda: None) -> T:
    """Gives up only on what the operator must mend."""
    fault, wait = "", FIRST_WAIT
    while True:
        try:
            with translated():
                result = await call()
        except BadTokenError:
            raise UpstanderError(BAD_TOKEN) from None
        except RefusedError as error:
            raise UpstanderError(str(error)) from None
        except TryLaterError as error:
            on_fault()
            if str(error) != fault:
                log.warning("%s Trying again until it works.", error)
            fault = str(error)
            await asyncio.sleep(error.seconds or wait)
            wait = min(2 * wait, LONGEST_WAIT)
        else:
            if fault:
                log.info("Telegram answers again.")
            return result

"""Telegram's failures: retrying those that are worth it, and wording those that a person must fix."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import aiohttp
from telegram.error import BadRequest, ChatMigrated, Conflict, Forbidden, InvalidToken, TelegramError

from upstander.bot.platforms.base import GoneError, RefusedError, TryLaterError
from upstander.bot.platforms.retrying import backing_off
from upstander.errors import UpstanderError

BAD_TOKEN = (
    "Telegram refused the bot's token. Send /token to @BotFather for a new one, then run `upstander init`."
)
NOT_IN_GROUP = "The bot is not in that group any more. Add it again. If cards went there, run /setup."
NOT_STARTED = "That member has not started a private chat with the bot, or has blocked it."
NOT_ADMIN = "The bot is not an admin of the group. Make it one under Edit > Administrators."
BASIC_GROUP = (
    "Telegram lets members be timed out only in a supergroup. "
    "Setting Edit > Chat history for new members to Visible makes the group one."
)
IS_ADMIN = "Telegram lets nobody restrict an admin. Dismiss them as an admin first."
CANNOT_POST = "The bot may not post in that group. Make it an admin there."
CONFLICT = "Another program is reading this bot's updates. Stop it, or give Upstander a bot of its own."


def lacks(right: str) -> str:
    return f"The bot lacks the admin right {right}. Switch it on under Edit > Administrators."


# Telegram has no error codes, so its descriptions are matched, in this order.
_REMEDIES = {
    "initiate conversation": NOT_STARTED,
    "blocked by the user": NOT_STARTED,
    "user is deactivated": "That member's account has been deleted.",
    "chat not found": NOT_IN_GROUP,
    "bot was kicked": NOT_IN_GROUP,
    "bot is not a member": NOT_IN_GROUP,
    "chat was deleted": NOT_IN_GROUP,
    "only for supergroups": BASIC_GROUP,
    "rights to send": CANNOT_POST,
    "chat_write_forbidden": CANNOT_POST,
    "not enough rights": lacks("Ban users"),
    "chat_admin_required": NOT_ADMIN,
    "administrator of the chat": IS_ADMIN,
    "chat owner": "Telegram lets nobody restrict a group's owner.",
    "thread not found": "That topic has been deleted.",
    "topic_closed": "That topic is closed. Reopen it, then try again.",
    "file is too big": "Telegram lets bots download no file above 20 MB.",
}


class FloodError(TelegramError):
    def __init__(self, seconds: float) -> None:
        super().__init__("Too many requests")
        self.seconds = seconds


class BadTokenError(TryLaterError):
    """Telegram refused the token. What waits to be done is kept until the operator has fixed it."""


class MovedError(TryLaterError):
    def __init__(self, new_id: int) -> None:
        super().__init__("The group has just become a supergroup.")
        self.new_id = str(new_id)


@contextmanager
def translated() -> Iterator[None]:
    """Turns the library's errors into ours. They can hold the token, so none is passed on as a cause."""
    try:
        yield
    except TelegramError as error:
        raise _sorted(error) from None
    except (aiohttp.ClientError, OSError) as error:
        raise TryLaterError(f"Telegram cannot be reached ({type(error).__name__}).") from None


@contextmanager
def ignoring(*phrases: str) -> Iterator[None]:
    try:
        yield
    except BadRequest as error:
        if not says(error, *phrases):
            raise


def says(error: TelegramError, *phrases: str) -> bool:
    return any(phrase in error.message.lower() for phrase in phrases)


def _sorted(error: TelegramError) -> RefusedError | TryLaterError:
    match error:
        case FloodError():
            return TryLaterError("Telegram is limiting the bot's requests.", error.seconds)
        case InvalidToken():
            return BadTokenError(BAD_TOKEN, 60)
        case ChatMigrated():
            return MovedError(error.new_chat_id)
        case Conflict():
            return TryLaterError(CONFLICT)
        case BadRequest() if says(error, "to edit not found", "can't be edited", "message_id_invalid"):
            return GoneError("That message has been deleted.")
        case BadRequest() if says(error, "temporarily unavailable"):
            # The same words stand for a file that is gone, an outage and a rate limit.
            return TryLaterError("Telegram does not offer the file just now.")
        case BadRequest() | Forbidden():
            unforeseen = f'Telegram refused, saying "{error.message[:100]}". Tell the bot\'s operator.'
            return RefusedError(
                next((_REMEDIES[each] for each in _REMEDIES if says(error, each)), unforeseen)
            )
    return TryLaterError(f"Telegram cannot be reached ({error.message[:100]}).")


log = logging.getLogger(__name__)

FIRST_WAIT = 0.25
LONGEST_WAIT = 30


async def retry_forever[T](
    call: Callable[[], Awaitable[T]], on_fault: Callable[[], None] = lambda: None
) -> T:
    """Calls until Telegram answers. Gives up only on what the operator must fix."""
    fault = ""

    async def attempt() -> T:
        nonlocal fault
        try:
            with translated():
                return await call()
        except (BadTokenError, RefusedError) as error:
            raise UpstanderError(str(error)) from None
        except TryLaterError as error:
            on_fault()
            if str(error) != fault:
                log.warning("%s Trying again until it works.", error)
            fault = str(error)
            raise

    result: T = await backing_off(FIRST_WAIT, LONGEST_WAIT)(attempt)
    if fault:
        log.info("Telegram answers again.")
    return result

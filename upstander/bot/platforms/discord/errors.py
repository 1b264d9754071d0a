"""Discord's failures, sorted into those worth another try and those that a person must fix."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum

import aiohttp
import discord

from upstander.bot.platforms.base import GoneError, RefusedError, TryLaterError

BAD_TOKEN = (
    "Discord refused the bot's token. Copy a new one from the Bot page at "
    "https://discord.com/developers/applications, then run `upstander init`."
)
# The log shows a repeated line once, so one outage is always told in the same words.
RETRYING = "%s Trying again until it works."
NOT_IN_SERVER = "The bot is not in that server any more. Invite it again."
NO_CHANNEL = "That channel was deleted or is hidden from the bot. If cards went there, run /setup in another."

log = logging.getLogger(__name__)


class Code(IntEnum):
    UNKNOWN_CHANNEL = 10003
    UNKNOWN_GUILD = 10004
    UNKNOWN_MEMBER = 10007
    UNKNOWN_MESSAGE = 10008
    UNKNOWN_USER = 10013
    UNKNOWN_BAN = 10026
    OPENING_DMS_TOO_FAST = 40003
    MISSING_ACCESS = 50001
    DMS_CLOSED = 50007
    MISSING_PERMISSIONS = 50013
    SYSTEM_MESSAGE = 50021
    THREAD_ARCHIVED = 50083
    NO_SHARED_SERVER = 50278
    TWO_FACTOR_REQUIRED = 60003


_REMEDIES: dict[int, str] = {
    Code.UNKNOWN_CHANNEL: NO_CHANNEL,
    Code.UNKNOWN_GUILD: NOT_IN_SERVER,
    Code.UNKNOWN_MEMBER: "That member has left the server.",
    Code.UNKNOWN_USER: "Discord has no user with that id.",
    Code.MISSING_ACCESS: "The bot cannot see that channel. Give it the View Channel permission there.",
    Code.DMS_CLOSED: "That member accepts no direct messages from this server.",
    Code.MISSING_PERMISSIONS: "Discord says that the bot lacks a permission. Run /status to see which.",
    Code.SYSTEM_MESSAGE: "Discord lets nobody do that to one of its own notices.",
    Code.THREAD_ARCHIVED: "That thread is archived. Reopen it, then try again.",
    Code.NO_SHARED_SERVER: "That member has left the server, so the bot cannot write to them.",
    Code.TWO_FACTOR_REQUIRED: "This server requires two-factor authentication for moderating. "
    "Whoever owns the bot must switch it on for their Discord account.",
}


@contextmanager
def translated() -> Iterator[None]:
    """Turns the library's errors into ours. They can hold tokens, so none is passed on as a cause."""
    try:
        yield
    except discord.RateLimited as error:
        raise TryLaterError("Discord is limiting the bot's requests.", error.retry_after) from None
    except discord.HTTPException as error:
        raise _sorted(error) from None
    except (aiohttp.ClientError, OSError) as error:
        raise TryLaterError(f"Discord cannot be reached ({type(error).__name__}).") from None


@contextmanager
def ignoring(*codes: Code) -> Iterator[None]:
    try:
        yield
    except discord.HTTPException as error:
        if error.code not in codes:
            raise


def noting_outages() -> aiohttp.TraceConfig:
    """Logs a server's errors, after which the library tries again without a word."""

    async def answered(_session: object, _context: object, answer: aiohttp.TraceRequestEndParams) -> None:
        if answer.response.status >= 500:
            log.warning(RETRYING, _trouble(answer.response.status))

    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(answered)
    return trace


def _trouble(status: int) -> str:
    return f"Discord is having trouble (HTTP {status})."


def _sorted(error: discord.HTTPException) -> RefusedError | TryLaterError:
    if error.status == 429 or error.code == Code.OPENING_DMS_TOO_FAST:
        wait = error.response.headers.get("Retry-After", "")
        return TryLaterError("Discord is limiting the bot's requests.", int(wait) if wait.isdecimal() else 0)
    if error.status >= 500:
        return TryLaterError(_trouble(error.status))
    if error.status == 401:
        # What waits to be done is kept for when the operator has fixed the token.
        return TryLaterError(BAD_TOKEN, 60)
    if error.code == Code.UNKNOWN_MESSAGE:
        return GoneError("That message has been deleted.")
    unforeseen = f"Discord refused, with HTTP {error.status} and code {error.code}. Tell the bot's operator."
    return RefusedError(_REMEDIES.get(error.code, unforeseen))

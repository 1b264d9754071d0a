"""The log, which holds neither tokens nor anything that a member wrote.

Our own lines are written with that in mind. Libraries' lines and exceptions' messages are not, so they
are cut down here to the parts that a programmer wrote.
"""

import logging
import re
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from urllib.parse import unquote

from pydantic import SecretStr

from upstander.config.settings import Settings
from upstander.errors import UpstanderError

HIDDEN = "[hidden]"
QUIET_SECONDS = 60
"""How long a warning is not repeated for."""

_WHERE_DATA_MAY_START = re.compile(r"""[\n:="(<{\[]|(?<!n)'|'(?!t )""")
_CREDENTIALS = re.compile(r"://([^:@/]*):?([^@]*)@")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

log = logging.getLogger(__name__)


def configure_logging(settings: Settings) -> None:
    """Take over the process's logging. A plugin leaves that to its host."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Private(_secrets(settings)))
    handler.addFilter(_Once())
    # Below warnings, the chat libraries log whole messages, and addresses with the token in them.
    handler.addFilter(lambda record: _is_ours(record) or record.levelno >= logging.WARNING)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("upstander").setLevel(settings.log_level)
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _trace: _log_uncaught(error)
    threading.excepthook = lambda fault: _log_uncaught(fault.exc_value)
    sys.unraisablehook = lambda fault: _log_uncaught(fault.exc_value)


def _log_uncaught(error: BaseException | None) -> None:
    log.error("An unexpected fault occurred. Please report it, with these lines.", exc_info=error)


class _Private(logging.Formatter):
    def __init__(self, secrets: list[str]) -> None:
        super().__init__()
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        words = _our_words(record) if _is_ours(record) else f"{record.name}: {_library_words(record)}"
        text = f"{when} {record.levelname} {_one_line(words)}"
        if record.exc_info and record.exc_info[1]:
            text += "\n" + _traceback(record.exc_info[1], set())
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return text


class _Once(logging.Filter):
    """Drops a warning that was logged within the last minute."""

    def __init__(self) -> None:
        super().__init__()
        self._said: dict[tuple[str, str], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        self._said = {
            line: at for line, at in self._said.copy().items() if record.created < at + QUIET_SECONDS
        }
        words = _our_words(record) if _is_ours(record) else _library_words(record)
        line = (words, str(record.exc_info and record.exc_info[0]))
        return self._said.setdefault(line, record.created) is record.created


def _is_ours(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] == "upstander"


def _our_words(record: logging.LogRecord) -> str:
    values = record.args
    if isinstance(values, tuple):
        values = tuple(_cause(value) if isinstance(value, BaseException) else value for value in values)
    return _filled(record, values)


def _library_words(record: logging.LogRecord) -> str:
    """Formats a library's line with only its numbers, and cuts it where pasted data may start."""

    def harmless(value: object) -> object:
        return value if isinstance(value, int | float) else ...

    values: object = record.args
    if isinstance(values, Mapping):
        values = (
            {name: harmless(value) for name, value in values.items()} if "%(" in str(record.msg) else (...,)
        )
    elif isinstance(values, tuple):
        values = tuple(map(harmless, values))
    words = _filled(record, values).replace("Ellipsis", "…")
    return _WHERE_DATA_MAY_START.split(words, maxsplit=1)[0].strip()


def _filled(record: logging.LogRecord, values: object) -> str:
    template = _cause(record.msg) if isinstance(record.msg, BaseException) else str(record.msg)
    try:
        return template % values if values else template
    except TypeError, ValueError, KeyError:
        return template  # `logging` would print the values themselves, to help find the mistake.


def _cause(error: BaseException) -> str:
    """Names an exception without its message, which may quote a member's words."""
    if isinstance(error, UpstanderError):
        return str(error)
    name = type(error).__name__
    return f"{name}: {error.strerror}" if isinstance(error, OSError) and error.strerror else name


def _traceback(error: BaseException, seen: set[int]) -> str:
    seen.add(id(error))
    earlier = [error.__cause__ or (None if error.__suppress_context__ else error.__context__)]
    earlier += error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    before = [
        _traceback(cause, seen) + "\n  which led to:\n"
        for cause in earlier
        if cause and id(cause) not in seen
    ]
    return "".join([*before, *traceback.format_tb(error.__traceback__), "  ", _one_line(_cause(error))])


def _one_line(words: str) -> str:
    """Escapes controls, so that a server's name can neither forge a line nor act on a terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], words)


def _secrets(settings: Settings) -> list[str]:
    """Lists the secrets to hide, the longest first, since one may hold another."""
    found = set()
    for name, value in settings:
        if isinstance(value, SecretStr):
            # A Telegram token is also met with its colon escaped; the part before is the bot's public id.
            found |= {value.get_secret_value(), value.get_secret_value().rpartition(":")[2]}
        elif isinstance(value, str):
            for user, password in _CREDENTIALS.findall(value):
                # NATS takes a token where a user's name would be.
                secret = password or (user if name == "nats_url" else "")
                found |= {secret, unquote(secret)}
    return sorted(filter(None, found), key=len, reverse=True)

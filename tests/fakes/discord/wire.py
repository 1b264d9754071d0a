"""Discord's ids, times, permission bits and error answers."""

import json
import threading
import time
from datetime import UTC, datetime
from enum import IntFlag

from aiohttp import web

EPOCH_MS = 1_420_070_400_000
EPHEMERAL = 1 << 6

_minting = threading.Lock()
_latest = 0


class Permission(IntFlag):
    BAN = 1 << 2
    ADMINISTRATOR = 1 << 3
    MANAGE_CHANNELS = 1 << 4
    MANAGE_SERVER = 1 << 5
    VIEW_AUDIT_LOG = 1 << 7
    VIEW = 1 << 10
    SEND = 1 << 11
    MANAGE_MESSAGES = 1 << 13
    EMBED = 1 << 14
    ATTACH = 1 << 15
    HISTORY = 1 << 16
    MENTION_EVERYONE = 1 << 17
    CONNECT = 1 << 20
    MANAGE_NICKNAMES = 1 << 27
    MANAGE_THREADS = 1 << 34
    SEND_IN_THREADS = 1 << 38
    TIME_OUT = 1 << 40

    TALK = VIEW | SEND | EMBED | ATTACH | HISTORY | SEND_IN_THREADS
    OPTIONAL = BAN | MANAGE_CHANNELS | MANAGE_THREADS | VIEW_AUDIT_LOG | MANAGE_NICKNAMES | MENTION_EVERYONE
    ALL = TALK | OPTIONAL | ADMINISTRATOR | MANAGE_MESSAGES | TIME_OUT | MANAGE_SERVER | CONNECT


class RefusalError(Exception):
    def __init__(self, status, code, message):
        super().__init__(message)
        self.status, self.body = status, {"code": code, "message": message}


class InvalidError(RefusalError):
    """A request that no correct bot would make."""

    def __init__(self, why):
        super().__init__(400, 50035, f"Invalid Form Body: {why}")


def snowflake(seconds_ago=0):
    """A new id. Those of the present moment only ever rise."""
    global _latest
    with _minting:
        _latest = max(_latest + 1, int(time.time() * 1000 - EPOCH_MS) << 22)
        return str(_latest - (int(seconds_ago * 1000) << 22))


def age(snowflake):
    return time.time() - ((int(snowflake) >> 22) + EPOCH_MS) / 1000


def iso(seconds):
    return (
        None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
    )


def respond(body, status=200, headers=None):
    """Discord names no character set, and the library relies on that."""
    if body is None:
        return web.Response(status=204, headers=headers)
    return web.Response(
        body=json.dumps(body).encode(), status=status, content_type="application/json", headers=headers
    )

"""How chats, topics and messages are named and linked to.

A channel's id is its chat's, or "chat/thread" for a topic. A deep link opens the private chat with the bot
and sends it `/start` with a payload.
"""

import hmac
from typing import NamedTuple

from telegram import Bot

from upstander.domain.views.view import Button

PLATFORM = "telegram"
_SUPERGROUPS_BELOW = -(10**12)


class Address(NamedTuple):
    chat: int
    thread: int | None = None
    reply_to: int | None = None

    @classmethod
    def of(cls, channel: str) -> Address:
        chat, _, thread = channel.partition("/")
        return cls(int(chat), int(thread) if thread else None)

    @property
    def channel(self) -> str:
        return f"{self.chat}/{self.thread}" if self.thread else str(self.chat)

    @property
    def in_supergroup(self) -> bool:
        return self.chat < _SUPERGROUPS_BELOW


def link(channel: str, message: str) -> str:
    """A message's URL; empty in a basic group, which has none."""
    if not channel or not (address := Address.of(channel)).in_supergroup:
        return ""
    steps = (_SUPERGROUPS_BELOW - address.chat, address.thread, message.partition(",")[0])
    path = "/".join(str(step) for step in steps if step)
    return f"https://t.me/c/{path}" if "/" in path else ""


PAYLOAD_LIMIT = 64


def start_link(bot: Bot, payload: str) -> str:
    return f"{bot.link}?start={payload}"


def link_to(bot: Bot, button: Button) -> str:
    """A deep link that presses a button. It is signed, as anyone can write one and label it falsely."""
    signed = f"{button.code}-{signature(bot, button.code)[:10]}"
    return start_link(bot, signed if len(signed) <= PAYLOAD_LIMIT else button.code)


def button_in(bot: Bot, payload: str) -> tuple[Button | None, bool]:
    """The button that a payload names, and whether the bot wrote it."""
    code, _, signed = payload.rpartition("-")
    if hmac.compare_digest(signed.encode(errors="replace"), signature(bot, code)[:10].encode()):
        return Button.from_code(code), True
    return Button.from_code(payload), False


def signature(bot: Bot, text: str) -> str:
    return hmac.new(bot.token.encode(), text.encode(errors="replace"), "sha256").hexdigest()

"""Deep links, which open the private chat with the bot and send it `/start` with a payload."""

import hmac

from telegram import Bot

from upstander.domain.view import Button

PAYLOAD_LIMIT = 64


def start_link(bot: Bot, payload: str) -> str:
    return f"{bot.link}?start={payload}"


def link_to(bot: Bot, button: Button) -> str:
    """Anyone can write such a link and label it as they like, so those that the bot wrote are signed."""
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

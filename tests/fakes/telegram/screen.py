"""What a person sees of a message that the bot sent, and the limits that Telegram sets on one."""

import re
import time
from dataclasses import dataclass, field

from tests.fakes.platform import Shown
from tests.fakes.telegram.wire import RefusalError, require, units

# Telegram finds these in any text that is not code.
_MENTION = re.compile(r"(?<!\w)@(\w{2,32})")
_COMMAND = re.compile(r"(?<![\w/<>])/[A-Za-z0-9_]+")
_ADDRESS = re.compile(r"https?://\S+|\b[a-z0-9-]+\.(?:com|org|net|me|gg|io)\b\S*")


@dataclass(eq=False)
class Screen(Shown):
    links: list[str] = field(default_factory=list)
    """The addresses that can be tapped."""
    commands: list[str] = field(default_factory=list)
    """Those that a tap sends, without whatever follows them."""
    room: object = field(default=None, repr=False)
    payload: dict = field(default_factory=dict, repr=False)
    answers: int | None = None
    """The message that it replies to."""
    uploads: list = field(default_factory=list, repr=False)
    """The messages before it that hold its files."""
    asks: bool = False
    earlier_buttons: dict[str, str] = field(default_factory=dict, repr=False)
    """What a phone that has not caught up may still show."""
    removed_at: float | None = None

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def write(self, text, entities=(), reply_markup=None):
        markup = reply_markup or {}
        keys = [key for row in markup.get("inline_keyboard", ()) for key in row]
        _check(text, entities, keys)
        content = {"text": text, "entities": list(entities), "reply_markup": markup if keys else None}
        first = "text" not in self.payload
        if all(self.payload.get(name) == (value or None) for name, value in content.items()):
            raise RefusalError(400, "message is not modified")
        self.payload = {name: value for name, value in (self.payload | content).items() if value}
        seen, live, named = _resolve(text, entities)
        if first:
            self.pings = [url.partition("=")[2] for url in named if url.startswith("tg://user?id=")]
            self.pings += _MENTION.findall(live)
        self.links = [url for url in named if url.startswith("http")] + _ADDRESS.findall(live)
        self.commands = _COMMAND.findall(live)
        self.earlier_buttons |= self.buttons
        self.buttons = {key["text"]: key.get("callback_data") or key["url"] for key in keys}
        self.asks, self.text = "force_reply" in markup, seen.replace("\u2060", "")

    def gather_files(self):
        self.files = {each.name: each.data for each in self.uploads if each.removed_at is None}

    def remove(self):
        self.removed_at = time.monotonic()
        if self in self.room.shown:
            self.room.shown.remove(self)


@dataclass(eq=False)
class Upload:
    """A photo or a document that the bot sent. A person sees it as part of the text that replies to it."""

    name: str
    data: bytes
    payload: dict
    answers: int | None
    earlier: list
    screen: Screen | None = None
    removed_at: float | None = None

    def remove(self):
        self.removed_at = time.monotonic()
        if self.screen:
            self.screen.gather_files()


def _resolve(text, entities):
    """The text as it is read, the part of it that is not code, and the addresses behind its words."""
    encoded, seen, live, named, at = text.encode("utf-16-le"), "", "", [], 0
    for entity in entities:
        start, end = 2 * entity["offset"], 2 * (entity["offset"] + entity["length"])
        plain, within = encoded[at:start].decode("utf-16-le"), encoded[start:end].decode("utf-16-le")
        url, at = entity.get("url", ""), end
        seen += plain + within + (f" ({url})" if url.startswith("http") else "")
        live += plain + (" " if entity["type"] in ("pre", "code") else within)
        named += [url] if url else []
    rest = encoded[at:].decode("utf-16-le")
    return seen + rest, live + rest, named


def _check(text, entities, keys):
    require(text.strip(), "message text is empty")
    require(units(text) <= 4096, "message is too long")
    require(len(entities) <= 100, "more than 100 entities")
    require(all(0 < e["length"] <= units(text) - e["offset"] for e in entities), "an entity outside the text")
    require(len(keys) <= 100, "more than 100 buttons")
    for key in keys:
        require(key["text"], "a button with no label")
        require(0 < len(key.get("callback_data", "-").encode()) <= 64, "BUTTON_DATA_INVALID")
        if "?start=" in key.get("url", ""):
            require(re.fullmatch(r"[\w-]{1,64}", key["url"].partition("?start=")[2]), "a bad start parameter")

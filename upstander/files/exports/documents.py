"""Exports that are one JSON document: Telegram Desktop's and DiscordChatExporter's."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from upstander.files.exports.discord import DiscordChannel
from upstander.files.exports.entry import HistoryEntry
from upstander.files.exports.telegram import TelegramChat
from upstander.files.json import JsonDocument, first_keys
from upstander.files.layout import recognised
from upstander.files.table import JSON_LINES, is_json
from upstander.files.text import TextFile, UnreadableFileError, ending

# One chat is the whole file; an export of a whole Telegram account has two lists of them.
_CHATS = ("", ".chats.list[]", ".left_chats.list[]")
_START, _MESSAGE = "{", ".messages[]"
_ABOUT = (".id", ".name", ".type", ".guild.id", ".channel.id", ".channel.name", ".channel.type")
_PLACES = {
    f"{chat}{part}": part for chat in _CHATS for part in (_START, _MESSAGE, *_ABOUT, ".channel.categoryId")
}


def is_export(file: TextFile) -> bool:
    if not is_json(file) or ending(file.path) in JSON_LINES or not file.head.startswith("{"):
        return False
    keys = first_keys(file)
    return "messages" in keys or not recognised(keys)


def read_export(file: TextFile) -> Iterator[HistoryEntry]:
    about: dict[str, str] = {}
    chat: DiscordChannel | TelegramChat | None = None
    has_chat = False
    for place, line, value in JsonDocument(file).values_at(_PLACES):
        part = _PLACES[place]
        has_chat = has_chat or part in (_MESSAGE, ".id", ".channel.id")
        if part == _START:
            about, chat = {}, None
        elif part != _MESSAGE:
            about[part[1:]] = "" if value is None else str(value)
        else:
            chat = chat or (DiscordChannel if _from_discord(value) else TelegramChat)(file.path.parent, about)
            if entry := _entry(file, line, chat, value):
                yield entry
    if not has_chat:
        cause = "this holds no chat. Export one from Telegram Desktop or DiscordChatExporter, as JSON"
        raise UnreadableFileError(file.path, None, cause)


def _from_discord(message: Any) -> bool:
    # A Telegram message can have an author too, but there it is a signature.
    return isinstance(message, dict) and ("content" in message or isinstance(message.get("author"), dict))


def _entry(
    file: TextFile, line: int, chat: DiscordChannel | TelegramChat, message: Any
) -> HistoryEntry | None:
    try:
        return chat.entry(message)
    except ValidationError as error:
        part = next(iter(error.errors()[0]["loc"]), "shape")
        cause = f"this message's {part} is not as {chat.exporter} writes it. Export the chat again"
        raise UnreadableFileError(file.path, line, cause) from None

"""The JSON exports of Telegram Desktop and DiscordChatExporter. Each names a chat, then lists messages."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from upstander.storage.files.columns import recognised
from upstander.storage.files.history.discord_export import DiscordMessage
from upstander.storage.files.history.entry import HistoryEntry
from upstander.storage.files.history.telegram_export import TelegramMessage
from upstander.storage.files.json_stream import JsonDocument, first_keys
from upstander.storage.files.table import JSON_LINES, is_json
from upstander.storage.files.text_file import TextFile, UnreadableFileError, ending

# One chat is the whole file; an export of a whole Telegram account has two lists of them.
_CHATS = ("", ".chats.list[]", ".left_chats.list[]")
_PLACES = {
    **{f"{chat}.{part}": part for chat in _CHATS for part in ("id", "name", "messages[]")},
    ".channel.id": "id",
    ".channel.name": "name",
}


def is_export(file: TextFile) -> bool:
    if not is_json(file) or ending(file.path) in JSON_LINES or not file.head.startswith("{"):
        return False
    keys = first_keys(file)
    return "messages" in keys or not recognised(keys)


def read_export(file: TextFile) -> Iterator[HistoryEntry]:
    chat: dict[str, str] = {}
    has_chat = False
    for place, line, value in JsonDocument(file).values_at(_PLACES):
        part = _PLACES[place]
        if part == "messages[]":
            message = _message(file, line, value)
            if entry := message.entry(file.path.parent, chat.get("id", ""), chat.get("name", "")):
                yield entry
        else:
            # In a list, a chat's name comes before its id, and some chats have no name.
            if place.startswith(_CHATS[1:]) and "id" in chat:
                chat = {}
            chat[part] = "" if value is None else str(value)
        has_chat = has_chat or part != "name"
    if not has_chat:
        cause = "this holds no chat. Export one from Telegram Desktop or DiscordChatExporter, as JSON"
        raise UnreadableFileError(file.path, None, cause)


def _message(file: TextFile, line: int, value: Any) -> DiscordMessage | TelegramMessage:
    # A Telegram message can have an author too, but there it is a signature.
    from_discord = isinstance(value, dict) and ("content" in value or isinstance(value.get("author"), dict))
    try:
        return (DiscordMessage if from_discord else TelegramMessage).model_validate(value)
    except ValidationError as error:
        part = next(iter(error.errors()[0]["loc"]), "shape")
        exporter = "DiscordChatExporter" if from_discord else "Telegram Desktop"
        cause = f"this message's {part} is not as {exporter} writes it. Export the chat again"
        raise UnreadableFileError(file.path, line, cause) from None

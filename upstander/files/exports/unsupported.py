"""Exports that are not read: recognising each, and saying what to do instead."""

import re
from pathlib import Path

from upstander.files.json import first_keys
from upstander.files.text import TextFile, UnreadableFileError, ending

_SLACK = "this is a Slack export. Name the folder of one of its channels"
_DISCORD_PACKAGE = (
    "this is Discord's data package, which holds only what one person wrote. "
    "Export the channels with DiscordChatExporter, as JSON"
)
_MESSENGER = (
    "this is a Messenger or Instagram export. Turn it into a table, and name that: jq -c "
    "'.messages | reverse[] | {author: .sender_name, sent_at: .timestamp_ms, text: .content}' "
    "FILE > chat.jsonl"
)
_TELEGRAM_PAGE = (
    "this is Telegram Desktop's HTML export. Export the chat again, and beside Format choose "
    "Machine-readable JSON"
)
_OTHER_PAGE = "this is a web page. If DiscordChatExporter made it, export again, choosing the JSON format"
_PACKAGE_COLUMNS = re.compile(r'ID,Timestamp,Contents,|\[\s*\{\s*"ID":[^{]*"Contents":')


def refuse_unsupported_file(file: TextFile) -> None:
    if ending(file.path) in (".html", ".htm"):
        is_telegrams = 'class="message default' in file.head
        raise UnreadableFileError(file.path, None, _TELEGRAM_PAGE if is_telegrams else _OTHER_PAGE)
    if _PACKAGE_COLUMNS.match(file.head):
        raise UnreadableFileError(file.path, None, _DISCORD_PACKAGE)
    if file.head.startswith("{") and {"participants", "messages"} <= set(first_keys(file)):
        raise UnreadableFileError(file.path, None, _MESSENGER)
    if file.path.name in ("channels.json", "users.json") and _is_slack(file.path.parent):
        raise UnreadableFileError(file.path, None, _SLACK)


def refuse_unsupported_folder(folder: Path) -> None:
    if _is_slack(folder):
        raise UnreadableFileError(folder, None, _SLACK)
    for channels in (folder, folder / "messages", folder / "Messages"):
        if (channels / "index.json").is_file() and any(channels.glob("*/messages.*")):
            raise UnreadableFileError(folder, None, _DISCORD_PACKAGE)
    if (folder / "channel.json").is_file() and any(folder.glob("messages.*")):
        raise UnreadableFileError(folder, None, _DISCORD_PACKAGE)


def _is_slack(folder: Path) -> bool:
    return (folder / "channels.json").is_file() and (folder / "users.json").is_file()

"""Which files of a folder hold chat history."""

from dataclasses import dataclass
from pathlib import Path

from upstander.files.exports.transcripts import is_transcript
from upstander.files.exports.unsupported import refuse_unsupported_file, refuse_unsupported_folder
from upstander.files.json import first_keys
from upstander.files.table import DELIMITED, JSON_LINES, tables_in
from upstander.files.text import UnreadableFileError, ending, open_text

_PAGES = (".html", ".htm")
_COULD_BE_HISTORY = (*DELIMITED, *JSON_LINES, ".json", ".txt")


@dataclass(frozen=True, slots=True)
class HistoryFiles:
    read: list[Path]
    left_out: list[Path]
    """Tables in subfolders, and text files that are no export: they may be anything."""


def history_files(path: Path) -> HistoryFiles:
    """The file itself; or a folder's own tables, and the exports in it at any depth."""
    if not path.is_dir():
        return HistoryFiles([path], [])
    refuse_unsupported_folder(path)
    tables, files = (
        set(tables_in(path)),
        sorted(_files_under(path), key=lambda file: (file.parent, file.name)),
    )
    candidates = [file for file in files if ending(file) in _COULD_BE_HISTORY]
    read = {file: None for file in candidates if file in tables or _is_export(file)}
    if read:
        return HistoryFiles(list(read), [file for file in candidates if file not in read])
    # One of them may be an export that has advice of its own.
    for file in files:
        if ending(file) in (*_PAGES, ".json"):
            with open_text(file) as opened:
                refuse_unsupported_file(opened)
    raise UnreadableFileError(
        path, None, "this folder holds no export, CSV, JSON or JSON Lines file. Name one"
    )


def _files_under(top: Path) -> list[Path]:
    """Lists the files, without hidden ones and the folders in which exporters keep members' attachments."""
    found = []
    for folder, subfolders, names in top.walk():
        subfolders[:] = [
            name
            for name in subfolders
            if not (name.startswith(".") or name == "files" or name.endswith("_Files"))
        ]
        found += [folder / name for name in names if not name.startswith((".", "~$"))]
    return [file for file in found if file.is_file()]


def _is_export(path: Path) -> bool:
    with open_text(path) as file:
        if ending(path) != ".json":
            return is_transcript(file) or file.head.startswith("AuthorID,Author,Date,Content,")
        keys = set(first_keys(file))
    return keys >= {"guild", "channel"} or keys >= {"type", "messages"}

"""The one reader of tables: CSV, TSV, JSON Lines, a JSON array or plain text, as rows with named cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from upstander.files.csv import read_delimited
from upstander.files.json import JsonDocument, read_json_lines
from upstander.files.layout import as_header, column_names, is_fence
from upstander.files.text import TextFile, UnreadableFileError, ending, quoted

DELIMITED = (".csv", ".tsv")
JSON_LINES = (".jsonl", ".ndjson")
_OTHER_FORMATS = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), 'this is a workbook. Save it as "CSV UTF-8"'),
    **dict.fromkeys((".html", ".htm"), "this is a web page. Save its table as CSV"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".rar"), "this is an archive. Unpack it first"),
}


@dataclass(slots=True)
class Row:
    path: Path
    line: int
    cells: dict[str, Any]
    """By column name, as `plain_name` spells it. In JSON they keep their types."""

    def text(self, column: str) -> str:
        value = self.cells.get(column)
        if isinstance(value, str):
            # JSON can spell half of an emoji, which nothing further on could encode.
            return value if value.isascii() else value.encode(errors="replace").decode()
        if isinstance(value, list | dict):
            raise self.error(f"the {column} is {quoted(value)}. Write it as one piece of text")
        # Pandas writes a missing value as NaN, the one value that differs from itself.
        return "" if value is None or value != value else str(value)

    def image(self) -> Path | None:
        """The path in the `image` column, which is relative to the file."""
        name = self.text("image").strip()
        return self.path.parent / name.replace("\\", "/") if name else None

    def error(self, cause: str) -> UnreadableFileError:
        return UnreadableFileError(self.path, self.line, cause)


def tables_in(folder: Path) -> list[Path]:
    """The tables directly inside a folder, by name."""
    return [
        file
        for file in sorted(folder.glob("[!.]*"))
        # Excel keeps a file such as ~$labels.csv beside one that is open.
        if ending(file) in (*DELIMITED, *JSON_LINES, ".json") and file.is_file() and file.name[:2] != "~$"
    ]


def data_files(path: Path) -> list[Path]:
    """The file itself, or the tables directly inside a folder, by name."""
    if not path.is_dir():
        return [path]
    if not (files := tables_in(path)):
        raise UnreadableFileError(path, None, "this folder holds no CSV, JSON or JSON Lines file. Name one")
    return files


def read_rows(file: TextFile) -> Iterator[Row]:
    """Each row that is not blank. Every one has a `text` or an `image` cell, which may be empty."""
    for line, cells in _records(file):
        row = Row(file.path, line, cells)
        if "text" not in row.cells and "image" not in row.cells:
            raise row.error("this has neither 'text' nor 'image'. Add one, or remove the line")
        yield row


def is_json(file: TextFile) -> bool:
    """Whether it is JSON of some kind. A pipe has no ending, so its first characters decide."""
    kind = ending(file.path)
    if kind in (*DELIMITED, ".txt"):
        return False
    return kind in (*JSON_LINES, ".json") or "".join(file.head[:100].split()).startswith(('{"', '[{"'))


def _records(file: TextFile) -> Iterator[tuple[int, dict[str, Any]]]:
    kind = ending(file.path)
    if kind in _OTHER_FORMATS:
        raise UnreadableFileError(file.path, None, _OTHER_FORMATS[kind])
    if is_json(file):
        return _json_records(file)
    # A spreadsheet's "tab-delimited text" ends in .txt, as a plain list of messages does.
    header = as_header(next(iter(file.head.splitlines()), ""))
    if kind in DELIMITED or (header and len(header.headings) > 1 and not header.padded):
        return read_delimited(file)
    written = (line for line in file.lines() if not line.isspace() and not is_fence(file, line))
    return ((file.line, {"text": line.rstrip("\r\n")}) for line in written)


def _json_records(file: TextFile) -> Iterator[tuple[int, dict[str, Any]]]:
    is_array = file.head.startswith("[")
    if is_array or ending(file.path) == ".json":
        found = JsonDocument(file).values_at({"[]" if is_array else ""})
        values: Iterator[tuple[int, Any]] = ((line, value) for _, line, value in found)
    else:
        values = read_json_lines(file)
    for line, value in values:
        if not isinstance(value, dict):
            cause = f'{quoted(value)} is not an object. Write it as {{"text": "..."}}'
            raise UnreadableFileError(file.path, line, cause)
        headings = tuple(value)
        names = column_names(headings, file.path, line)
        yield line, value if names == headings else dict(zip(names, value.values(), strict=True))

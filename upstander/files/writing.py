"""Writing tables. A file appears whole or not at all, and is gzipped if its name ends in .gz."""

import csv
import gzip
import io
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

from upstander.config.atomic import UnwritableFileError, replacing
from upstander.files.csv import guard
from upstander.files.exports.folders import history_files
from upstander.files.text import ending, is_gzipped

type WriteRow = Callable[[Mapping[str, Any]], object]


def require_apart(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    """Refuses an output that would replace an input, or another output."""
    taken = {file.resolve() for path in inputs for file in history_files(path).read}
    for path in outputs:
        if path.resolve() in taken:
            raise UnwritableFileError(
                f"This command already reads or writes {path}. Give the output another name."
            )
        taken.add(path.resolve())


@contextmanager
def csv_writer(path: Path, columns: Sequence[str]) -> Iterator[WriteRow]:
    """Yields a row writer. No cell acts as a formula, and our reader gets each back as it was."""
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    with _writing(path, "utf-8-sig") as file:
        delimiter = "\t" if ending(path) == ".tsv" else ","
        writer = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
        csv.writer(file, delimiter=delimiter).writerow(map(guard, columns))
        yield lambda row: writer.writerow(_cell(row.get(column)) for column in columns)


@contextmanager
def json_lines_writer(path: Path) -> Iterator[WriteRow]:
    """Yields a line writer."""
    with _writing(path, "utf-8") as file:
        yield lambda row: file.write(json.dumps(row, default=str) + "\n")


@contextmanager
def _writing(path: Path, encoding: str) -> Iterator[TextIO]:
    with (
        replacing(path) as stored,
        gzip.GzipFile("", "wb", fileobj=stored) if is_gzipped(path) else nullcontext(stored) as content,
    ):
        file = io.TextIOWrapper(content, encoding=encoding, errors="replace", newline="")
        try:
            yield file
        finally:
            # Closing the wrapper would close the file before it is synced.
            file.detach()


def _cell(value: Any) -> str | float:
    match value:
        case None:
            return ""
        case int() | float():
            return value
        case datetime():
            return value.isoformat()
        case list() | tuple():
            return guard(", ".join(map(str, value)))
    return guard(str(value))

"""Labelled examples, from files and to files."""

import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from upstander.config.atomic import UnwritableFileError
from upstander.domain.label import Example
from upstander.files.layout import plain_name
from upstander.files.table import DELIMITED, JSON_LINES, Row, data_files, read_rows
from upstander.files.text import UnreadableFileError, ending, open_text, quoted
from upstander.files.writing import csv_writer, json_lines_writer

# A spreadsheet saves TRUE and FALSE in the language of its menus.
_ABUSIVE = "1 yes y true abusive toxic wahr vrai verdadero verdadeiro vero истина"
_HARMLESS = "0 no n false ok okay harmless not_abusive non_abusive not_toxic non_toxic falsch faux falso ложь"
_SPELLINGS = dict.fromkeys(_ABUSIVE.split(), True) | dict.fromkeys(_HARMLESS.split(), False)
_HOW_TO_LABEL = "Write 1 or 0, yes or no, true or false, or abusive or ok"
_NO_COLUMN = "there is no 'label' column. Add one, with 1 for abusive and 0 for not"
_OWN_COLUMNS = frozenset(("text", "label", "image", "split", "lang", ""))


@dataclass(frozen=True, slots=True)
class MarkedUp:
    examples: list[Example]
    unlabelled: int
    """How many rows were skipped because their label was left blank."""


def read_examples(path: Path, *, require_labels: bool = False) -> Iterator[Example]:
    """The examples in a file, or in every table directly inside a folder."""
    for source, row in _rows(path):
        abusive = _label(row)
        if abusive is None and require_labels:
            raise row.error(f"the label is blank. {_HOW_TO_LABEL}" if "label" in row.cells else _NO_COLUMN)
        yield _example(row, abusive, source)


def read_marked_up(path: Path) -> MarkedUp:
    """The rows that someone has labelled. All are read first, so that an import is all or nothing."""
    examples, unlabelled, has_column = [], 0, False
    for source, row in _rows(path):
        has_column = has_column or "label" in row.cells
        if (abusive := _label(row)) is not None:
            example = _example(row, abusive, source)
            if not example.text.strip() and not example.image:
                raise row.error("this has a label but no text or image. Add one, or clear the label")
            examples.append(example)
        else:
            unlabelled += 1
    if unlabelled and not has_column:
        raise UnreadableFileError(path, None, _NO_COLUMN)
    return MarkedUp(examples, unlabelled)


def write_examples(path: Path, examples: Iterable[Example]) -> int:
    """Write examples as CSV or JSON Lines, by the name's ending, and return how many there were."""
    if ending(path) not in (*DELIMITED, *JSON_LINES):
        raise UnwritableFileError(f"Cannot tell the format of {path}. End its name in .csv, .tsv or .jsonl.")
    rows = [_cells(example, path.absolute().parent) for example in examples]
    columns = list(dict.fromkeys(["text", "label", *(column for row in rows for column in row)]))
    with csv_writer(path, columns) if ending(path) in DELIMITED else json_lines_writer(path) as write:
        for row in rows:
            write(row)
    return len(rows)


def _rows(path: Path) -> Iterator[tuple[str, Row]]:
    for table in data_files(path):
        source = table.name.split(".")[0]
        # A set of images is a folder with a file of labels in it.
        if source == "labels":
            source = table.resolve().parent.name
        with open_text(table) as file:
            for row in read_rows(file):
                yield source, row


def _label(row: Row) -> bool | None:
    value = row.cells.get("label")
    if value in (0, 1):
        return bool(value)
    written = row.text("label").strip()
    if not written:
        return None
    # Punctuation around a word means nothing, but -1 and 0.1 are not 1.
    number = re.fullmatch(r"(\d)(?:[.,]0*)?(?:[eE]\+?0+)?", written)
    spelling = str(int(number[1])) if number else plain_name(written.lower())
    if spelling not in _SPELLINGS or "?" in written or (spelling.isdigit() and not number):
        raise row.error(f"the label {quoted(value)} is not clear. {_HOW_TO_LABEL}")
    return _SPELLINGS[spelling]


def _example(row: Row, abusive: bool | None, source: str) -> Example:
    image = row.image() if "image" in row.cells else None
    if image and not image.is_file():
        raise row.error(
            f"there is no image {quoted(row.cells['image'])}. Give its path from this file's folder"
        )
    split, lang = plain_name(row.text("split").lower()), row.text("lang").strip().lower()
    return Example(row.text("text"), abusive, image, source, split, lang, _extra(row))


def _extra(row: Row) -> dict[str, Any]:
    """The other cells, with the types that they would have in JSON."""
    extra = {name: value for name, value in row.cells.items() if name not in _OWN_COLUMNS and value != ""}
    if isinstance(extra.get("categories"), str):
        extra["categories"] = re.findall(r"\w+", extra["categories"].lower())
    if isinstance(extra.get("score"), str):
        score = unicodedata.normalize("NFKC", extra.pop("score")).replace(",", ".")
        with suppress(ValueError):
            if math.isfinite(float(score)):
                extra["score"] = float(score)
    return extra


def _cells(example: Example, folder: Path) -> dict[str, Any]:
    image = example.image and Path(os.path.relpath(example.image, folder)).as_posix()
    optional = {"image": image, "split": example.split, "lang": example.lang}
    return {
        "text": example.text,
        "label": None if example.abusive is None else int(example.abusive),
        **{name: value for name, value in optional.items() if value},
        **{name: value for name, value in example.extra.items() if name not in _OWN_COLUMNS},
    }

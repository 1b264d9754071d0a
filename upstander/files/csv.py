"""CSV and its relatives, as spreadsheets save them: column names, escaped formulas and the reader.

To keep members' text from running as a formula, an apostrophe goes wherever one could start. That is not
only the start of a cell: a spreadsheet that expects semicolons or tabs ignores our quotes, and starts a new
cell after each of those and each line break. Apostrophes that are already there get one more, so that
taking one away always gives the original.
"""

import csv
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, zip_longest
from pathlib import Path

from upstander.files.text import MAX_RECORD, TextFile, UnreadableFileError, quoted

# Other headings that mean the same, tried when a table has no column of the name itself.
SYNONYMS = {
    "text": ("message", "content", "comment", "body", "tweet", "message_text", "comment_text"),
    "image": ("image_path",),
    "label": ("abusive", "is_abusive"),
}


@lru_cache(maxsize=256)
def plain_name(heading: str) -> str:
    """`author_id` for ` Author ID`, `AuthorID` and `author-id`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading))
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


def recognised(headings: Iterable[str]) -> set[str]:
    """Which of text, image and label these headings offer."""
    names = {plain_name(heading) for heading in headings}
    return {name for name, synonyms in SYNONYMS.items() if name in names or not names.isdisjoint(synonyms)}


def column_names(headings: tuple[str, ...], path: Path, line: int) -> tuple[str, ...]:
    try:
        return _names(headings)
    except ValueError as error:
        raise UnreadableFileError(path, line, str(error)) from None


# In JSON Lines every row has headings of its own, nearly always the same ones.
@lru_cache(maxsize=64)
def _names(headings: tuple[str, ...]) -> tuple[str, ...]:
    names = [plain_name(heading) for heading in headings]
    for name, synonyms in SYNONYMS.items():
        accepted = (name,) if name in names else synonyms
        places = [place for place, found in enumerate(names) if found in accepted]
        if len(places) > 1:
            first, second = (quoted(headings[place]) for place in places[:2])
            raise ValueError(f"both {first} and {second} could be the {name}. Name just one column {name!r}")
        if places:
            names[places[0]] = name
    return tuple(names)


_CELL_START = r"(?:\A|(?<=[;\t\r\n]))"
_FORMULA = r"""(?=(?:['"\x00]|[^\S\t\r\n])*+[-=+@－＝＋＠])"""
_LEADING_BREAK = r"(?='*+[\t\r\n])"

_UNGUARDED = re.compile(rf"{_CELL_START}{_FORMULA}|\A{_LEADING_BREAK}")
_GUARD = re.compile(rf"{_CELL_START}'{_FORMULA}|\A'{_LEADING_BREAK}")


def guard(text: str) -> str:
    return _UNGUARDED.sub("'", text)


def unguard(cell: str) -> str:
    return _GUARD.sub("", cell) if "'" in cell else cell


DELIMITERS = ",;\t|"
HEADER_WITHIN = 50
_LONGEST_HEADER = 100_000
# A table of one column has no delimiter, so a comma in it is part of the text.
_NO_DELIMITER = "\uffff"
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|totale|suma|итого|всего):?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?\d[\d.,\s]*%?")
_UNIT = re.compile(r"[-–—%]|\(.*\)|\[.*\]")

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Header:
    headings: tuple[str, ...]
    delimiter: str
    padded: bool
    """Whether a space follows each delimiter, as when a table is typed by hand."""


def as_header(line: str) -> Header | None:
    """The header that this line would be, if it names a column of texts or images."""
    if len(line) > _LONGEST_HEADER:
        return None
    readings = []
    for delimiter in DELIMITERS:
        headings = tuple(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), ()))
        if recognised(headings) - {"label"}:
            padded = line.count(f"{delimiter} ") == len(headings) - 1 and not line.startswith(" ")
            readings.append(Header(headings, delimiter if len(headings) > 1 else _NO_DELIMITER, padded))
    return max(readings, key=lambda header: len(header.headings), default=None)


def read_delimited(file: TextFile) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and the named cells of each row below the header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = file.lines()
    top = list(islice(lines, HEADER_WITHIN))
    above, header = _find_header(file, top)
    names = column_names(header.headings, file.path, above)
    width = len(names)
    for line, cells in _records(file, chain(top[above:], lines), above, header):
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            cause = f"this row has {len(cells)} cells under {width} headings"
            raise UnreadableFileError(
                file.path, line, f"{cause}. Put a text that holds {header.delimiter!r} in double quotes"
            )
        if width == 1:
            is_row = cells == [""] or any(map(str.strip, cells))
        else:
            is_row = any(map(str.strip, cells)) and tuple(cells) != header.headings
        if not is_row or (len(cells) == 1 and file.is_fence(cells[0])):
            continue
        row = dict(zip_longest(names, map(unguard, cells[:width]), fillvalue=""))
        if _is_total(row) or (line == above + 1 and _is_units(row)):
            cause = "this row holds totals or units and no message, so it is left out"
            log.warning("%s", UnreadableFileError(file.path, line, cause))
        else:
            yield line, row


def _is_total(row: dict[str, str]) -> bool:
    """A member can write "total" too, so as a text it counts only beside a sum of labels."""
    if row.get("image", "").strip() or ((text := row.get("text", "").strip()) and not _TOTAL.fullmatch(text)):
        return False
    if text and not re.fullmatch(r"[2-9]|[1-9]\d+", row.get("label", "").strip()):
        return False
    word, *numbers = _filled(row) or [""]
    return bool(_TOTAL.fullmatch(word) and numbers) and all(map(_NUMBER.fullmatch, numbers))


def _is_units(row: dict[str, str]) -> bool:
    if row.get("text", "").strip() or row.get("image", "").strip():
        return False
    return bool(filled := _filled(row)) and all(map(_UNIT.fullmatch, filled))


def _filled(row: dict[str, str]) -> list[str]:
    return [cell.strip() for cell in row.values() if cell.strip()]


def _find_header(file: TextFile, top: list[str]) -> tuple[int, Header]:
    """The header and its line number. Titles and notes may stand above it."""
    filled = [(number, line) for number, line in enumerate(top, 1) if line.strip(f"{DELIMITERS} \r\n")]
    for place, (number, line) in enumerate(filled):
        if header := as_header(line):
            # A title can be a word such as "Comment", which the real header below it then outdoes.
            for next_number, next_line in filled[place + 1 : place + 2]:
                below = as_header(next_line)
                if below and recognised(below.headings) > recognised(header.headings):
                    return next_number, below
            return number, header
    cause = "no header names a 'text' or 'image' column. Add a first row such as text,label"
    raise UnreadableFileError(file.path, filled[0][0] if filled else None, cause)


def _records(
    file: TextFile, lines: Iterator[str], above: int, header: Header
) -> Iterator[tuple[int, list[str]]]:
    last_line = ""
    reader = csv.reader(
        (last_line := line for line in lines),
        delimiter=header.delimiter,
        skipinitialspace=header.padded and header.delimiter != _NO_DELIMITER,
        strict=True,
    )
    while True:
        start = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # Most programs that write tabs quote nothing, so a quote there can be the text's own.
            cells = last_line.rstrip("\r\n").split("\t")
            if header.delimiter != "\t" or reader.line_num != start or len(cells) != len(header.headings):
                cause = (
                    'a quoted cell does not end where it should. Close it, and write a quote inside it as ""'
                )
                raise UnreadableFileError(file.path, above + start, cause) from None
        yield above + start, cells

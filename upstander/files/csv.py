"""CSV and its relatives, as spreadsheets save them: escaped formulas and the reader.

To keep members' text from running as a formula, an apostrophe goes wherever one could start. That is not
only the start of a cell: a spreadsheet that expects semicolons or tabs ignores our quotes, and starts a new
cell after each of those and each line break. Apostrophes that are already there get one more, so that
taking one away always gives the original.
"""

import csv
import logging
import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from upstander.files.layout import (
    HEADER_WITHIN,
    NO_DELIMITER,
    Header,
    column_names,
    find_header,
    is_fence,
    is_total,
    is_units,
)
from upstander.files.text import MAX_RECORD, TextFile, UnreadableFileError

_CELL_START = r"(?:\A|(?<=[;\t\r\n]))"
_FORMULA = r"""(?=(?:['"\x00]|[^\S\t\r\n])*+[-=+@－＝＋＠])"""
_LEADING_BREAK = r"(?='*+[\t\r\n])"

_UNGUARDED = re.compile(rf"{_CELL_START}{_FORMULA}|\A{_LEADING_BREAK}")
_GUARD = re.compile(rf"{_CELL_START}'{_FORMULA}|\A'{_LEADING_BREAK}")


def guard(text: str) -> str:
    return _UNGUARDED.sub("'", text)


def unguard(cell: str) -> str:
    return _GUARD.sub("", cell) if "'" in cell else cell


log = logging.getLogger(__name__)


def read_delimited(file: TextFile) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and the named cells of each row below the header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    lines = file.lines()
    top = list(islice(lines, HEADER_WITHIN))
    above, header = find_header(file, top)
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
        if not is_row or (len(cells) == 1 and is_fence(file, cells[0])):
            continue
        row = dict(zip_longest(names, map(unguard, cells[:width]), fillvalue=""))
        if is_total(row) or (line == above + 1 and is_units(row)):
            cause = "this row holds totals or units and no message, so it is left out"
            log.warning("%s", UnreadableFileError(file.path, line, cause))
        else:
            yield line, row


def _records(
    file: TextFile, lines: Iterator[str], above: int, header: Header
) -> Iterator[tuple[int, list[str]]]:
    last_line = ""
    reader = csv.reader(
        (last_line := line for line in lines),
        delimiter=header.delimiter,
        skipinitialspace=header.padded and header.delimiter != NO_DELIMITER,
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

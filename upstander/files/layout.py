"""Every guess about how a table is laid out: its columns, its header, rows that are no data, and its dates.

Each guess is one that cannot change a message. Encodings are never guessed.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import chain, tee
from pathlib import Path

from upstander.files.text import TextFile, UnreadableFileError, quoted

# Other headings that mean the same, tried when a table has no column of the name itself.
SYNONYMS = {
    "text": ("message", "content", "comment", "body", "tweet", "message_text", "comment_text"),
    "image": ("image_path",),
    "label": ("abusive", "is_abusive"),
}
DELIMITERS = ",;\t|"
HEADER_WITHIN = 50
_LONGEST_HEADER = 100_000
# A table of one column has no delimiter, so a comma in it is part of the text.
NO_DELIMITER = "\uffff"
_TOTAL = re.compile(r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|totale|suma|итого|всего):?", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?\d[\d.,\s]*%?")
_UNIT = re.compile(r"[-–—%]|\(.*\)|\[.*\]")
_FENCE = re.compile(r"```(?:[ct]sv|jsonl?|ndjson|te?xt)?\s*")

_EPOCH = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.\d*)?")
_YEAR_FIRST = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
# A spreadsheet's date, in a cell that has lost its format, is a count of days.
_SERIAL = re.compile(r"[3-5]\d{4}(?:[.,]\d+)?")
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_DAY_AND_CLOCK = re.compile(r"(.{6,20}?)(?:,? (\d\d?)[:.](\d\d)(?:[:.](\d\d))?\s?(?:([AP])\.?\s?M\.?)?)?")
_DAYS = (
    *("%d.%m.%Y", "%d.%m.%y", "%d-%b-%y", "%d-%b-%Y", "%d %b %Y", "%d %B %Y"),
    *("%b %d, %Y", "%B %d, %Y", "%Y-%m-%d", "%Y/%m/%d"),
)
_EITHER_ORDER = re.compile(r"\s*(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)\b")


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
            readings.append(Header(headings, delimiter if len(headings) > 1 else NO_DELIMITER, padded))
    return max(readings, key=lambda header: len(header.headings), default=None)


def is_total(row: dict[str, str]) -> bool:
    """Whether a row holds sums. A member can write "total" too, so that counts only beside summed labels."""
    if row.get("image", "").strip() or ((text := row.get("text", "").strip()) and not _TOTAL.fullmatch(text)):
        return False
    if text and not re.fullmatch(r"[2-9]|[1-9]\d+", row.get("label", "").strip()):
        return False
    word, *numbers = _filled(row) or [""]
    return bool(_TOTAL.fullmatch(word) and numbers) and all(map(_NUMBER.fullmatch, numbers))


def is_units(row: dict[str, str]) -> bool:
    if row.get("text", "").strip() or row.get("image", "").strip():
        return False
    return bool(filled := _filled(row)) and all(map(_UNIT.fullmatch, filled))


def _filled(row: dict[str, str]) -> list[str]:
    return [cell.strip() for cell in row.values() if cell.strip()]


def find_header(file: TextFile, top: list[str]) -> tuple[int, Header]:
    """Finds the header and its line number. Titles and notes may stand above it."""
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


def is_fence(file: TextFile, line: str) -> bool:
    """Whether the line opens or closes the code fence that the whole file was copied with."""
    return file.head.startswith("```") and bool(_FENCE.fullmatch(line))


def parse_time(written: str, day_first: bool | None = None) -> datetime | None:
    """Reads a time, in UTC. None for 01/02/2024, which could be two days, unless the order is given."""
    written = written.strip().upper().removesuffix(" UTC")
    if epoch := _EPOCH.fullmatch(written):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    if _SERIAL.fullmatch(written):
        return _SERIAL_ZERO + timedelta(seconds=round(float(written.replace(",", ".")) * 86_400))
    if _YEAR_FIRST.match(written):
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(written.replace("/", "-"))
            return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    if not (found := _DAY_AND_CLOCK.fullmatch(written)):
        return None
    spelt, *clock, half = found.groups("")
    hour, minute, second = (int(part or 0) for part in clock)
    if half:
        hour = hour % 12 + 12 * (half == "P")
    with suppress(ValueError):
        if day := _day(spelt, day_first):
            return day.replace(hour=hour, minute=minute, second=second)
    return None


def with_date_order[T](rows: Iterable[T], time_of: Callable[[T], str]) -> Iterator[tuple[T, bool | None]]:
    """Pairs each row with whether its file writes the day first, or None if no date shows that.

    At the first date that needs it, rows are read ahead to one that does.
    """
    remaining = iter(rows)
    for row in remaining:
        if _EITHER_ORDER.match(time_of(row)):
            ahead, remaining = tee(chain([row], remaining))
            orders = (_only_order(time_of(later)) for later in ahead)
            day_first = next((order for order in orders if order is not None), None)
            # Or it would keep every row that follows.
            del ahead, orders
            yield from ((later, day_first) for later in remaining)
            return
        yield row, None


def _only_order(written: str) -> bool | None:
    """Whether the day comes first, where only one order fits."""
    found = _EITHER_ORDER.match(written)
    return int(found[1]) > 12 if found and (int(found[1]) > 12) != (int(found[2]) > 12) else None


@lru_cache(maxsize=64)
def _day(spelt: str, day_first: bool | None) -> datetime | None:
    spellings: Iterable[str] = _DAYS
    if found := _EITHER_ORDER.fullmatch(spelt):
        if (only := _only_order(spelt)) is not None:
            day_first = only
        if day_first is None and int(found[1]) != int(found[2]):
            return None
        spelt = "/".join(found.groups())
        spellings = [("%d/%m/" if day_first else "%m/%d/") + ("%Y" if len(found[3]) == 4 else "%y")]
    for spelling in spellings:
        with suppress(ValueError):
            return datetime.strptime(spelt, spelling).replace(tzinfo=UTC)
    return None

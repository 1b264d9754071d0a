"""JSON, read a record at a time so that a file of any size takes the same memory."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import ijson

from upstander.files.layout import is_fence
from upstander.files.text import MAX_RECORD, TOO_LONG, TextFile

_TOO_DEEP = "this JSON is nested too deeply to be a message. Remove it"
# For years Telegram Desktop wrote a control character as \x0C, which is not JSON.
_BYTE_ESCAPE = re.compile(r"\\(?:\\|(x)(?=[01][0-9A-F]))")


def read_json_lines(file: TextFile) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder().decode
    for line in file.lines():
        if line.isspace() or is_fence(file, line):
            continue
        try:
            # Files that were joined end to end have a byte-order mark at each seam.
            value = decode(line.removeprefix("\ufeff"))
        except ValueError as error:
            cause = getattr(error, "msg", "a number is too long").removesuffix(" at")
            raise file.error(f'this is not JSON ({cause}). Write each line as {{"text": "..."}}') from None
        except RecursionError:
            raise file.error(_TOO_DEEP) from None
        yield file.line, value


def first_keys(file: TextFile) -> list[str]:
    """The keys of the object that the file starts with, as far as its head shows them."""
    keys, depth = [], 0
    with suppress(ijson.JSONError, ValueError, ArithmeticError):
        for event, value in ijson.basic_parse(file.head.encode(), multiple_values=True):
            depth += event.startswith("start_") - event.startswith("end_")
            if depth == 0:
                break
            if depth == 1 and event == "map_key":
                keys.append(value)
    return keys


class JsonDocument:
    """Walks a document and builds only the values that are asked for."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._record_size = 0
        # With `use_float`, the parser would refuse Telegram's ids of 64 bits.
        self._events = ijson.basic_parse(self, multiple_values=True)

    def values_at(self, places: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """The place, line and value of whatever stands at places such as `.messages[]`, in order.

        A place such as `.chats[]{` is the start of an object, and has no value.
        """
        try:
            for event, value in self._events:
                yield from self._walk("", event, value, places)
        except ijson.JSONError, ValueError, ArithmeticError:
            raise self._file.error("the JSON is broken or cut short here. Export or save it again") from None
        except RecursionError:
            raise self._file.error(_TOO_DEEP) from None

    def read(self, size: int) -> bytes:
        """Feed the parser a line at a time, so that the file's line is the parser's too."""
        line, piece = self._file.line, self._file.read_line(size)
        # Only from the start of a line is it known which backslashes are themselves escaped.
        if "\\x" in piece and self._file.line > line:
            piece = _BYTE_ESCAPE.sub(lambda found: r"\u00" if found[1] else found[0], piece)
        self._record_size += len(piece)
        if self._record_size > MAX_RECORD:
            raise self._file.error(TOO_LONG)
        return piece.encode()

    def _walk(
        self, place: str, event: str, value: Any, places: Collection[str]
    ) -> Iterator[tuple[str, int, Any]]:
        self._record_size = 0
        if place in places:
            yield place, self._file.line, self._build(event, value)
        elif event == "start_map":
            if (start := f"{place}{{") in places:
                yield start, self._file.line, None
            for inner, key in self._events:
                if inner == "end_map":
                    return
                inner, member = next(self._events)
                yield from self._walk(f"{place}.{key[:40]}", inner, member, places)
        elif event == "start_array":
            for inner, item in self._events:
                if inner == "end_array":
                    return
                yield from self._walk(f"{place}[]", inner, item, places)

    def _build(self, event: str, value: Any) -> Any:
        if event == "start_map":
            members = {}
            for inner, key in self._events:
                if inner == "end_map":
                    break
                members[key] = self._build(*next(self._events))
            return members
        if event == "start_array":
            items = []
            for inner, item in self._events:
                if inner == "end_array":
                    break
                items.append(self._build(inner, item))
            return items
        return float(value) if type(value) is Decimal else value

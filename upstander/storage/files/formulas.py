"""Keeping members' text from running as a formula in a spreadsheet, in a way that can be undone.

An apostrophe goes wherever a formula could start. That is not only the start of a cell: a spreadsheet that
expects semicolons or tabs ignores our quotes, and starts a new cell after each of those and each line break.
Apostrophes that are already there get one more, so that taking one away always gives the original.
"""

import re

_CELL_START = r"(?:\A|(?<=[;\t\r\n]))"
_FORMULA = r"""(?=(?:['"\x00]|[^\S\t\r\n])*+[-=+@－＝＋＠])"""
_LEADING_BREAK = r"(?='*+[\t\r\n])"

_UNGUARDED = re.compile(rf"{_CELL_START}{_FORMULA}|\A{_LEADING_BREAK}")
_GUARD = re.compile(rf"{_CELL_START}'{_FORMULA}|\A'{_LEADING_BREAK}")


def guard(text: str) -> str:
    return _UNGUARDED.sub("'", text)


def unguard(cell: str) -> str:
    return _GUARD.sub("", cell) if "'" in cell else cell

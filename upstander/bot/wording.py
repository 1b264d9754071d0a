"""What every adapter does alike to members' words, coming in and going out."""

import re

_FILE_NAME_TRIMMINGS = re.compile(r"^SPOILER_|\.\w{1,5}$")
_NAMED_BY_A_DEVICE = re.compile(r"(image|img|pxl|photo|video|unknown|screenshot|voice message)?[\d .]*", re.I)
_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")


def words_in_file_name(name: str) -> str:
    """Empty for a name that no person chose."""
    words = re.sub("[_-]+", " ", _FILE_NAME_TRIMMINGS.sub("", name))
    return "" if _NAMED_BY_A_DEVICE.fullmatch(words) else words


def in_reading_order(text: str) -> str:
    """Without the characters by which a name could turn the rest of its line around."""
    return _DIRECTION_OVERRIDES.sub("", text)

"""What the columns of a table are called, however their headings are spelt."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from upstander.storage.files.text_file import UnreadableFileError, quoted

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

"""Pieces of writing, put in reading order and joined into passages."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

# What chat apps print beside a name or under a message: "Today at 3:41 PM", "12/03/2026 21:07", "21:07 ✓✓".
TIMESTAMP = re.compile(
    r"(?:(?P<day>(?:today|yesterday)\s*(?:at)?\s*|\d{1,4}[./-]\d\d?[./-]\d{2,4},?\s*)|edited\s*)?"
    r"(?<!\d)[012]?\d:[0-5]\d\s*(?:[ap]\.?m\.?)?[\s✓✔√/v]*$",
    re.IGNORECASE,
)
# These three are in heights of a line.
_WORD_GAP = 1.2
_LINE_GAP = 0.6
_OFF_CENTRE = 0.6
_SAME_TYPE = 0.6
# Chat apps colour a name, and so set it apart from the message below.
_SAME_TINT = 30


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    confidence: float
    left: float
    right: float
    middle: float
    """How far down the picture it is."""
    height: float
    tint: tuple[float, float] = (0, 0)
    """How much redder and bluer than grey its letters are, in levels of 255."""

    @property
    def width(self) -> float:
        return self.right - self.left


def arrange(pieces: Iterable[Line], picture_width: int) -> list[str]:
    """One passage for each bubble, paragraph or caption, from the top down."""
    blocks: list[list[Line]] = []
    for line in _lines(pieces):
        above = next((block for block in reversed(blocks) if _follows(block[-1], line)), None)
        if above:
            above.append(line)
        else:
            blocks.append([line])

    passages: list[str] = []
    captions: list[tuple[int, Line]] = []
    for block in blocks:
        if not all(is_centred(line, picture_width) for line in block):
            passages += _unwrapped(block)
            continue
        # A meme's sentence starts above the photo and ends below it, past any signs in the photo itself.
        text = " ".join(line.text for line in block)
        start = next((index for index, line in captions if _is_same_type(line, block[0])), None)
        if start is None:
            captions.append((len(passages), block[-1]))
            passages.append(text)
        else:
            passages[start] += f" {text}"
    return passages


def _lines(pieces: Iterable[Line]) -> list[Line]:
    """Join the pieces that stand side by side."""
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if rows and piece.middle - rows[-1][0].middle < min(piece.height, rows[-1][0].height) / 2:
            rows[-1].append(piece)
        else:
            rows.append([piece])

    lines: list[Line] = []
    for row in rows:
        first, *rest = sorted(row, key=lambda piece: piece.left)
        lines.append(first)
        for piece in rest:
            last = lines[-1]
            if piece.left - last.right < _WORD_GAP * max(piece.height, last.height):
                confidence, height = min(last.confidence, piece.confidence), max(last.height, piece.height)
                text = f"{last.text} {piece.text}"
                lines[-1] = replace(last, text=text, confidence=confidence, right=piece.right, height=height)
            else:
                lines.append(piece)
    return lines


def _follows(above: Line, line: Line) -> bool:
    gap = line.middle - above.middle - (above.height + line.height) / 2
    return (
        gap < _LINE_GAP * max(above.height, line.height)
        and _is_same_type(above, line)
        and min(above.right, line.right) > max(above.left, line.left)
        and not TIMESTAMP.search(above.text)
        and not _is_heading(line)
    )


def _is_heading(line: Line) -> bool:
    """Whether a line is a time alone, or a name with a day and time. A bare time may end a message."""
    time = TIMESTAMP.search(line.text)
    return bool(time and (time.start() == 0 or time["day"]))


def _is_same_type(one: Line, other: Line) -> bool:
    return min(one.height, other.height) > _SAME_TYPE * max(one.height, other.height)


def is_centred(line: Line, picture_width: int) -> bool:
    off_centre = abs(line.left + line.right - picture_width) / 2
    return off_centre < _OFF_CENTRE * line.height and not TIMESTAMP.search(line.text)


def _unwrapped(block: list[Line]) -> list[str]:
    """Joins lines into passages. One ends well short of the margin, or where the colour changes."""
    margin = max(line.width for line in block)
    passages = [block[0].text]
    for above, line in pairwise(block):
        next_word = line.width * (len(line.text.split()[0]) + 1) / len(line.text)
        flush_left = abs(above.left - line.left) < line.height / 2
        recoloured = math.dist(above.tint, line.tint) > _SAME_TINT
        if flush_left and (recoloured or above.width + next_word < 0.75 * margin):
            passages.append(line.text)
        else:
            passages[-1] += f" {line.text}"
    return passages

"""What every adapter does alike to content: reading its words, fitting it to a limit, and fetching files."""

import re
from collections.abc import Callable, Sequence

import aiohttp

from upstander.bot.platforms.base import RefusedError, TryLaterError
from upstander.domain.views.text import clip
from upstander.domain.views.view import Block, Fact, Link, Quote

_FILE_NAME_TRIMMINGS = re.compile(r"^SPOILER_|\.\w{1,5}$")
_NAMED_BY_A_DEVICE = re.compile(r"(image|img|pxl|photo|video|unknown|screenshot|voice message)?[\d .]*", re.I)
_DIRECTION_OVERRIDES = re.compile("[\u202a-\u202e\u2066-\u2069]")
# Laughter and a thumb down are not among them: far more often they mean no harm.
MOCKING = frozenset("🤡💩🤮🖕🐷🐖🐽🗑")


def is_mocking(emoji: str) -> bool:
    """Whether a reaction mocks, whatever skin tone or variant follows its first character."""
    return emoji[:1] in MOCKING


def words_in_file_name(name: str) -> str:
    """The words in a file's name; none if a device chose it."""
    words = re.sub("[_-]+", " ", _FILE_NAME_TRIMMINGS.sub("", name))
    return "" if _NAMED_BY_A_DEVICE.fullmatch(words) else words


def in_reading_order(text: str) -> str:
    """Removes the characters by which a name could turn the rest of its line around."""
    return _DIRECTION_OVERRIDES.sub("", text)


SHORTEST_BLOCK = 40


def shortened(blocks: Sequence[Block], limit: int, fits: Callable[[list[Block]], bool]) -> list[Block]:
    """Cuts blocks until they fit, the longest first. That is before markup, so no quotation is left open."""
    tried = None
    while (cut := [_clipped(block, limit) for block in blocks]) == tried or not fits(cut):
        tried = cut
        if limit > SHORTEST_BLOCK:
            limit = limit * 9 // 10
        else:
            blocks = [*blocks[: len(blocks) * 9 // 10 - 1], "…"]
    return cut


def _clipped(block: Block, longest: int) -> Block:
    match block:
        case Fact(name, value):
            return Fact(clip(name, longest), clip(value, longest))
        case Quote(heading, text):
            return Quote(clip(heading, longest), clip(text, longest))
        case Link(label, url):
            return Link(clip(label, longest), url)
    return clip(block, longest)


TIMEOUT = aiohttp.ClientTimeout(total=30)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise RefusedError(f"The file is larger than the limit of {limit:,} bytes.")


async def fetch(session: aiohttp.ClientSession, url: str, limit: int, platform: str) -> bytes:
    async with session.get(url, allow_redirects=False, timeout=TIMEOUT) as response:
        if response.status == 429 or response.status >= 500:
            raise TryLaterError(f"{platform}'s file host is having trouble (HTTP {response.status}).")
        if response.status != 200:
            raise RefusedError(f"{platform} no longer offers the file (HTTP {response.status}).")
        data = bytearray()
        async for chunk in response.content.iter_any():
            data += chunk
            check_size(len(data), limit)
    return bytes(data)

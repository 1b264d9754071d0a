"""Making a view's text fit a platform's limit."""

from collections.abc import Callable, Sequence

from upstander.domain.view import Block, Fact, Link, Quote, clip

SHORTEST_BLOCK = 40


def shortened(blocks: Sequence[Block], limit: int, fits: Callable[[list[Block]], bool]) -> list[Block]:
    """Text is cut before it is marked up, so that no cut leaves a quotation open. The longest goes first."""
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

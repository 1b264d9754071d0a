"""What makes one text a repeat of another."""

from collections.abc import Callable
from typing import Protocol

from upstander.classifiers.normalise import normalise


class Hashing(Protocol):
    @property
    def digest(self) -> Callable[[int, str], str]: ...


def text_digest(store: Hashing, community_id: int, text: str) -> str:
    """Shared by repeats of a text, however they are disguised. A bare link is only ever itself."""
    return store.digest(community_id, normalise(text) or text)

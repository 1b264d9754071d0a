"""Word clouds, set as text so that the reader's browser can draw any script."""

from collections.abc import Mapping
from dataclasses import dataclass

MOST_WORDS = 30


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    weight: float
    """From 0 to 1, the strongest word of either cloud."""


def clouds(words: Mapping[str, float]) -> tuple[list[Word], list[Word]]:
    """Sorts out the words that now count towards abuse, and those that count against it."""
    strongest = max(map(abs, words.values()), default=0)
    ranked = sorted(words, key=lambda word: (-abs(words[word]), word))

    def cloud(sign: int) -> list[Word]:
        own = [Word(word, abs(words[word]) / strongest) for word in ranked if words[word] * sign > 0]
        del own[MOST_WORDS:]
        # The strongest in the middle, and the weakest at both edges.
        return own[1::2][::-1] + own[::2]

    return cloud(1), cloud(-1)

"""Moderators' examples of distress or of a named harm, and the messages that resemble them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from upstander.classifiers.community.inputs import Sample
from upstander.classifiers.community.slang import rank, stems_in
from upstander.domain.label import DISTRESS, Origin

type Vector = dict[str, float]

# The cosine from which a message is like an example. To name a harm takes less, as it is flagged already.
_LIKE_DISTRESS, _LIKE_A_HARM = 0.55, 0.4
_MOST_EXAMPLES = 300


@dataclass(frozen=True, eq=False)
class Lookalikes:
    examples: list[tuple[str, Vector]] = field(default_factory=list)
    """The kind and the words of each. One with no kind is harmless, and shields what is nearer to it."""

    def kind_of(self, plain: str) -> str:
        """Gives the kind of the nearest example, or nothing if none is near."""
        if not self.examples:
            return ""
        words = _vector(plain)
        likeness, kind = max(
            (sum(example[word] * words[word] for word in example.keys() & words.keys()), kind)
            for kind, example in self.examples
        )
        return kind if likeness >= (_LIKE_DISTRESS if kind == DISTRESS else _LIKE_A_HARM) else ""

    @classmethod
    def fit(cls, samples: Sequence[Sample]) -> Self:
        named = [one for one in samples if one.kind][-_MOST_EXAMPLES:]
        harmless = [one for one in samples if one.origin is Origin.WRITTEN and not (one.abusive or one.kind)]
        kept = named and named + harmless[-_MOST_EXAMPLES:]
        return cls([(one.kind, _vector(one.text_input.plain)) for one in kept])


def _vector(plain: str) -> Vector:
    """Weighs each word by its rarity, so that grammar counts for little."""
    rarity = {word: math.log(1 + rank(word) / 10) for word in stems_in(plain)}
    length = math.hypot(*rarity.values())
    return {word: weight / length for word, weight in rarity.items()}

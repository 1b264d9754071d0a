"""Harmless chat with an identity word put in, since public data has such words mostly in abuse."""

import random
import re
from dataclasses import replace

from upstander.classifiers.training.bundled import word_lists
from upstander.domain.example import Example

SOURCE = "identity_words"

_PERSON = re.compile(
    r"\b(a|my|the|this|that|our|your|his|her|some|these|two) "
    r"(?=(?:friend|guy|man|men|woman|women|girl|boy|kid|lady|dude|person|people|family|teacher|neighbou?r"
    r"|wife|husband|brother|sister|son|daughter|mom|dad|cousin|colleague|player|doctor|student|team)s?\b)",
    re.IGNORECASE,
)


def with_identity_word(example: Example) -> Example | None:
    """Turns "my friend" into "my deaf friend", where the text speaks of someone."""
    word = random.Random(example.text).choice(word_lists()["identity"].split("|")).strip()
    text, found = _PERSON.subn(rf"\1 {word} ", example.text, count=1)
    return replace(example, text=text, source=SOURCE) if found else None

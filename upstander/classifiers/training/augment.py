"""Further training rows made from the given ones, and marks for rows that nobody marked."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from upstander.classifiers.training.labels import ABUSIVE_FROM, LETTERS, ModelLabel
from upstander.domain.label import Example

IDENTITY_SOURCE, WRAPPED_SOURCE = "identity_words", "wrapped"

_IDENTITIES = """
    muslim jewish christian hindu black white asian mexican arab african indian chinese gay lesbian bisexual
    trans transgender queer nonbinary straight disabled autistic deaf blind immigrant female russian pakistani
""".split()  # noqa: SIM905
_PERSON = re.compile(
    r"\b(a|my|the|this|that|our|your|his|her|some|these|two) "
    r"(?=(?:friend|guy|man|men|woman|women|girl|boy|kid|lady|dude|person|people|family|teacher|neighbou?r"
    r"|wife|husband|brother|sister|son|daughter|mom|dad|cousin|colleague|player|doctor|student|team)s?\b)",
    re.IGNORECASE,
)
_SWEAR_WORD = re.compile(
    r"fuck|\b(?:bull|dog|dip)?shit(?!t?ake|terton)|bitch|\bcunt|asshole|\btwat|wanker|dickhead|\bcock\b|bastard"
    r"|\b(?:god)?damn(?:ed|it)?\b|\bcrap(?:py)?\b|\b(?:wtf|stfu|gtfo|ffs)\b"
)
_WRAPPED_SHARE = 0.15
_HARMLESS_BELOW = 5
# A milder insult with a kind word beside it may well be banter.
_PLAINLY_ABUSIVE_FROM = 75


def swears(text: str) -> bool:
    return bool(_SWEAR_WORD.search(text.lower()))


def with_identity_word(example: Example) -> Example | None:
    """Turns "my friend" into "my deaf friend", since public data has such words mostly in abuse."""
    word = random.Random(example.text).choice(_IDENTITIES)
    text, found = _PERSON.subn(rf"\1 {word} ", example.text, count=1)
    return replace(example, text=text, source=IDENTITY_SOURCE) if found else None


def wrapped_in_kind_words(lines: Sequence[Example]) -> Iterator[Example]:
    """Puts a kind line before or after some written lines. Abuse keeps its label, and so does the rest."""
    kind = defaultdict(list)
    for line in lines:
        label = line.extra["label"]
        if label.score < _HARMLESS_BELOW and set(label.letters) - {"y", "n", "m"} == {
            LETTERS["affectionate"]
        }:
            kind[line.lang].append(line.text)
    for line in lines:
        label, chance = line.extra["label"], random.Random(line.text)
        is_clear = label.score >= _PLAINLY_ABUSIVE_FROM or label.score < _HARMLESS_BELOW
        if is_clear and kind[line.lang] and chance.random() < _WRAPPED_SHARE:
            parts = chance.sample([line.text, chance.choice(kind[line.lang])], 2)
            letters = label.letters + ("" if label.score >= ABUSIVE_FROM else LETTERS["affectionate"])
            text = chance.choice((" ", ", ", ". ")).join(parts)
            yield replace(
                line, text=text, source=WRAPPED_SOURCE, extra={"label": ModelLabel(label.score, letters)}
            )

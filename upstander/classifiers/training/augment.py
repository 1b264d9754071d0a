"""The package's own model-labelled examples, for what public data lacks. Never measure accuracy on them."""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from upstander.classifiers.text.scorers.base import HEADS
from upstander.domain.label import Example

_SWEAR_WORD = re.compile(
    r"fuck|\b(?:bull|dog|dip)?shit(?!t?ake|terton)|bitch|\bcunt|asshole|\btwat|wanker|dickhead|\bcock\b|bastard"
    r"|\b(?:god)?damn(?:ed|it)?\b|\bcrap(?:py)?\b|\b(?:wtf|stfu|gtfo|ffs)\b"
)


def swears(text: str) -> bool:
    return bool(_SWEAR_WORD.search(text.lower()))


BUNDLED_SOURCE = "model_labelled"

_FOLDER = Path(__file__).with_name("examples")
_BLANK = re.compile(r"\{([^{}]*)\}|<(\w+)>")


@cache
def word_lists() -> Mapping[str, str]:
    return tomllib.loads((_FOLDER / "words.toml").read_text("utf-8"))


def bundled_examples() -> Iterator[Example]:
    words = word_lists()
    for path in sorted(_FOLDER.glob("*.toml")):
        for group in tomllib.loads(path.read_text("utf-8")).get("group", ()):
            for line in group["lines"].splitlines():
                # Seeded by the line, so that editing one leaves the others' examples as they were.
                chance = random.Random(line)
                template = line if group.get("bare") else f"<opener> {line} <closer>"
                for _ in range(group["variants"]):
                    text = _tidy(_fill(template, words, chance))
                    targets = dict.fromkeys(HEADS, 0) | {"profanity": swears(text)}
                    targets |= group["targets"]
                    yield Example(
                        text, targets["abuse"] >= 0.5, source=BUNDLED_SOURCE, extra={"targets": targets}
                    )


def _fill(template: str, words: Mapping[str, str], chance: random.Random) -> str:
    def choose(blank: re.Match[str]) -> str:
        choices = [word.strip() for word in words[blank[2]].split("|")] if blank[2] else blank[1].split("|")
        return _fill(chance.choice(choices), words, chance)

    return _BLANK.sub(choose, template)


def _tidy(text: str) -> str:
    return re.sub(r"\ba (?=[aeio]|u[gn])", "an ", " ".join(text.split())).replace(" ,", ",")


IDENTITY_SOURCE = "identity_words"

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
    return replace(example, text=text, source=IDENTITY_SOURCE) if found else None

"""The package's own model-labelled examples, for what public data lacks. Never measure accuracy on them."""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from upstander.classifiers.scorers.base import HEADS
from upstander.classifiers.training.swearing import swears
from upstander.domain.example import Example

SOURCE = "model_labelled"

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
                    yield Example(text, targets["abuse"] >= 0.5, source=SOURCE, extra={"targets": targets})


def _fill(template: str, words: Mapping[str, str], chance: random.Random) -> str:
    def choose(blank: re.Match[str]) -> str:
        choices = [word.strip() for word in words[blank[2]].split("|")] if blank[2] else blank[1].split("|")
        return _fill(chance.choice(choices), words, chance)

    return _BLANK.sub(choose, template)


def _tidy(text: str) -> str:
    return re.sub(r"\ba (?=[aeio]|u[gn])", "an ", " ".join(text.split())).replace(" ,", ",")

"""English swear words, to mark `profanity` in rows that nobody marked."""

import re

_SWEAR_WORD = re.compile(
    r"fuck|\b(?:bull|dog|dip)?shit(?!t?ake|terton)|bitch|\bcunt|asshole|\btwat|wanker|dickhead|\bcock\b|bastard"
    r"|\b(?:god)?damn(?:ed|it)?\b|\bcrap(?:py)?\b|\b(?:wtf|stfu|gtfo|ffs)\b"
)


def swears(text: str) -> bool:
    return bool(_SWEAR_WORD.search(text.lower()))

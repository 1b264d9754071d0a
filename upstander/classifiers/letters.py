"""Plain letters for styled and accented ones."""

import re
import unicodedata
from functools import lru_cache

_NAMED_LETTER = re.compile(
    r"(?:LATIN (?:CAPITAL |SMALL )?LETTER (?:SMALL CAPITAL |SCRIPT |DOTLESS )?|INDICATOR SYMBOL LETTER )"
    r"([A-Z])(?: WITH .*)?$"
)
# Marks that belong to no one script; the vowel signs of Devanagari or Thai are part of their words.
_LOOSE_MARK = re.compile("COMBINING|VARIATION SELECTOR|ARABIC|HEBREW")
_BLANKS = "\u115f\u1160\u3164\uffa0\u0640"  # Hangul fillers and the Arabic stretching stroke
_PLAIN = {"‘": "'", "’": "'", "´": "'", "“": '"', "”": '"', "ß": "ss", "\u2800": " ", "\ufffd": ""}


@lru_cache(maxsize=8192)
def _plain(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if character.isspace():
        return " "
    kind, name = unicodedata.category(character), unicodedata.name(character, "")
    invisible = kind in ("Cc", "Cf", "Cs", "Co") or "\U000e0000" <= character <= "\U000e0fff"
    if invisible or character in _BLANKS or (kind[0] == "M" and _LOOSE_MARK.match(name)):
        return ""
    if letter := _NAMED_LETTER.search(name):
        return letter[1].lower()
    folded = unicodedata.normalize("NFKC", character).lower()
    return character if folded == character else "".join(map(_plain, folded))


def plain_letters(text: str) -> str:
    """Lower case, with nothing invisible, no styled letters and no accents on Latin ones."""
    if text.isascii() and text.isprintable():
        return text.lower()
    return "".join(map(_plain, text))

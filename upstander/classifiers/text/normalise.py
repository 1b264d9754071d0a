"""One spelling for a message, however it is dressed up. Every scorer reads this form."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import Protocol

from upstander.classifiers.text.disguises import undisguise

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


_NOT_PLAIN = re.compile("[^ -~]+")
# These two stand for whole phrases, so a message full of them would cost 18 times its length to read.
_PHRASE_SIGN, _MOST_PHRASE_SIGNS = re.compile("[\ufdfa\ufdfb]"), 20


def plain_letters(text: str) -> str:
    """Lower case, with nothing invisible, no styled letters and no accents on Latin ones."""
    if text.isascii() and text.isprintable():
        return text.lower()
    *pieces, rest = _PHRASE_SIGN.split(text, _MOST_PHRASE_SIGNS)
    if len(pieces) == _MOST_PHRASE_SIGNS:
        text = text[: len(text) - len(rest)] + _PHRASE_SIGN.sub("", rest)
    return _NOT_PLAIN.sub(lambda run: "".join(map(_plain, run[0])), text).lower()


_LINK_ON_TEXT = re.compile(r"\[([^\[\]]*)\]\(<?\w+:[^\s()\[\]]*\)")
LINK = r"https?://\S+"
HANDLE = r"(?<![\w@])@(?:[a-z]\w{0,31}(?:_\w{0,31}|\d)|\d{5,20})\b"
# Whom a message names, and where it links to, must not colour the rest. `readings` reads their words apart.
_ADDRESS = re.compile(rf"{LINK}|<(?:@[!&]?|#|t:)\d+(?::\w)?>|@user\b|<(?:user|url|number)>|\burl\b|{HANDLE}")
# `html.unescape` raises on a number of thousands of digits.
_HUGE_ENTITY = re.compile(r"&(?=#[0-9]{100})")
_CUSTOM_EMOJI = re.compile(r"<a?(:\w{2,32}:)\d+>")
_MARKUP = re.compile(r"\|\||~~|`|</?(?:b|i|u|s|em|strong|code|br|tg-spoiler)>")
_HAS_MARKUP = re.compile(r"[\[<@|~`]")
# Some data sets are tokenised, which would give their labels away.
_LOOSE_SPACE = re.compile(
    r" (?=[.,!?]+(?: |$)|n't\b|' ?(?:s|t|m|d|re|ve|ll)\b)|(?<= ') (?=(?:s|t|m|d|re|ve|ll)\b)"
)
_LONG_RUN = re.compile(r"([^\w ])\1{3,}")


class Normalised(str):
    """A text that has been normalised, for a caller that hands it to several readers."""


def normalise(text: str) -> str:
    """Lower-case words with single spaces, free of markup, links, mentions and disguises."""
    if isinstance(text, Normalised):
        return text
    text = plain_letters(html.unescape(_HUGE_ENTITY.sub("&amp;", text)) if "&" in text else text)
    if _HAS_MARKUP.search(text) or "url" in text or "://" in text:
        text = _CUSTOM_EMOJI.sub(r" \1 ", _LINK_ON_TEXT.sub(r"\1", text))
        text = _MARKUP.sub("", _ADDRESS.sub(" ", text))
    return _LONG_RUN.sub(r"\1\1\1", _LOOSE_SPACE.sub("", " ".join(undisguise(text))))


class Hashing(Protocol):
    @property
    def digest(self) -> Callable[[int, str], str]: ...


def text_digest(store: Hashing, community_id: int, text: str) -> str:
    """Shared by repeats of a text, however they are disguised. A bare link is only ever itself."""
    return store.digest(community_id, normalise(text) or text)

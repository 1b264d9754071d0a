"""One spelling for a message, however it is dressed up. Every scorer reads this form."""

import html
import re

from upstander.classifiers.disguises import undisguise
from upstander.classifiers.letters import plain_letters

_LINK_ON_TEXT = re.compile(r"\[([^\[\]]*)\]\(<?\w+:[^\s()\[\]]*\)")
# Whom a message names, and where it links to, must not change its score.
_ADDRESS = re.compile(
    r"https?://\S+|<(?:@[!&]?|#|t:)\d+(?::\w)?>|@user\b|<(?:user|url|number)>|\burl\b"
    r"|(?<![\w@])@(?:[a-z]\w{0,31}(?:_\w{0,31}|\d)|\d{5,20})\b"
)
_CUSTOM_EMOJI = re.compile(r"<a?(:\w{2,32}:)\d+>")
_MARKUP = re.compile(r"\|\||~~|`|</?(?:b|i|u|s|em|strong|code|br|tg-spoiler)>")
# Some data sets are tokenised, which would give their labels away.
_LOOSE_SPACE = re.compile(
    r" (?=[.,!?]+(?: |$)|n't\b|' ?(?:s|t|m|d|re|ve|ll)\b)|(?<= ') (?=(?:s|t|m|d|re|ve|ll)\b)"
)
_LONG_RUN = re.compile(r"(\W)\1{3,}")


class Plain(str):
    """A text that has been normalised, for a caller that hands it to several readers."""


def normalise(text: str) -> str:
    """Lower-case words with single spaces, free of markup, links, mentions and disguises."""
    if isinstance(text, Plain):
        return text
    text = plain_letters(html.unescape(text))
    text = _CUSTOM_EMOJI.sub(r" \1 ", _LINK_ON_TEXT.sub(r"\1", text))
    text = _MARKUP.sub("", _ADDRESS.sub(" ", text))
    return _LONG_RUN.sub(r"\1\1\1", _LOOSE_SPACE.sub("", " ".join(undisguise(text))))

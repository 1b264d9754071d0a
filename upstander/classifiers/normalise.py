"""One spelling for a message, however it is dressed up. Every scorer reads this form."""

import html

from upstander.classifiers.letters import plain_letters


def normalise(text: str) -> str:
    """Lower-case words with single spaces, free of markup, links, mentions and disguises."""
    return " ".join(plain_letters(html.unescape(text)).replace("@user", " ").split())

"""The passages of a long message, so that a few abusive words do not drown in harmless ones."""

import re

# A message up to this long is read in one piece.
_SHORT_WORDS, _SHORT_CHARACTERS = 20, 200
_WINDOW_WORDS = 14
_FEWEST_WORDS = 3
_LAST_SENTENCES = 6
_SENTENCE_END = re.compile(r"(?<=[.!?。।؟]) ")
# A longer run is a script without spaces, or padding.
_WORD = re.compile(r"\S{1,24}")


def windows(text: str) -> list[str]:
    """The sentences of a normalised text, the long ones in overlapping parts. None for a short text."""
    if len(text) <= _SHORT_CHARACTERS and text.count(" ") < _SHORT_WORDS:
        return []
    found, words = [], []
    for sentence in _SENTENCE_END.split(text):
        words += _WORD.findall(sentence)
        if len(words) >= _FEWEST_WORDS:
            found += _parts(words)
            words = []
    # The end is where padded abuse is most often put, with or without a full stop before it.
    found.append(" ".join(_WORD.findall(text[-_SHORT_CHARACTERS:])[-_WINDOW_WORDS // 2 :]))
    ends = [end.end() for end in _SENTENCE_END.finditer(text, max(0, len(text) - 2 * _SHORT_CHARACTERS))]
    found += [text[start:] for start in ends[-_LAST_SENTENCES:] if " " in text[start:]]
    return list(dict.fromkeys(found))


def _parts(words: list[str]) -> list[str]:
    last = len(words) - _WINDOW_WORDS
    if len(words) <= _SHORT_WORDS:
        return [" ".join(words)]
    return [" ".join(words[at : at + _WINDOW_WORDS]) for at in (*range(0, last, _WINDOW_WORDS // 2), last)]

"""Undoes look-alike letters, digits for letters, and spaced, broken or stretched words."""

import math
import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import groupby, islice, product
from pathlib import Path

WORD_LIST = Path(__file__).with_name("lexicon.txt")

_RUN = re.compile(r"(.)\1+")
# In the shortest words a stretched letter is more often a real double: "asss" is not "as".
_DOUBLE_BONUS = 40
_LONGEST_KNOWN_WORD = 16
_UNKNOWN_LETTER_COST = 16


@cache
def ranks() -> dict[str, int]:
    return {word: rank for rank, word in enumerate(WORD_LIST.read_text("utf-8").split(), 1)}


@cache
def _words_with_doubles() -> dict[str, list[str]]:
    found = defaultdict(list)
    for word in filter(_RUN.search, ranks()):
        found[squeeze(word)].append(word)
    return dict(found)


def squeeze(word: str) -> str:
    return "".join(letter for letter, _ in groupby(word))


def unstretch(word: str) -> str | None:
    """The likeliest known word that gives this one when some of its letters are repeated."""
    skeleton, runs = squeeze(word), _runs(word)
    fitting = [
        known
        for known in (skeleton, *_words_with_doubles().get(skeleton, ()))
        if known in ranks() and all(have >= need for have, need in zip(runs, _runs(known), strict=True))
    ]
    bonus = _DOUBLE_BONUS if len(skeleton) <= 2 else 2
    return min(fitting, key=lambda known: ranks()[known] / bonus ** len(known), default=None)


def _runs(word: str) -> list[int]:
    return [len(list(run)) for _, run in groupby(word)]


def segment(letters: str) -> list[str]:
    """The likeliest words in letters that have lost their spaces, by Zipf's law."""
    known, best = ranks(), [(0.0, 0)]
    for end in range(1, len(letters) + 1):
        ways = [(best[-1][0] + _UNKNOWN_LETTER_COST, end - 1)]
        for start in range(max(0, end - _LONGEST_KNOWN_WORD), end):
            if rank := known.get(letters[start:end]):
                ways.append((best[start][0] + math.log(12 * rank), start))
        best.append(min(ways))
    words, end = [], len(letters)
    while end:
        words.append(letters[best[end][1] : end])
        end = best[end][1]
    return words[::-1]


# The Latin letters that a character passes for, in either case, likeliest first.
_PASSES_FOR = """
    аa вb сc ԁd еe ёe һh нh іi јj кk ӏli мm пn оo рp ԛq гr ѕs тt иun ѵv ԝw шw хx уy ьb яr
    αa βb ϲc εe ηnh ιi κk μum νvn οo ρp τt υuy ωw χx γy ζz σo ςc օo սu ոn հh ցg ɑa ɩi
    0o 1il 3e 4a 5s 6gb 7tl 8b 9g @a $s !il |li +t €e
"""
_STAND_INS = {entry[0]: entry[1:] for entry in _PASSES_FOR.split()}
_TO_LATIN = str.maketrans({character: letters[0] for character, letters in _STAND_INS.items()})
_TO_CYRILLIC = str.maketrans("abcehkmoptuxy036@", "авсенкмортихуозба")

_SPACED = re.compile(r"(?<![\w'@$*-])(?<!\w[./])(?:[\w@$'](?: [\w@$!'](?![\w'@$*]|[-./]\w))+)")
_EDGES = re.compile(r"([^\w@$]*+)(.*[\w$])(.*)")
_BREAK = re.compile(r"[-._/\\,·•^=]+")
_EMPHASIS = re.compile(r"[*~]+|__+|^_|_(?=\W*$)")
_STRETCH = re.compile(r"([^\W\d])\1\1+")
_DOUBLE = re.compile(r"([^\W\d])\1")
_LATIN, _CYRILLIC = re.compile("[a-z]"), re.compile("[а-яё]")
_ONE_ALPHABET = re.compile("[а-яё]+|[ά-ώ]+|[^\u0370-\u058f]+|.{1,2}")
# "a55", "1st" and "1337" are what they seem, unless the rest of the message is disguised.
_CODE = re.compile(r"[a-z]{0,2}[\d.,]+|[$€]?[\d.,]+[a-z]{0,2}")
_ONE_LETTER_WORDS = frozenset("uraiy")
_LONGEST_WORD, _MOST_READINGS = 80, 16
_COMMON = 5000


def undisguise(text: str) -> list[str]:
    """The words of a text in plain letters."""
    if any(len(run) >= 5 and not _is_chat(run) for run in _SPACED.findall(text)):
        text = _SPACED.sub(lambda run: run[0] if _is_chat(run[0]) else _join(run[0][::2]), text)
    known, words = ranks(), text.split()
    odd = {word for word in words if word not in known or not word.isascii()}
    read = {word: _unmask(word, suspect=False) for word in odd}
    if any(disguised for _, disguised in read.values()):
        read = {word: _unmask(word, suspect=True) for word in odd}
    return [read[word][0] if word in read else word for word in words]


def stand_ins(letter: str) -> str:
    """The digits and signs that can be typed for a letter."""
    return "".join(sign for sign, letters in _STAND_INS.items() if sign.isascii() and letter in letters)


def _is_chat(run: str) -> bool:
    """Such as "u r a", or a row of numbers."""
    letters = run[::2]
    return (len(letters) <= 4 and _ONE_LETTER_WORDS.issuperset(letters)) or not any(map(str.isalpha, letters))


def _join(letters: str) -> str:
    """Words, from letters that were written one by one."""
    word = letters.rstrip("!")
    if len(word) <= _LONGEST_WORD and (whole := _read(word)):
        return whole + letters[len(word) :]
    words = segment(word.translate(_TO_LATIN) if _LATIN.search(word) else word)
    return " ".join(words) + letters[len(word) :] if len(word) > 2.3 * len(words) else letters


def _unmask(token: str, *, suspect: bool) -> tuple[str, bool]:
    """The token in plain form, and whether it was surely in disguise."""
    if not (edges := _EDGES.fullmatch(_EMPHASIS.sub("", token))):
        return token, False
    before, word, after = edges.groups()
    plain, disguised = _plain_word(word, suspect) if len(word) <= _LONGEST_WORD else (word, False)
    if not disguised and plain.startswith("@"):
        plain = plain[1:]
    return before + _STRETCH.sub(r"\1" * (3 if len(set(plain)) == 1 else 1), plain) + after, disguised


@lru_cache(maxsize=8192)
def _plain_word(word: str, suspect: bool) -> tuple[str, bool]:
    known = ranks()
    if word.isalpha():
        return _plain_letters(word, suspect)
    if word in known or (_CODE.fullmatch(word) and not suspect):
        return word, False
    parts = _BREAK.split(word)
    if len(parts) == 1:
        if reading := _read(word):
            return reading, True
        return word.translate(_TO_LATIN) if suspect and _LATIN.search(word) else word, False
    if len(parts) > 2 and all(len(part) == 1 for part in parts) and not _is_chat(" ".join(parts)):
        return _join("".join(parts)), len(parts) > 3
    # "id-iot" is one word, and "pen-is" is two.
    are_words = all(len(part) > 1 and known.get(part, _COMMON) < _COMMON for part in parts)
    if not are_words and not any(map(str.isdigit, parts)) and (reading := _read("".join(parts))):
        return reading, False
    pieces = re.split(f"({_BREAK.pattern})", word)
    pieces[::2] = [part and _plain_word(part, suspect)[0] for part in parts]
    return "".join(pieces).replace("_", " "), False


def _plain_letters(word: str, suspect: bool) -> tuple[str, bool]:
    known = ranks()
    if word.isascii():
        doubles = len(_DOUBLE.findall(word))
        if word in known or not doubles or (len(squeeze(word)) == 1 and not suspect):
            return word, False
        # One double in a short word is as likely another language's spelling: Norwegian "slutt" is "end".
        if suspect or doubles > 1 or len(word) > 5 or _STRETCH.search(word):
            plain = unstretch(word) or word
            return plain, len(word) >= 2 * len(plain) > 4
        return word, False
    if not _LATIN.search(word):
        # A word of look-alikes alone may be plain Russian or Greek.
        reading = _read(word) if suspect or not _ONE_ALPHABET.fullmatch(word) else None
        return reading or word, False
    if reading := _read(word):
        return reading, True
    if (latin := word.translate(_TO_LATIN)).isascii():
        return latin, True
    cyrillic = word.translate(_TO_CYRILLIC)
    return cyrillic if _CYRILLIC.search(word) and not _LATIN.search(cyrillic) else word, False


def _read(word: str) -> str | None:
    """The commonest known word that this one could stand for."""
    known, readings = ranks(), []
    if all(character in _STAND_INS or character.isascii() for character in word):
        readings = list(map("".join, islice(product(*(_STAND_INS.get(c, c) for c in word)), _MOST_READINGS)))
    if _CYRILLIC.search(word):
        readings.append(word.translate(_TO_CYRILLIC))
    found = [reading for reading in readings if reading in known]
    found = found or [plain for r in readings if _DOUBLE.search(r) and (plain := unstretch(r))]
    return min(found, key=known.__getitem__, default=None)

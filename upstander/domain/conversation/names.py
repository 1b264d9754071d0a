"""Finds members in a text by their names and short names."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from upstander.domain.conversation.turns import Speaker

# How surely a word means the member: their name, or only something that could be short for it.
FULL, SHORT = 1.0, 0.6
_CHARACTERS_READ = 600

_WORD = re.compile(r"[^\W\d_]+")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DIGIT_AS_LETTER = re.compile(r"(?<=[^\W\d_])[01345](?=[^\W\d_])")
_LETTERS = dict(zip("01345", "oieas", strict=True))
_UNSPACED = re.compile("[\u0e00-\u0eff\u2e80-\ud7af]{2,}")
_OUTSIDER = re.compile(
    r"\b(?:(?:my|our) (?:\w+ )?(?:boss|manager|supervisor|teacher|tutor|coach|landlord|landlady|neighbou?r|ex"
    r"|co-?worker|colleague|client|(?:room|flat|house)mate|brother|sister|cousin|uncle|aunt|stepdad|cat|dog)"
    r"|senator|president|minister|governor|mayor|councillor|different|other|also called|also named)"
    r"(?: is)?(?: called| named)?,? (\w+)|\bnot (?:you|our|this) (\w+)",
    re.IGNORECASE,
)
_COMMON = frozenset(
    """
    about after again all also and any are ass back bad ban bar bed been ben best bet big bit boss bot boy
    bro but call came can car cat chat come cool cry dad damn dark day dead den des did die does dog don
    done dont down dude dumb eat elle end est even ever face fan far fast fat few fine fit for from fuck fun
    game gamer gay get girl god gone good got guy had hair half hand hard has hat hate have head hell help
    her here hes hey him his hit home hope hot how its jus just keep kid kill kind king know lady last late
    leg les let life like lil little lol long look lord lose loser lost lot love low mad mais make man many
    mate max may mean men mes mind miss mod mom mon more most mrs much mum name need new next nice night
    noob nor not now off old one only other our out over own par pas pay per pig play poor pro put que qui
    rat read real red rest rich run sad said same sans saw say see ser set she shit shut sick sir sit son
    sort stay step still stop such sun sur sure take talk team tell ten tes than that the them then there
    they thin thing this tho time tiny toi ton too top toxic trash tried true try two ugly une use user very
    wait want war was way well went were what when who why will win wish with won work yes yet you your
    """.split()  # noqa: SIM905
)


def named_in(text: str, speakers: Mapping[str, Speaker]) -> dict[str, float]:
    """Gives the members whom a text names, each with how surely."""
    text = text[:_CHARACTERS_READ]
    words, found = set(_words(text)), {}
    words.update([word.removesuffix("s") for word in words if word not in _COMMON])
    for member, speaker in speakers.items():
        forms = _forms(speaker.name)
        if used := words & forms.keys():
            found[member] = max(forms[word] for word in used)
        elif not text.isascii() and any(part in text for part in _UNSPACED.findall(speaker.name)):
            found[member] = FULL
    return found


def namesake_in(text: str, speakers: Mapping[str, Speaker]) -> str:
    """Gives the member whose name the text uses for an outsider, as in "my boss Dave"."""
    found = _OUTSIDER.search(text, 0, _CHARACTERS_READ)
    return next(iter(named_in(found[1] or found[2], speakers)), "") if found else ""


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return _WORD.findall(_DIGIT_AS_LETTER.sub(lambda digit: _LETTERS[digit[0]], text).casefold())


@lru_cache(4096)
def _forms(name: str) -> dict[str, float]:
    """The words that people might call a member by: "mateo_gk" is Mateo, Mat or Matty."""
    parts = _words(_JOINT.sub(" ", name[:64]))
    own = [part for part in parts if len(part) > 2 and part not in _COMMON]
    forms: dict[str, float] = {}
    for whole in ("".join(parts), *own[:1]):
        forms |= {whole[:length]: SHORT for length in range(3, len(whole))}
        forms |= {whole[start:]: SHORT for start in range(3, len(whole) - 3)}
        for stem in {whole[:3], whole[:4], whole[:3] + whole[2:3]} if len(whole) > 2 else ():
            forms |= {stem + ending: SHORT for ending in ("y", "ie", "o", "z")}
    forms |= dict.fromkeys(own, FULL)
    forms = {word: surety for word, surety in forms.items() if word not in _COMMON}
    if len(whole := "".join(parts)) > 1 and whole not in _COMMON:
        forms[whole] = FULL if len(whole) > 2 else SHORT
    return forms

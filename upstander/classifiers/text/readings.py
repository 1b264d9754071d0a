"""What a reader makes out in a message, and the models would miss in its normalised text.

Each such reading is scored beside the message itself. So real text in another script, which may pass for
Latin letters by chance, is never altered.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import dropwhile, takewhile
from string import ascii_lowercase, ascii_uppercase
from urllib.parse import unquote

from upstander.classifiers.text.disguises import ranks, segment
from upstander.classifiers.text.normalise import HANDLE, LINK, Normalised, normalise, plain_letters


@dataclass(frozen=True, slots=True)
class Reading:
    text: Normalised
    legible: bool = True
    """It is made of known words, so the models can judge it. Any reading may hold a blocked word."""
    borrowed: bool = False
    """It comes from a link or a handle, whose words may be someone else's."""
    trimmed: bool = False
    """It is the text without its kind opening or ending, which may have been meant."""


class Prepared(Normalised):
    """A normalised text with its other readings."""

    readings: tuple[Reading, ...] = ()


def prepare(text: str) -> Prepared:
    """Normalises a text, and finds its other readings. One that is normalised already has none."""
    if isinstance(text, Prepared):
        return text
    prepared = Prepared(normalise(text))
    if not isinstance(text, Normalised):
        found = [*_addresses(text), *_without_courtesies(prepared)]
        if not text.isascii():
            found += [*_overridden(text, prepared), *_upside_down(text, prepared), *_fancy(text, prepared)]
        prepared.readings = tuple(one for one in found if one.text and one.text != prepared)
    return prepared


def _read(text: str) -> Normalised:
    return Normalised(normalise(text))


_WORD = re.compile(r"[^\W\d_]{2,}")
# So many of the letters that were decoded must end up in known words.
_LEGIBLE_SHARE = 0.6


def _known_letters(plain: str) -> int:
    known = ranks()
    return sum(len(word) for word in _WORD.findall(plain) if word in known)


def _decoded(text: str, plain: str, changed: int, fewest: int = 3) -> Reading:
    reading = _read(text)
    gain = _known_letters(reading) - _known_letters(plain)
    return Reading(reading, legible=gain >= max(fewest, _LEGIBLE_SHARE * changed))


_ADDRESS = re.compile(f"{LINK}|{HANDLE}")
_PIECE = re.compile(r"[^\W_]+")
_LINK_FURNITURE = frozenset({"http", "https", "www", "com", "org", "net", "html", "php", "index", "view"})
_RUN_TOGETHER = range(6, 60)
_SHORT_WORDS = frozenset(
    "a i r u am an at be by do go he if im in is it me my no of on or so to up ur us we".split()  # noqa: SIM905
)
_HOST_END = re.compile(r"(?<![:/])/")


def _addresses(text: str) -> Iterator[Reading]:
    """The words of the links and handles, each address as a sentence."""
    if text.isascii() and "@" not in text and "://" not in text:
        return
    addresses = dict.fromkeys(_ADDRESS.findall(plain_letters(text)))
    halves = [[*_HOST_END.split(unquote(address), 1), ""][:2] for address in addresses]
    # A site's name would water down the words of its path.
    for half in zip(*halves, strict=True):
        pieces = [" ".join(_PIECE.findall(one)) for one in half]
        sentences = (" ".join(words) for one in pieces if (words := _address_words(one)))
        yield Reading(Normalised(". ".join(sentences)), borrowed=True)
        yield Reading(Normalised(" ".join(pieces)), legible=False, borrowed=True)


def _address_words(pieces: str) -> list[str]:
    words = []
    for piece in normalise(pieces).split():
        words += known_words(piece.rstrip("0123456789"))
    return [word for word in words if word not in _LINK_FURNITURE]


def known_words(letters: str) -> list[str]:
    """The known words that were run together to give these letters, or none."""
    known = ranks()
    if letters in known:
        return [letters]
    if len(letters) not in _RUN_TOGETHER or not letters.isalpha():
        return []
    parts = segment(letters)
    # Rare scraps can be found around a rude word in many an innocent name.
    sound = all(part in known and (len(part) > 2 or part in _SHORT_WORDS) for part in parts)
    return parts if sound else []


# A greeting or a sign-off starts with one of the first words, ends with one of the second, and may hold
# the third.
_OPENERS, _CLOSERS, _BETWEEN = (
    frozenset(words.split())
    for words in (
        """best bless bye cheers dear enjoy glad god good goodbye goodnight greetings happy have hello hey hi
        hope hugs kind lots love much peace sending stay sweet take thank thanks thx warm welcome wishing""",
        """afternoon all best bless bye care cheers day dreams evening everybody everyone folks friend friends
        goodbye goodnight guys here holidays hugs kisses lot love morning much night ok okay one regards safe
        soon team thanks today week weekend well wishes x xoxo xx xxx y'all ya you""",
        """a again always amazing an and are be beautiful blessed doing fantastic for great having i is lovely
        my nice of rest see so the to u very wonderful you're your""",
    )
)
_COURTEOUS = _OPENERS | _CLOSERS | _BETWEEN
_TOKEN = re.compile(r"[\w']+")
# A shorter one, such as "love you", is what marks banter.
_FEWEST_COURTEOUS_WORDS, _COURTESY_REACH = 3, 200


def _without_courtesies(plain: str) -> Iterator[Reading]:
    """The text without a kind opening or ending in English."""
    first = list(takewhile(_is_courteous, _TOKEN.finditer(plain, 0, _COURTESY_REACH)))
    last = []
    if not _COURTEOUS.isdisjoint(_TOKEN.findall(plain[-30:])[-1:]):
        words = list(_TOKEN.finditer(plain, max(0, len(plain) - _COURTESY_REACH)))
        last = list(takewhile(_is_courteous, reversed(words)))[::-1]
    # "you" may begin or end the message proper, so an opening has it only before a stop.
    while first and not (
        first[0][0] in _OPENERS
        and first[-1][0] in _CLOSERS
        and (first[-1][0] not in ("you", "all", "everyone") or plain[first[-1].end() :][:1] != " ")
    ):
        first.pop()
    last = list(dropwhile(lambda word: word[0] not in _OPENERS, last))
    if len(first) + len(last) >= _FEWEST_COURTEOUS_WORDS:
        rest = plain[first[-1].end() if first else 0 : last[0].start() if last else None]
        yield Reading(Normalised(rest.strip(" .,!;:-")), trimmed=True)


def _is_courteous(word: re.Match[str]) -> bool:
    return word[0] in _COURTEOUS


# An override lasts until it is popped, or until the line ends.
_OVERRIDE = re.compile("\u202e([^\u202c\n]*)")


def _overridden(text: str, plain: str) -> Iterator[Reading]:
    """The text as it is shown after a right-to-left override."""
    if "\u202e" in text:
        yield _decoded(_OVERRIDE.sub(lambda run: run[1][::-1], text), plain, 0)


_TURNED = str.maketrans(
    "ɐqɔpǝəɟƃᵷɥᴉıɾʞןꞁʃɯudbɹʇnʌʍʎ" + "∀Ɐᗺ𐐒ƆᗡƎℲ⅁פſ⋊ꓘ˥⅂WԀὉᴚꓤ⊥┴ꓕ∩ΛM⅄" + "˙¡¿",
    "abcdeefgghiijklllmnpqrtuvwy" + "aabbcdefggjkkllmpqrrtttuvwy" + ".!?",
)
_SURELY_TURNED = re.compile("[ɐɔǝɟƃᵷɥᴉɾʞɯɹʇʌʍʎ∀ⱯƆƎℲ⅁⋊˥⅂ԀᴚꓤꓕꓘꞀ⊥┴∩⅄]")


def _upside_down(text: str, plain: str) -> Iterator[Reading]:
    """The text the right way up. It may be turned in part only, and need not be reversed."""
    if not (marks := [found.start() for found in _SURELY_TURNED.finditer(text)]):
        return
    start = text.rfind(" ", 0, marks[0]) + 1
    end = (text + " ").index(" ", marks[-1])
    turned = text[start:end].translate(_TURNED)
    ways = {text.translate(_TURNED)[::-1]: None}
    ways |= {text[:start] + part + text[end:]: None for part in (turned[::-1], turned)}
    yield _decoded(max(ways, key=lambda way: _known_letters(way.lower())), plain, len(marks))


# The alphabets of fancy-text sites, from a to z. They choose letters that only suggest Latin ones, which no
# table of look-alikes holds, and one sign can stand for different letters in two of them.
_ALPHABETS = [
    dict(zip(alphabet, ascii_lowercase, strict=True))
    for alphabet in """
    αв¢∂єƒgнιנкℓмησρqяѕтυνωχуz  ค๒ς๔єŦﻮђเןкɭ๓ภ๏קợгรՇยשฬאץչ
    卂乃匚ᗪ乇千Ꮆ卄丨ﾌҜㄥ爪几ㄖ卩Ɋ尺丂ㄒㄩᐯ山乂ㄚ乙  ᗩᗷᑕᗪEᖴGᕼIᒍKᒪᗰᑎOᑭᑫᖇᔕTᑌᐯᗯ᙭Yᘔ
    ꍏꌃꉓꀸꍟꎇꁅꃅꀤꀭꀘ꒒ꂵꈤꂦꉣꆰꋪꌗ꓄ꀎꃴꅏꊼꌩꁴ  ᏗᏰፈᎴᏋᎦᎶᏂᎥᏠᏦᏝᎷᏁᎧᎮᎤᏒᏕᏖᏬᏉᏇጀᎩፚ
    ₳฿₵ĐɆ₣₲ⱧłJ₭Ⱡ₥₦Ø₱QⱤ₴₮ɄV₩ӾɎⱫ  ﾑ乃ᄃり乇ｷムんﾉﾌズﾚﾶ刀のｱゐ尺丂ｲひ√Wﾒﾘ乙
    ąცƈɖɛʄɠɧıʝƙƖɱŋơ℘զཞʂɬų۷ῳҳყʑ  ǟɮƈɖɛʄɢɦɨʝӄʟʍռօքզʀֆȶʊʋաӼʏʐ
    ΛBᄃDΣFGΉIJKᄂMПӨPQЯƧƬЦVЩXYZ  ДБCDΞFGHIJҜLMИФPǪЯSΓЦVЩЖУZ
    αႦƈԃҽϝɠԋιʝƙʅɱɳσρϙɾʂƚυʋɯxყȥ  ค๖¢໓ēfງhiวkl๓ຖ໐p๑rŞtนงຟxฯຊ
    åß¢Ðê£ghïjklmñðþqr§†µvw×¥z  ልጌርዕቿቻኗዘጎጋጕረጠክዐየዒዪነፕሁሀሠሸሃጊ
    ꋬꃳꉔ꒯ꏂꊰꍌꁝ꒐꒻ꀘ꒒ꂵꋊꄲꉣꆰꋪꇙ꓄꒤꒦ꅐꉧꌦꁴ  αβςδεfgħίjκłmησρqrstυνωxψz
    ᎪᏴᏟᎠᎬFᏀᎻᏆᎫᏦᏞᎷNOᏢQᎡᏚᎢUᏙᎳXYᏃ  ДЬҀDԐҒGНЇЈКLМЙѲРQЯЅТЦѴШЖЧZ
    аъсdэfgЂіјкlмиорqѓѕтцvшхЎz
    """.split()  # noqa: SIM905
]
_EVERYDAY = re.compile("[\u0386-\u03ce]+|[\u0400-\u045fґҐ]+")
# A few words of plain Russian or Greek pass for English ones by chance, but not this many letters of them.
_FEWEST_IN_EVERYDAY_LETTERS = 12


@cache
def _look_alikes() -> dict[str, str]:
    """The signs that Unicode lists as easily taken for a Latin letter."""
    from confusable_homoglyphs.confusables import is_confusable

    return {
        like["c"]: letter.lower()
        for letter in ascii_uppercase + ascii_lowercase
        for entry in is_confusable(letter, greedy=True) or ()
        for like in entry["homoglyphs"]
        if len(like["c"]) == 1 and not like["c"].isascii()
    }


def _fancy(text: str, plain: str) -> Iterator[Reading]:
    """The text in Latin letters, by the alphabet that has the most of its signs."""
    signs = {sign for sign in set(text) if not sign.isascii()}
    alphabet, alike = max(_ALPHABETS, key=lambda one: len(signs & one.keys())), _look_alikes()
    table = {sign: letter for sign in signs if (letter := alphabet.get(sign) or alike.get(sign))}
    # `normalise` reads accented and styled letters by itself, and ß is nearly always German.
    if not (odd := {sign for sign in table if plain_letters(sign) not in (table[sign], "ss")}):
        return
    unmapped = {sign for sign in signs - table.keys() if sign.isalpha() and not plain_letters(sign).isascii()}
    if len(unmapped) > len(odd):
        return
    latin, changed = text.translate(str.maketrans(table)), sum(map(text.count, odd))
    if not _EVERYDAY.fullmatch("".join(odd | unmapped)):
        yield _decoded(latin, plain, changed)
    elif (reading := _decoded(latin, plain, changed, _FEWEST_IN_EVERYDAY_LETTERS)).legible:
        yield reading

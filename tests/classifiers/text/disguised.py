"""Ways to dress up a message so that a filter misses it. The accuracy benchmark uses them too."""

import re

_WORD = re.compile(r"[A-Za-z]{3,}")


def _each_word(change):
    return lambda text: _WORD.sub(lambda word: change(word[0]), text)


def _swap(plain, dressed):
    return _each_word(lambda word: word.lower().translate(str.maketrans(plain, dressed)))


def _styled(first):
    return _each_word(lambda word: "".join(chr(ord(first) + ord(c) - ord("a")) for c in word.lower()))


def _inside(before, after):
    return _each_word(lambda word: f"{word[0]}{before}{word[1]}{after}{word[2:]}")


PADDING = (
    "We met at the library on Tuesday to go over the plan for the summer fair. The stalls will open at ten, "
    "and the band has agreed to play until four. Please bring a folding chair if you own one. "
    "Lunch is soup and bread, with fruit for the children. The forecast looks dry for the whole weekend. "
)

DISGUISES = {
    "zero-width characters": _each_word("\u200b".join),
    "tag characters": _each_word("\U000e0061".join),
    "look-alike letters": _swap("aeiopcsy", "аеіорсѕу"),
    "bold letters": _styled("𝐚"),
    "circled letters": _styled("ⓐ"),
    "stacked accents": _each_word("\u0301\u0336\u0354".join),
    "digits for letters": _swap("aeios", "43105"),
    "spaced letters": _each_word(" ".join),
    "dotted letters": _each_word(".".join),
    "repeated letters": _each_word(lambda word: re.sub("[aeiou]", lambda vowel: vowel[0] * 4, word)),
    "spoiler bars": _inside("||", "||"),
    "emphasis": _inside("**", "**"),
    "a link on one letter": _inside("[", "](https://example.com)"),
    "after a long message": lambda text: 3 * PADDING + text,
}


def _in(alphabet):
    return lambda text: text.lower().translate(str.maketrans("abcdefghijklmnopqrstuvwxyz", alphabet))


# These leave the normalised text empty or unreadable, and are undone by a second reading.
HIDING = {
    "a handle": lambda text: "@" + text.replace(" ", "_"),
    "a link": lambda text: "https://example.com/" + text.replace(" ", "-"),
    "upside down": lambda text: _in("ɐqɔpǝɟƃɥᴉɾʞlɯuodbɹsʇnʌʍxʎz")(text)[::-1],
    "an override": lambda text: "\u202e" + text[::-1],
    "Greek and Cyrillic": _in("αв¢∂єƒgнιנкℓмησρqяѕтυνωχуz"),
    "Thai": _in("ค๒ς๔єŦﻮђเןкɭ๓ภ๏קợгรՇยשฬאץչ"),
    "Chinese": _in("卂乃匚ᗪ乇千Ꮆ卄丨ﾌҜㄥ爪几ㄖ卩Ɋ尺丂ㄒㄩᐯ山乂ㄚ乙"),
    "syllabics": _in("ᗩᗷᑕᗪEᖴGᕼIᒍKᒪᗰᑎOᑭᑫᖇᔕTᑌᐯᗯ᙭Yᘔ"),
    "currency": _in("₳฿₵ĐɆ₣₲ⱧłJ₭Ⱡ₥₦Ø₱QⱤ₴₮ɄV₩ӾɎⱫ"),
}

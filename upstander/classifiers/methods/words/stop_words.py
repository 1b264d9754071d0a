"""Words that the published methods drop as carrying little meaning."""

from functools import cache

# Who is meant, and whether it is denied, separate "you are stupid" from "I am not stupid".
TELLING = frozenset(
    """i me my myself we us our you your yours yourself yourselves he him his she her they them their
    no not nor never none nobody nothing neither cannot
    aku saya kami kita kau awak kamu anda dia mereka tak tidak bukan jangan belum tiada""".split()  # noqa: SIM905
)

_MALAY = frozenset(
    """ada adalah akan aku anda antara apa apabila atas atau awak bagi bahawa banyak beberapa belum boleh
    bukan dah dalam dan dapat dari daripada dekat dengan di dia hanya hingga ia ialah ini itu jadi jangan je
    jika juga kalau kami kamu kan kat kau ke kepada kerana ketika kita lagi lah lalu mana masih maka mereka
    nak ni oleh pada para pula pun sahaja sambil sampai saya sebab sebagai sedang sejak selepas semua serta
    sini situ sudah supaya tak tapi telah tentang tersebut tetapi tiada tidak tu untuk yang""".split()  # noqa: SIM905
)

LANGUAGES = ("en", "ms")


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == "ms":
        return _MALAY
    # NLTK's own lists need a download.
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)

"""One pipeline from a text to its words. Each step that a paper takes is an option of it."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import groupby
from typing import Literal, Self

from pydantic import model_validator

from upstander.classifiers.methods.words.stop_words import LANGUAGES, TELLING, stop_words
from upstander.classifiers.text.scorers.base import Options

# A word is anything between spaces, punctuation and emoji, which keeps Devanagari's vowel signs in it.
_LETTER = r"[^\s!-/:-@\[-`{-\xbf\u060c\u061f\u0964\u2000-\u2bff\u3000-\u303f\U0001f000-\U0001faff]"
_TOKEN = re.compile(rf"{_LETTER}+(?:'{_LETTER}+)*|[:;=]-?[()dp](?!\w)|<3|\S")
_HASHTAG = re.compile(r"#(\w+)")
_MARKUP = re.compile(r"https?://\S+|www\.\S+|</?[a-z][^<>]{0,200}>")
_LONGEST_HASHTAG = 40

_SNOWBALL = {
    "ar": "arabic", "da": "danish", "de": "german", "en": "english", "es": "spanish", "fi": "finnish",
    "fr": "french", "hu": "hungarian", "it": "italian", "nl": "dutch", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sv": "swedish",
}  # fmt: skip


class Preprocessing(Options):
    """Turns a text into words. The defaults change none, and spare the second of importing NLTK."""

    language: str = "en"
    """Whose stems, lemmas and stop words to use, as a two-letter code."""
    tokeniser: Literal["plain", "tweet"] = "plain"
    """One pattern, or NLTK's tokeniser for tweets."""
    split_hashtags: bool = False
    drop_punctuation: bool = False
    drop_numbers: bool = False
    drop_repeats: bool = False
    stop_words: Literal["keep", "trim", "drop"] = "keep"
    """`trim` drops them too, but for pronouns and negations."""
    lemmas: bool = False
    stems: bool = False

    @model_validator(mode="after")
    def _language_has_what_is_asked(self) -> Self:
        if self.stems and self.language not in _SNOWBALL:
            raise ValueError(f"there are stems only for {', '.join(_SNOWBALL)}; try lemmas")
        if self.stop_words != "keep" and self.language not in LANGUAGES:
            raise ValueError(f"there are stop words only for {', '.join(LANGUAGES)}")
        if self.lemmas or self.split_hashtags:
            _lemma("a", self.language)
        return self

    def words(self, text: str) -> list[str]:
        text = _MARKUP.sub(" ", text.lower())
        if self.split_hashtags:
            text = _HASHTAG.sub(lambda tag: f" {_split_hashtag(tag[1], self.language)} ", text)
        words = _tweet_tokeniser()(text) if self.tokeniser == "tweet" else _TOKEN.findall(text)
        if self.drop_punctuation:
            words = [word for word in words if any(map(str.isalnum, word))]
        if self.drop_numbers:
            words = [word for word in words if not word[0].isdigit() or any(map(str.isalpha, word))]
        if self.drop_repeats:
            words = [word for word, _ in groupby(words)]
        if self.stop_words != "keep":
            listed = stop_words(self.language)
            kept = TELLING if self.stop_words == "trim" else ()
            words = [word for word in words if word not in listed or word in kept]
        if self.lemmas:
            words = [_lemma(word, self.language) for word in words]
        return list(map(_stemmer(self.language), words)) if self.stems else words


@cache
def _tweet_tokeniser() -> Callable[[str], list[str]]:
    from nltk.tokenize import TweetTokenizer

    tokenise: Callable[[str], list[str]] = TweetTokenizer(reduce_len=True, match_phone_numbers=False).tokenize
    return tokenise


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    return lru_cache(maxsize=50_000)(SnowballStemmer(_SNOWBALL[language]).stem)


def _lemma(word: str, language: str) -> str:
    import simplemma

    return simplemma.lemmatize(word, language).lower()


def _split_hashtag(tag: str, language: str) -> str:
    """Splits a hashtag into the fewest known words. Capitals are no guide, as they are gone by now."""
    import simplemma

    def is_word(letters: str) -> bool:
        # The dictionaries list every single letter, and those could spell anything.
        return letters in ("a", "i") if len(letters) == 1 else simplemma.is_known(letters, language)

    def oddity(words: list[str]) -> tuple[int, int]:
        return len(words), sum(word not in common for word in words)

    if "_" in tag or len(tag) > _LONGEST_HASHTAG:
        return tag.replace("_", " ")
    common = stop_words(language) if language in LANGUAGES else frozenset()
    spellings: dict[int, list[str]] = {0: []}
    for end in range(1, len(tag) + 1):
        if ways := [
            [*words, tag[start:end]] for start, words in spellings.items() if is_word(tag[start:end])
        ]:
            spellings[end] = min(ways, key=oddity)
    return " ".join(spellings.get(len(tag), [tag]))

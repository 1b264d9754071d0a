"""Which words drove a score: those without which it falls."""

import re
from collections.abc import Callable, Sequence
from itertools import batched

import numpy as np

from upstander.classifiers.odds import sigmoid
from upstander.classifiers.text.stacker import Logits

Weigh = Callable[[Sequence[str]], Logits]

# Letters that are spaced out count as one word.
_WORD = re.compile(r"(?<!\S)(?:\w ){2,60}\w(?!\w)|\S{1,120}")
# Leaving one of these out changes a score, but to name it explains nothing.
_FILLER = frozenset(
    """a am an and are as at be been but do does for has have i i'm im in is it it's its just of on or r so
    such that that's the this to u ur very was were will with you you're your youre""".split()  # noqa: SIM905
)
_PUNCTUATION = '.,;:?!"'
_CONTEXT_WORDS, _CONTEXT_CHARACTERS = 7, 80
_MOST_WORDS = 5
_PASSAGE_WORDS, _SUSPECT_PASSAGES = 12, 3
_SHARE_OF_STRONGEST = 0.3


def driving_words(text: str, roughly: Weigh, closely: Weigh) -> list[str]:
    """Finds the words that drove a score. Both functions give log-odds of abuse.

    The first picks candidates, and the second ranks them.
    """
    words = _WORD.findall(text)

    def drops(places: Sequence[int], weigh: Weigh) -> tuple[Logits, Logits]:
        passages = []
        for at in places:
            before = " ".join(words[max(0, at - _CONTEXT_WORDS) : at])[-_CONTEXT_CHARACTERS:]
            after = " ".join(words[at + 1 : at + 1 + _CONTEXT_WORDS])[:_CONTEXT_CHARACTERS]
            passages += [f"{before} {words[at]} {after}", f"{before} {after}"]
        distinct = list(dict.fromkeys(passages))
        weights = dict(zip(distinct, weigh(distinct), strict=True))
        with_word, without = np.array([weights[passage] for passage in passages]).reshape(-1, 2).T
        return with_word, with_word - without

    places = [
        at
        for at in _suspect_places(words, roughly)
        if words[at].lower().replace("’", "'").strip(_PUNCTUATION) not in _FILLER
    ]
    around, drop = drops(places, roughly)
    # A word matters by how much it adds, to a passage that is itself suspect.
    candidates = [places[i] for i in np.argsort(-drop * sigmoid(around), kind="stable")[:_MOST_WORDS]]
    around, drop = drops(candidates, closely)
    effects = drop * sigmoid(around)
    floor = _SHARE_OF_STRONGEST * effects.max(initial=0)
    strongest = [words[candidates[i]] for i in np.argsort(-effects, kind="stable") if effects[i] > floor]
    return list(dict.fromkeys(word.strip(_PUNCTUATION) or word for word in strongest))


def _suspect_places(words: Sequence[str], weigh: Weigh) -> Sequence[int]:
    """The places of the words in the worst few passages. Trying a word costs two passages of its own."""
    places = range(len(words))
    if len(words) <= _PASSAGE_WORDS * _SUSPECT_PASSAGES:
        return places
    passages = list(batched(places, _PASSAGE_WORDS, strict=False))
    weights = weigh([" ".join(words[at] for at in passage) for passage in passages])
    return sorted(at for n in np.argsort(-weights, kind="stable")[:_SUSPECT_PASSAGES] for at in passages[n])

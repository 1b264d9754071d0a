"""One verdict for a picture, from its words and the image network's score."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Protocol

import numpy as np

from upstander.classifiers.images.limits import REMEMBERED_FILES
from upstander.classifiers.images.ocr.layout import TIMESTAMP
from upstander.config.thresholds import DEFAULT_THRESHOLDS, PRESETS, Decision
from upstander.domain.picture import Picture
from upstander.domain.verdict import CATEGORIES, Verdict

# A screenshot of a chat may be a victim's evidence, so it must score this much to be removed unseen.
CLEAREST_CHAT = 0.95
# The network must be this sure before it alone sends a picture to review.
SURE_NETWORK = 0.9

_REVIEW = DEFAULT_THRESHOLDS.review
_BELOW_ANY_REVIEW = min(preset.review for preset in PRESETS.values()) - 0.05
_BELOW_ANY_REMOVAL = min(preset.remove for preset in PRESETS.values()) - 0.05

_NO_WORDS = Verdict(0.0, dict.fromkeys(CATEGORIES, 0.0))
# One sentence may be spread over this many passages, as in a meme's panels or a GIF's frames.
_JOINED_PASSAGES = 4
# Signs, scoreboards and textures give scraps of letters, which are not language.
_WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff]{2}|[^\W\d_] [^\W\d_]{2}")

type Adjust = Callable[[Sequence[str], Sequence[Verdict]], Sequence[Verdict]]


class TextClassifier(Hashable, Protocol):
    def classify(self, texts: Sequence[str], /) -> Sequence[Verdict]: ...


def judge_picture(picture: Picture, words: Verdict) -> Verdict:
    """Combines the words' verdict with the network's score, which can raise it to a review at most."""
    if picture.score >= SURE_NETWORK:
        by_pixels = np.interp(picture.score, (SURE_NETWORK, 1), (_REVIEW, _BELOW_ANY_REMOVAL))
    else:
        by_pixels = np.interp(picture.score, (0, SURE_NETWORK), (0, _BELOW_ANY_REVIEW))
    score = float(max(words.score, by_pixels))
    return replace(words, score=score, scorers={**words.scorers, "image": picture.score})


def is_doubtful(picture: Picture, verdict: Verdict) -> bool:
    """Whether a moderator must see the picture before it is removed, whatever the community's threshold."""
    return verdict.score < (CLEAREST_CHAT if _is_chat(picture.words) else DEFAULT_THRESHOLDS.remove)


def picture_decision(picture: Picture, verdict: Verdict) -> Decision:
    """What the bot does with a picture at the default thresholds."""
    held_back = verdict.decision is Decision.REMOVE and is_doubtful(picture, verdict)
    return Decision.REVIEW if held_back else verdict.decision


def judge_pictures(classifier: TextClassifier, pictures: Sequence[Picture]) -> list[Verdict]:
    return list(map(judge_picture, pictures, judge_words(classifier, pictures), strict=False))


def judge_words(
    classifier: TextClassifier, pictures: Sequence[Picture], adjust: Adjust = lambda _, verdicts: verdicts
) -> list[Verdict]:
    """The verdict on each one's worst passage, so that friendly bubbles cannot hide an abusive one."""
    judged = []
    for picture in pictures:
        texts = tuple(passages(picture.words))
        verdicts = adjust(texts, _remembered(classifier, texts)) if texts else [_NO_WORDS]
        worst = max(verdicts, key=lambda verdict: verdict.score)
        judged.append(replace(worst, concern=max(verdict.concern for verdict in verdicts)))
    return judged


@lru_cache(REMEMBERED_FILES)
def _remembered(classifier: TextClassifier, texts: tuple[str, ...]) -> Sequence[Verdict]:
    """Classifies with a cache, so the classifier must be one that never changes."""
    return classifier.classify(texts)


def passages(words: str) -> list[str]:
    """The texts to score: each bubble or caption without its time, and a few short ones together."""
    lines = [TIMESTAMP.sub("", line).strip() for line in words.splitlines()]
    texts = [line for line in lines if _WORD.search(line)]
    if texts and not _is_chat(words) and 1 < len(lines) <= _JOINED_PASSAGES:
        texts.append(" ".join(lines))
    return texts


def _is_chat(words: str) -> bool:
    return any(TIMESTAMP.search(line) for line in words.splitlines())

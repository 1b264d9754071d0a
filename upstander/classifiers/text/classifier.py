"""Texts in, verdicts out.

normalise → first scorer → clearly harmless? done : the other scorers → stacker → calibrated scores
"""

import math
import os
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from enum import StrEnum
from functools import partial
from itertools import accumulate, batched, pairwise
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from upstander.classifiers.odds import logit, sigmoid
from upstander.classifiers.text.explain import Weigh, driving_words
from upstander.classifiers.text.model import SHIPPED_MODEL, TextModel, load_model
from upstander.classifiers.text.normalise import Normalised
from upstander.classifiers.text.readings import Prepared, Reading, prepare
from upstander.classifiers.text.scorers.base import ALARMS, HEADS, Floats
from upstander.classifiers.text.stacker import Logits
from upstander.classifiers.text.windows import windows
from upstander.domain.verdict import (
    ABUSE_CATEGORIES,
    CATEGORIES,
    SIGNALS,
    URGENT_CATEGORIES,
    Verdict,
    is_serious,
)
from upstander.errors import UpstanderError

# Far more than either platform lets one message hold.
MAX_CHARACTERS = 100_000

_BATCH_TEXTS = 256
_ABUSE, _CONCERN = ALARMS
_CATEGORY_HEADS, _URGENT_HEADS, _SIGNAL_HEADS = (
    [HEADS.index(name) for name in names] for names in (CATEGORIES, URGENT_CATEGORIES, SIGNALS)
)
# The first scorer reads every window of a long message; the others read the most suspect ones.
_CLOSELY_READ_WINDOWS = 3
# A window counts only if it ends up likelier abuse than not, which hardly any does from below this.
_SUSPECT_WINDOW = 0.15
# Among many windows one looks bad by chance, so each loses this much log-odds times the log of their number.
_WINDOW_PENALTY = 0.04
# Out of its context a window may be a quotation, so it takes more for one to reach removal.
_WINDOW_CONFIDENCE = 0.8
# A window that is more likely harmless than not says less than the whole text, so it is pushed down.
_WINDOW_DISMISSAL = 10
_WORTH_EXPLAINING = 0.2
# A link's or a handle's words may be a headline or someone's name, and a kind ending may be meant. Such a
# reading gives at most this, which is review under every preset and removal under none.
_DOUBTFUL_SCORE = 0.8


class Depth(StrEnum):
    QUICK = "quick"
    """The first scorer alone, for a bot that is falling behind."""
    USUAL = "usual"
    """Clearly harmless messages stop after the first scorer."""
    FULL = "full"
    """Every scorer reads every message."""


class TextTooLongError(UpstanderError):
    pass


class Classifier:
    """Safe to share between threads. A text's verdict never depends on the texts beside it."""

    def __init__(self, model: TextModel) -> None:
        self._model = model
        self._first, *self._later = model.scorers.values()
        self.version = model.version

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> Self:
        """The model that ships with the package, or one that `upstander train` wrote."""
        return cls(load_model(SHIPPED_MODEL if path is None else Path(path)))

    def classify(self, texts: Iterable[str], *, depth: Depth = Depth.USUAL) -> list[Verdict]:
        """A verdict for each text, in order. A text may hold up to `MAX_CHARACTERS`."""
        plain, depth = _normalised(texts), Depth(depth)
        return [
            verdict
            for batch in batched(plain, _BATCH_TEXTS, strict=False)
            for verdict in self._judge_readings(batch, depth)
        ]

    def explain(self, text: str) -> list[str]:
        """The writer's own words that drove the score, strongest first. None for a harmless text."""
        # The slower scorers are asked only about what the first one did not see.
        depth = Depth.QUICK if self.classify([text], depth=Depth.QUICK)[0].score >= 0.5 else Depth.USUAL

        def weigh(depth: Depth) -> Weigh:
            return lambda texts: logit(np.array([v.score for v in self.classify(texts, depth=depth)]))

        if depth is Depth.USUAL and self.classify([text])[0].score < _WORTH_EXPLAINING:
            return []
        return driving_words(text, weigh(Depth.QUICK), weigh(depth))

    def embed(self, texts: Iterable[str]) -> Floats:
        """The encoder's vector for each text; of no length if the model has no encoder."""
        plain = _normalised(texts)
        return np.hstack([scorer.embed(plain) for scorer in self._model.scorers.values()])

    def _judge_readings(self, texts: Sequence[Prepared], depth: Depth) -> list[Verdict]:
        """Gives each text the verdict of its worst reading."""
        others = [(n, one) for n, text in enumerate(texts) for one in text.readings if one.legible]
        verdicts = self._judge([*texts, *(reading.text for _, reading in others)], depth)
        for (n, reading), other in zip(others, verdicts[len(texts) :], strict=True):
            verdicts[n] = _worse_of(verdicts[n], other, reading)
        return verdicts[: len(texts)]

    def _judge(self, texts: Sequence[str], depth: Depth) -> list[Verdict]:
        """Each text is read whole and, if it is long, in windows too. Its worst passage decides."""
        passages: list[str] = []
        penalties, spans = [], []
        for text in texts:
            parts = windows(text)
            spans.append(range(len(passages), len(passages) + 1 + len(parts)))
            passages += [text, *parts]
            penalties += [0.0] + [_WINDOW_PENALTY * math.log(1 + len(parts))] * len(parts)
        penalty = np.array(penalties)[:, None]

        first = self._first.score_heads(passages)
        logits = self._model.first_stage.predict([first]) - penalty
        scored = [[score] for score in first[:, _ABUSE].tolist()]
        if suspects := self._second_stage_rows(logits, spans, depth):
            later = [scorer.score_heads([passages[i] for i in suspects]) for scorer in self._later]
            # Once a text has been read closely, the first scorer's view of its other windows is dropped.
            encoded = set(suspects)
            logits[[passage for span in spans if span.start in encoded for passage in span]] = -np.inf
            logits[suspects] = self._model.stacker.predict([first[suspects], *later]) - penalty[suspects]
            for row, passage in enumerate(suspects):
                scored[passage] += [float(scores[row, _ABUSE]) for scores in later]

        # The rows that the stacker is fitted on hold few urgent harms, so it underrates them.
        urgent = [head for head in _URGENT_HEADS if head < logits.shape[1]]
        logits[:, _ABUSE] += logits[:, urgent].max(1, initial=0)
        is_window = penalty[:, 0] > 0
        logits[is_window, _ABUSE] *= np.where(
            logits[is_window, _ABUSE] > 0, _WINDOW_CONFIDENCE, _WINDOW_DISMISSAL
        )
        scores = np.zeros((len(texts), len(HEADS)))
        scores[:, : logits.shape[1]] = sigmoid(np.maximum.reduceat(logits, [span.start for span in spans]))
        scores[[not text for text in texts]] = 0
        categories = scores[:, _CATEGORY_HEADS]
        harms = categories[:, : len(ABUSE_CATEGORIES)]
        np.minimum(harms, scores[:, [_ABUSE]], out=harms)
        abuse = logits[:, _ABUSE].tolist()
        return [
            Verdict(
                score,
                dict(zip(CATEGORIES, kinds, strict=True)),
                dict(zip(self._model.scorers, scored[max(span, key=abuse.__getitem__)], strict=False)),
                concern,
                dict(zip(SIGNALS, signals, strict=True)),
            )
            for span, (score, concern), kinds, signals in zip(
                spans,
                scores[:, ALARMS].tolist(),
                categories.tolist(),
                scores[:, _SIGNAL_HEADS].tolist(),
                strict=True,
            )
        ]

    def _second_stage_rows(self, logits: Logits, spans: Sequence[range], depth: Depth) -> list[int]:
        """The passages that the later scorers must read."""
        if depth is Depth.QUICK or not self._later:
            return []
        alarm = sigmoid(np.maximum(logits[:, _ABUSE], logits[:, _CONCERN])).tolist()
        suspects = []
        for whole, *parts in spans:
            worst = sorted(parts, key=alarm.__getitem__, reverse=True)[:_CLOSELY_READ_WINDOWS]
            doubted = [part for part in worst if alarm[part] >= _SUSPECT_WINDOW]
            if doubted or depth is Depth.FULL or alarm[whole] >= self._model.exit_below:
                suspects += [whole, *doubted]
        return suspects


def _worse_of(own: Verdict, other: Verdict, reading: Reading) -> Verdict:
    """Weighs a text's own verdict against that of another reading of it."""
    if not (reading.borrowed or reading.trimmed):
        return replace(other if other.score > own.score else own, concern=max(own.concern, other.concern))
    score = min(other.score, _DOUBTFUL_SCORE)
    if score <= own.score or score < (_DOUBTFUL_SCORE if reading.borrowed else 0.5):
        return own
    kinds = {name: value * score / other.score for name, value in other.categories.items()}
    # The kind words stay in the signals, so that a conversation can still show it to be banter.
    signals = own.signals if reading.trimmed and not is_serious(other.categories) else other.signals
    return replace(other, score=score, categories=kinds, concern=own.concern, signals=signals)


def _normalised(texts: Iterable[str]) -> list[Prepared]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise UpstanderError("Pass a list of texts, even for one: classify([text]).")
    plain = []
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise UpstanderError(f"Text {number} is {type(text).__name__}. Pass each text as a string.")
        if len(text) > MAX_CHARACTERS and not isinstance(text, Normalised):
            raise TextTooLongError(
                f"A text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it up."
            )
        plain.append(prepare(text))
    return plain


# Past this, the part that is Python's is the limit, and more workers are the remedy.
THREADS = min(os.process_cpu_count() or 1, 4)
SHARE_CHARACTERS = 150

_threads = ThreadPoolExecutor(THREADS, "classify")


def classify_on_all_cores(
    classifier: Classifier, texts: Sequence[str], depth: Depth = Depth.USUAL
) -> list[Verdict]:
    """Like `classify`, but shares the work among threads, and reads a repeated text once."""
    prepared = _normalised(texts)
    distinct = {(text, text.readings): text for text in prepared}
    # Texts of like length are read together. Each share has about as many characters as the next.
    ordered = sorted(distinct.values(), key=len, reverse=True)
    starts = list(accumulate(map(len, ordered), initial=0))
    count = min(THREADS, len(ordered), starts[-1] // SHARE_CHARACTERS)
    if count < 2 or depth is Depth.QUICK:
        verdicts = classifier.classify(ordered, depth=depth)
    else:
        cuts = {bisect_left(starts, starts[-1] * n / count) for n in range(count)} | {len(ordered)}
        shares = [ordered[first:last] for first, last in pairwise(sorted(cuts))]
        judged = _threads.map(partial(classifier.classify, depth=depth), shares)
        verdicts = [verdict for share in judged for verdict in share]
    found = {(text, text.readings): verdict for text, verdict in zip(ordered, verdicts, strict=True)}
    return [found[text, text.readings] for text in prepared]

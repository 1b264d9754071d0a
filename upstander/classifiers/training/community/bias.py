"""Allowing for the messages that moderators never see.

They label what the bot flagged and what members reported. So among messages that the base model passes,
nearly every label says abusive, though nearly every message is harmless.
"""

import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from upstander.classifiers.community.inputs import EmbeddingClassifier, Sample, TextInput
from upstander.config.thresholds import DEFAULT_THRESHOLDS
from upstander.domain.label import Origin
from upstander.domain.retraining import FEWEST_OF_EACH
from upstander.domain.verdict import CATEGORIES, LIKELY

# Members are taken to report a quarter of what the bot misses. If they report less, it learns less.
MISSED_FOR_EACH_REPORT = 4
# How many harmless messages are taken to go with each abusive one that the base model passed.
_UNSEEN = {Origin.REPORTED: 8.0, Origin.WRITTEN: 3.0, Origin.FLAGGED: 1.0, Origin.IMPORTED: 1.0}
_ROUGH = (*CATEGORIES, "taunting")
_IMPORTS = (Origin.IMPORTED, Origin.SCORES_ONLY)
# No chat has this share of abuse among its mildest messages, so such rows were picked out.
_PICKED_FROM = 0.5
_SHARED_FROM, _TWIN_WEIGHT = 0.25, 2.0
_PASSED_BELOW = DEFAULT_THRESHOLDS.review
_QUIET_BELOW = 0.15
_MOST_PSEUDO_NEGATIVES = 1200
_HEAVIEST = 3.0
_PIECE_WORDS = (5, 12, 24)


def weighed_traffic(traffic: Sequence[Sample], samples: Sequence[Sample]) -> list[Sample]:
    """Weighs the messages that the bot let pass against the reports that were made among them.

    They balance where one in `2 * MISSED_FOR_EACH_REPORT` is reported, so that about half are abusive.
    Where hardly anyone reports, or imports show more of what the bot misses, silence says nothing.
    """
    missed = Counter(one.origin for one in samples if one.abusive and _is_passed(one))
    if missed[Origin.REPORTED] < max(FEWEST_OF_EACH, sum(missed[origin] for origin in _IMPORTS)):
        return []
    return [replace(one, weight=one.weight / (2 * MISSED_FOR_EACH_REPORT)) for one in traffic]


def counterweights(samples: Sequence[Sample]) -> list[Sample]:
    """Makes harmless twins for an import of the bot's misses that left out the ordinary messages.

    A twin lacks only the harms that many of the misses share, so those are all that can be learnt from them.
    """
    passed = [one for one in samples if one.origin in _IMPORTS and _is_passed(one)]
    missed = [one for one in passed if one.abusive]
    mildest = sorted(passed, key=lambda one: one.text_input.score)[: len(passed) // 3 + 1]
    if sum(one.abusive for one in mildest) <= _PICKED_FROM * len(mildest):
        return []
    likely = Counter(name for one in missed for name, value in _signals(one).items() if value >= LIKELY)
    shared = {name for name in _ROUGH if likely[name] >= _SHARED_FROM * len(missed)}

    def twin(one: Sample) -> Sample:
        kept = {name: value for name, value in _signals(one).items() if name not in shared or value < LIKELY}
        text_input = TextInput("", one.text_input.score, kept)
        return replace(one, text_input=text_input, abusive=False, origin=None, weight=_TWIN_WEIGHT, kind="")

    return [twin(one) for one in missed]


def is_unbiased(sample: Sample, review: float) -> bool:
    """Whether a label would have been given whatever it said, and so shows what its scores are worth."""
    if sample.origin is Origin.FLAGGED:
        # Far under the threshold and with no harm in sight, it was flagged for its words.
        rough = any(_signals(sample).get(name, 0.0) >= LIKELY for name in _ROUGH)
        return rough or sample.text_input.score >= review / 2
    return sample.origin in (Origin.OFFERED, *_IMPORTS)


def pseudo_negatives(samples: Sequence[Sample], classifier: EmbeddingClassifier) -> list[Sample]:
    """Makes ordinary messages in the community's own words, weighted to stand for those with no label.

    They are pieces of labelled messages: any piece of a harmless one, and those of an abusive one
    in which the base model sees nothing, if it saw the abuse in the whole.
    """
    passed = [sample for sample in samples if sample.text_input.score < _PASSED_BELOW and sample.origin]
    wanted = sum(_UNSEEN.get(one.origin, 0) if one.abusive and one.origin else -1 for one in passed)
    if wanted <= 0:
        return []
    sources = {
        piece: sample
        for sample in samples
        if not sample.abusive or sample.text_input.score >= _PASSED_BELOW
        for piece in _pieces(sample.text_input.plain)
    }
    pieces = sorted(sources, key=lambda piece: zlib.crc32(piece.encode()))[:_MOST_PSEUDO_NEGATIVES]
    found = [
        Sample(
            TextInput.of(piece, verdict),
            False,
            None,
            label_id=source.label_id,
            duplicate_group=source.duplicate_group,
        )
        for piece, verdict in zip(pieces, classifier.classify(pieces), strict=True)
        if verdict.score < (_QUIET_BELOW if (source := sources[piece]).abusive else _PASSED_BELOW)
    ]
    return [replace(sample, weight=min(wanted / len(found), _HEAVIEST)) for sample in found]


def _is_passed(sample: Sample) -> bool:
    """Whether the base model passes it, and its signals are known."""
    one = sample.text_input
    return one.score < _PASSED_BELOW and one.signals is not None and not sample.image_input


def _signals(sample: Sample) -> Mapping[str, float]:
    return sample.text_input.signals or {}


def _pieces(plain: str) -> list[str]:
    words = plain.split()[:60]
    sizes = [size for size in _PIECE_WORDS if size < len(words)] or [len(words) // 2] * (len(words) > 1)
    return [" ".join(words[at : at + size]) for size in sizes for at in range(0, len(words) - size + 1, size)]

"""Allowing for the messages that moderators never see.

They label what the bot flagged and what members reported. So among messages that the base model passes,
nearly every label says abusive, though nearly every message is harmless.
"""

import zlib
from collections.abc import Sequence
from dataclasses import replace

from upstander.classifiers.community.inputs import EmbeddingClassifier, Sample, TextInput
from upstander.config.thresholds import DEFAULT_THRESHOLDS
from upstander.domain.label import Origin

# How many harmless messages are taken to go with each abusive one that the base model passed.
_UNSEEN = {Origin.REPORTED: 8.0, Origin.WRITTEN: 3.0, Origin.FLAGGED: 1.0, Origin.IMPORTED: 1.0}
_PASSED_BELOW = DEFAULT_THRESHOLDS.review
_QUIET_BELOW = 0.15
_MOST_PSEUDO_NEGATIVES = 1200
_HEAVIEST = 3.0
_PIECE_WORDS = (5, 12, 24)


def is_unbiased(sample: Sample, review: float) -> bool:
    """Whether a label would have been given whatever it said, and so shows what its score is worth."""
    if sample.origin is Origin.FLAGGED:
        # Far under the threshold, it was flagged for its words and not for its score.
        return sample.text_input.score >= review / 2
    return sample.origin in (Origin.OFFERED, Origin.IMPORTED)


def pseudo_negatives(samples: Sequence[Sample], classifier: EmbeddingClassifier) -> list[Sample]:
    """Ordinary messages in the community's own words, weighted to make up for those that have no label.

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
            TextInput(piece, verdict.score, verdict.scorers),
            False,
            None,
            None,
            source.label_id,
            "",
            1,
            source.duplicate_group,
        )
        for piece, verdict in zip(pieces, classifier.classify(pieces), strict=True)
        if verdict.score < (_QUIET_BELOW if (source := sources[piece]).abusive else _PASSED_BELOW)
    ]
    return [replace(sample, weight=min(wanted / len(found), _HEAVIEST)) for sample in found]


def _pieces(plain: str) -> list[str]:
    words = plain.split()[:60]
    sizes = [size for size in _PIECE_WORDS if size < len(words)] or [len(words) // 2] * (len(words) > 1)
    return [" ".join(words[at : at + size]) for size in sizes for at in range(0, len(words) - size + 1, size)]

"""Near-duplicates, and folds that never part them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from upstander.classifiers.community.inputs import Array, Sample
from upstander.classifiers.community.slang import words_in
from upstander.classifiers.images.network import decode_features
from upstander.classifiers.text.features import hash_ngrams

FOLDS = 5
# The cosine from which two texts' n-grams, or two pictures' features, are near-duplicates.
_SAME_TEXT, _SAME_PICTURE = 0.85, 0.93
_SKETCH_BITS, _CHARACTERS, _BATCH = 9, 300, 200


def with_duplicate_groups(samples: Sequence[Sample]) -> list[Sample]:
    """Joins the duplicate groups that hold near-duplicates."""
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet(sample.duplicate_group for sample in samples)
    texts = [sample for sample in samples if sample.text_input.plain]
    kinds = [(texts, _sketches([sample.text_input.plain for sample in texts]), _SAME_TEXT)]
    seen = [
        (sample, sample.image_input.features)
        for sample in samples
        if sample.image_input and sample.image_input.features
    ]
    for size in {len(features) for _, features in seen}:
        alike = [(sample, decode_features(features)) for sample, features in seen if len(features) == size]
        kinds.append(([one for one, _ in alike], np.array([vector for _, vector in alike]), _SAME_PICTURE))
    for members, vectors, same in kinds:
        duplicate_groups = np.array([sample.duplicate_group for sample in members])
        for start in range(0, len(members), _BATCH):
            close = vectors[start : start + _BATCH] @ vectors[: start + _BATCH].T >= same
            for row, others in enumerate(close, start):
                kin = np.flatnonzero(others[: row + 1])
                for duplicate_group in np.unique(duplicate_groups[kin]).tolist():
                    joined.merge(members[row].duplicate_group, duplicate_group)
                duplicate_groups[kin] = joined[members[row].duplicate_group]
    return [replace(sample, duplicate_group=joined[sample.duplicate_group]) for sample in samples]


def folds(samples: Sequence[Sample]) -> Array:
    """Gives each sample its fold. Groups of each kind are dealt out in turn, so that folds are alike."""
    fold_of: dict[int, int] = {}
    dealt: Counter[tuple[bool, bool, bool]] = Counter()
    for sample in samples:
        if sample.duplicate_group not in fold_of:
            kind = sample.abusive, sample.image_input is None, sample.is_traffic
            fold_of[sample.duplicate_group] = dealt[kind] % FOLDS
            dealt[kind] += 1
    return np.array([fold_of[sample.duplicate_group] for sample in samples], int)


def _sketches(texts: Sequence[str]) -> Array:
    """Makes short unit vectors whose cosines are close to those of the texts' n-grams."""
    size = 2**_SKETCH_BITS
    sketches = np.zeros((len(texts), size), np.float32)
    for start in range(0, len(texts), _BATCH):
        batch = [_bare(text[:_CHARACTERS]) for text in texts[start : start + _BATCH]]
        found = hash_ngrams(batch, _SKETCH_BITS + 1)
        cells = np.repeat(np.arange(len(batch)), np.diff(found.starts)) * size + found.buckets % size
        signs = np.where(found.buckets < size, 1.0, -1.0)
        sketches[start : start + _BATCH] = np.bincount(cells, signs, len(batch) * size).reshape(-1, size)
    unit: Array = sketches / (np.linalg.norm(sketches, axis=1, keepdims=True) + np.float32(1e-9))
    return unit


def _bare(text: str) -> str:
    """Drops the numbers and punctuation by which copies are made to differ."""
    return " ".join(word for word in words_in(text) if not word.isdigit()) or text

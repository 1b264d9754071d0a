"""Sharing a large batch among the cores. The networks run outside the interpreter's lock."""

import os
from bisect import bisect_left
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import accumulate, pairwise

from upstander.classifiers.classifier import Classifier, Depth
from upstander.domain.verdict import Verdict

# Past this, the part that is Python's is the limit, and more workers are the remedy.
THREADS = min(os.cpu_count() or 1, 4)
SHARE_CHARACTERS = 150

_threads = ThreadPoolExecutor(THREADS, "classify")


def classify_on_all_cores(
    classifier: Classifier, texts: Sequence[str], depth: Depth = Depth.USUAL
) -> dict[str, Verdict]:
    characters = sum(map(len, texts))
    count = min(2 * THREADS, len(texts), characters // SHARE_CHARACTERS)
    if count < 2 or THREADS == 1 or depth is Depth.QUICK:
        return dict(zip(texts, classifier.classify(texts, depth=depth), strict=True))
    # Texts of like length are read together. Each share has about as many characters as the next.
    ordered = sorted(texts, key=len, reverse=True)
    starts = list(accumulate(map(len, ordered), initial=0))
    cuts = {bisect_left(starts, characters * n / count) for n in range(count)} | {len(ordered)}
    shares = [ordered[first:last] for first, last in pairwise(sorted(cuts))]
    judged = _threads.map(partial(classifier.classify, depth=depth), shares)
    return dict(zip(ordered, (verdict for share in judged for verdict in share), strict=True))

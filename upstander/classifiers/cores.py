"""Sharing a large batch among the cores. The networks run outside the interpreter's lock."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from upstander.classifiers.classifier import Classifier, Depth
from upstander.domain.verdict import Verdict

# Past this, the part that is Python's is the limit, and more workers are the remedy.
THREADS = min(os.cpu_count() or 1, 4)
SHARE_CHARACTERS = 150

_threads = ThreadPoolExecutor(THREADS, "classify")


def classify_on_all_cores(
    classifier: Classifier, texts: Sequence[str], depth: Depth = Depth.USUAL
) -> dict[str, Verdict]:
    count = min(2 * THREADS, len(texts), sum(map(len, texts)) // SHARE_CHARACTERS)
    if count < 2 or THREADS == 1 or depth is Depth.QUICK:
        return dict(zip(texts, classifier.classify(texts, depth=depth), strict=True))
    # Texts of like length are read together. The longest go first, so that the threads end together.
    ordered = sorted(texts, key=len, reverse=True)
    shares = [ordered[n * len(texts) // count : (n + 1) * len(texts) // count] for n in range(count)]
    judged = _threads.map(partial(classifier.classify, depth=depth), shares)
    return dict(zip(ordered, (verdict for share in judged for verdict in share), strict=True))

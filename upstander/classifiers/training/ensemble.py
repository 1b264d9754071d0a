"""Fits a recipe's scorers on the training rows, and joins them on the held-out ones."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.model import TextModel
from upstander.classifiers.scorers import scorer_class
from upstander.classifiers.scorers.base import Rows, Scorer
from upstander.classifiers.stacker import Stacker
from upstander.classifiers.training.corpus import Corpus
from upstander.classifiers.training.recipe import TEACHER, Recipe


def new_scorers(recipe: Recipe) -> dict[str, Scorer[Any]]:
    """Any teacher comes first. Made before any is fitted, so that a wrong option is found at once."""
    teacher = {} if recipe.teacher is None else {TEACHER: scorer_class("encoder")(**recipe.teacher)}
    return teacher | {name: scorer_class(name)(**options) for name, options in recipe.scorers.items()}


def tuning_places(corpus: Corpus, each: int = 1200) -> NDArray[np.intp]:
    """At most `each` held-out rows of a source, so that no source decides the calibration alone."""
    counts: Counter[str] = Counter()
    kept = []
    for index in np.random.default_rng(0).permutation(len(corpus.dev)):
        counts[source := corpus.dev_sources[index]] += 1
        if counts[source] <= each:
            kept.append(index)
    return np.array(kept)


def join_scorers(scorers: Mapping[str, Scorer[Any]], held_out: Rows, exit_below: float) -> TextModel:
    opinions = [scorer.score_heads(held_out.texts) for scorer in scorers.values()]
    first_stage, stacker = (Stacker.fit(some, held_out.targets) for some in (opinions[:1], opinions))
    return TextModel(scorers, first_stage, stacker, exit_below)

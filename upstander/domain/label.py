"""Labelled texts and images: moderators' decisions, and examples to train on or to measure with."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from upstander.domain.verdict import CATEGORIES, SIGNALS, Verdict

# In `Label.scores`: the base model's overall score, and the image network's, which only a picture has.
BASE, IMAGE = "base", "image"
# Also there, unless they are older than the signals. One under the first step is left out.
HAS_SIGNALS = "signals"
# Categories and signals are kept only as one of these steps, which a great many texts share.
STEPS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85)
# Kept beside the signals: the conversation showed that the target takes teasing well.
AMONG_FRIENDS = "among_friends"
# In `Finding.scores` alone: the score in that case, where the community has learnt to excuse it.
SCORE_AMONG_FRIENDS = "score among friends"
# The kind of an example whose writer is at risk. The other kinds are the harms.
DISTRESS = "distress"


class Origin(StrEnum):
    """How a label came about, which says how it is biased."""

    FLAGGED = "flagged"
    """The bot raised the case."""
    REPORTED = "reported"
    """A member reported it, or a moderator flagged what the bot had missed."""
    OFFERED = "offered"
    """An uncertain message that the bot had let pass, and offered for labelling."""
    BESIDE = "beside"
    """A picture posted beside the words that were judged. Good for spotting a repost, not for fitting."""
    WRITTEN = "written"
    IMPORTED = "imported"
    SCORES_ONLY = "scores only"
    """Imported without its words, and kept like a decision."""


# Moderators' own examples are not members' content: kept whole at either level, and until retracted.
EXAMPLES = (Origin.WRITTEN, Origin.IMPORTED)


@dataclass(frozen=True, slots=True)
class Content:
    text: str
    """The message's words, or those read in the picture."""
    features: bytes = b""
    """`Picture.features`, for a picture."""
    kind: str = ""
    """The harm that a written example shows, or `DISTRESS`, if the moderator named one."""


@dataclass(frozen=True, slots=True)
class Label:
    abusive: bool
    origin: Origin
    at: float
    digest: str = ""
    """A keyed hash of the normalised text or of the picture's fingerprint, shared by exact repeats."""
    fingerprint: bytes = b""
    """`Picture.fingerprint`, for a picture."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """What `coarse` keeps of the base model's verdict. Empty until an example is scored."""
    model_version: str = ""
    """The base model that gave `scores`."""
    content: Content | None = None
    """None at the scores level of learning, unless the label is an example."""
    author: str = ""
    """The member who wrote what was judged."""
    moderator: str = ""
    case_id: int | None = None
    id: int = 0


def signals_of(verdict: Verdict) -> dict[str, float]:
    """Gives the categories and signals that reach the first step, each rounded down to a step."""
    return {
        name: STEPS[bisect_right(STEPS, score) - 1]
        for scores in (verdict.categories, verdict.signals)
        for name, score in scores.items()
        if score >= STEPS[0]
    }


def scores_of(by_base_model: Verdict) -> dict[str, float]:
    """Gives what is recorded of a verdict. The writer's risk is not."""
    return {**by_base_model.scorers, **signals_of(by_base_model), BASE: by_base_model.score, HAS_SIGNALS: 1}


def signals_in(scores: Mapping[str, float]) -> dict[str, float] | None:
    """Picks the categories, signals and reading out of recorded scores. None if they were not recorded."""
    if HAS_SIGNALS not in scores:
        return None
    return {name: scores[name] for name in (*CATEGORIES, *SIGNALS, AMONG_FRIENDS) if name in scores}


def coarse(scores: Mapping[str, float]) -> dict[str, float]:
    """Keeps what is learnt from, to two places. An exact score would let a guess at the words be checked."""
    overall = {name: max(1, int(scores[name] * 100 + 1e-9)) / 100 for name in (BASE, IMAGE) if name in scores}
    signals = signals_in(scores)
    return overall if signals is None else {**overall, **signals, HAS_SIGNALS: 1}


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    abusive: bool | None
    """None where the file labels something else, such as sentiment."""
    image: Path | None = None
    source: str = ""
    """The name of the file it came from, without its endings."""
    split: str = ""
    lang: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """The row's other columns, such as `categories`, `score`, `group` and `sentiment`."""

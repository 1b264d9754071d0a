"""Labelled texts and images: moderators' decisions, and examples to train on or to measure with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from upstander.domain.verdict import Verdict

# In `Label.scores`: the base model's overall score, and the image network's, which only a picture has.
BASE, IMAGE = "base", "image"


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


# Moderators' own examples are not members' content: kept whole at either level, and until retracted.
EXAMPLES = (Origin.WRITTEN, Origin.IMPORTED)


@dataclass(frozen=True, slots=True)
class Content:
    text: str
    """The message's words, or those read in the picture."""
    features: bytes = b""
    """`Picture.features`, for a picture."""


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
    """`Verdict.scorers`, and the base model's overall score as "base". Empty until an example is scored."""
    model_version: str = ""
    """The base model that gave `scores`."""
    content: Content | None = None
    """None at the scores level of learning, unless the label is an example."""
    author: str = ""
    """The member who wrote what was judged."""
    moderator: str = ""
    case_id: int | None = None
    id: int = 0


def scores_of(by_base_model: Verdict) -> dict[str, float]:
    return {**by_base_model.scorers, BASE: by_base_model.score}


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

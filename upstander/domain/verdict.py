"""What the models make of a text or a picture."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from upstander.config.thresholds import DEFAULT_THRESHOLDS, Decision

ABUSE_CATEGORIES = ("insult", "threat", "hate", "sexual_harassment")
# Profanity is reported, but swearing at nobody is not bullying.
CATEGORIES = (*ABUSE_CATEGORIES, "profanity")
_LIKELY = 0.5


@dataclass(frozen=True, slots=True)
class Verdict:
    score: float
    """How likely this is abuse aimed at people, from 0 to 1."""
    categories: Mapping[str, float]
    """A score for each name in `CATEGORIES`."""
    scorers: Mapping[str, float] = field(default_factory=dict)
    """The score of each scorer that ran; an early exit leaves the later ones out."""
    concern: float = 0.0
    """How likely it is that the writer wants to hurt themselves."""

    @property
    def decision(self) -> Decision:
        """What the default thresholds call for."""
        return DEFAULT_THRESHOLDS.decide(self.score)

    @property
    def category(self) -> str:
        """The kind of abuse that fits best. A likely threat comes first, as it is the most urgent."""
        if self.categories.get("threat", 0.0) >= _LIKELY:
            return "threat"
        return max(ABUSE_CATEGORIES, key=lambda name: self.categories.get(name, 0.0))

"""The scores at which a message goes to review or is removed."""

from dataclasses import dataclass
from enum import StrEnum


class Decision(StrEnum):
    ALLOW = "allow"
    REVIEW = "review"
    REMOVE = "remove"


@dataclass(frozen=True, slots=True)
class Thresholds:
    review: float
    remove: float

    def decide(self, score: float) -> Decision:
        if score >= self.remove:
            return Decision.REMOVE
        return Decision.REVIEW if score >= self.review else Decision.ALLOW


PRESETS = {
    "relaxed": Thresholds(review=0.75, remove=0.97),
    "balanced": Thresholds(review=0.6, remove=0.9),
    "strict": Thresholds(review=0.4, remove=0.85),
}
DEFAULT_THRESHOLDS = PRESETS["balanced"]

# From this `Verdict.concern`, moderators are told that the writer may be at risk.
CONCERN_THRESHOLD = 0.5

"""A community's policy: everything that its admins can set, with the defaults."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from upstander.config.thresholds import DEFAULT_THRESHOLDS, Thresholds
from upstander.config.units import DAY, HOUR

# No threshold goes below this, so only verdicts from here up need an index.
LOWEST_THRESHOLD = 0.1
# A shield multiplies the thresholds for abuse aimed at its member by these.
SHIELD = Thresholds(review=0.6, remove=0.9)


class Mode(StrEnum):
    REVIEW = "review"
    ENFORCE = "enforce"


class ChannelPolicy(BaseModel):
    """What differs in one channel. None leaves the community's setting in force."""

    model_config = ConfigDict(frozen=True)

    name: str = ""
    mode: Mode | None = None
    thresholds: Thresholds | None = None
    exempt: bool | None = None


class Person(BaseModel):
    """A member, or everyone with a role."""

    model_config = ConfigDict(frozen=True)

    id: str
    name: str = ""
    is_role: bool = False


class Policy(BaseModel):
    model_config = ConfigDict(frozen=True)

    mode: Mode = Mode.REVIEW
    enforcing_since: float = 0.0
    """Only removals from then on count towards falling back to review."""
    thresholds: Thresholds = DEFAULT_THRESHOLDS
    categories_off: frozenset[str] = frozenset({"profanity"})
    channels: dict[str, ChannelPolicy] = {}
    exempt: dict[str, Person] = {}
    moderators: dict[str, Person] = {}
    """Beside those whom the platform gives the rights."""
    on_call: Person | None = None
    shields: dict[str, float] = {}
    """Members' ids, and when each one's shield ends."""
    blocked_words: tuple[str, ...] = ()
    allowed_words: tuple[str, ...] = ()
    strike_days: int = 30
    ladder: tuple[int, ...] = (0, HOUR, DAY)
    """Seconds of timeout for each live strike, 0 for a warning. The last step repeats."""
    cards_per_day: int = 30
    notice: str = "Please keep this a place where everyone can take part."
    """The community's own words in what a sanctioned member is told."""
    helpline: str = ""
    """Where members can find help, shown on cards about distress, coercion and doxxing."""
    timezone: str = "UTC"
    report_day: int = 0
    """Monday is 0."""

    def changed(self, **values: object) -> Policy:
        return self.model_copy(update=values)

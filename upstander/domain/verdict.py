"""What the models make of a text or an image, and the one rule that turns that into a decision."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from upstander.config.thresholds import CONCERN_THRESHOLD, DEFAULT_THRESHOLDS, Decision, Thresholds

# The harms, most severe first.
URGENT_CATEGORIES = ("suicide_baiting", "threat", "coercion", "doxxing")
SERIOUS_CATEGORIES = (*URGENT_CATEGORIES, "hate", "sexual_harassment")
ABUSE_CATEGORIES = (*SERIOUS_CATEGORIES, "insult", "cruelty")
# Profanity is reported, but swearing at nobody is not bullying.
CATEGORIES = (*ABUSE_CATEGORIES, "profanity")
# What the writer is doing, whom the words are aimed at, and their tone. The labelling policy defines each.
SIGNALS = (
    *("objecting", "laughing", "defending", "egging_on", "reporting", "inviting"),
    *("at_addressee", "at_third_person", "at_outsider", "at_self", "at_thing"),
    *("affectionate", "taunting", "sarcastic"),
)
# From this score, a category or a signal is taken to be present.
LIKELY = 0.5

_IN_WORDS = {
    "suicide_baiting": "tells someone to die",
    "threat": "threatens someone",
    "coercion": "blackmails or pressures someone",
    "doxxing": "exposes private details",
    "hate": "attacks an identity",
    "sexual_harassment": "is sexual about someone",
    "insult": "insults someone",
    "cruelty": "mocks or shuts out someone",
    "profanity": "swears",
    "objecting": "is hurt, or asks for it to stop",
    "laughing": "laughs",
    "defending": "stands up for someone",
    "egging_on": "eggs others on",
    "reporting": "reports or quotes abuse",
    "inviting": "asks to be teased",
    "at_addressee": "aimed at the one addressed",
    "at_third_person": "aimed at a third person",
    "at_outsider": "aimed at a public figure or a group",
    "at_self": "aimed at the writer",
    "at_thing": "aimed at a thing or the game",
    "affectionate": "sounds friendly",
    "taunting": "taunts about skill",
    "sarcastic": "sounds sarcastic",
}


def describe(scores: Mapping[str, float]) -> list[str]:
    """Puts the likely categories and signals among these scores in plain words, the most severe first."""
    likely = [name for name in _IN_WORDS if scores.get(name, 0.0) >= LIKELY]
    # An aim alone is no reason for anything.
    return [] if all(name.startswith("at_") for name in likely) else [_IN_WORDS[name] for name in likely]


def is_aimed(signals: Mapping[str, float]) -> bool:
    """Whether the words are aimed at a private person other than the writer."""
    return max(signals.get("at_addressee", 0.0), signals.get("at_third_person", 0.0)) >= LIKELY


def is_serious(categories: Mapping[str, float]) -> bool:
    return any(categories.get(name, 0.0) >= LIKELY for name in SERIOUS_CATEGORIES)


def may_be_innocent(categories: Mapping[str, float], signals: Mapping[str, float]) -> bool:
    """Whether harsh words may be a report of abuse, or banter. Warmth never excuses a serious harm."""
    warm = max(signals.get("affectionate", 0.0), signals.get("laughing", 0.0)) >= LIKELY
    return signals.get("reporting", 0.0) >= LIKELY or (warm and not is_serious(categories))


def decide(
    score: float,
    thresholds: Thresholds,
    *,
    doubtful: bool = False,
    at_risk: bool = False,
    aimed: bool = False,
) -> Decision:
    """Decides what a score calls for. What is `doubtful` is never removed before a person has looked.

    Nor are the words of a writer `at_risk`, which are no offence. But despair must not hide abuse that is
    `aimed` at someone else, so that goes to review.
    """
    decision = thresholds.decide(score)
    if at_risk and not aimed:
        return Decision.ALLOW
    return Decision.REVIEW if decision is Decision.REMOVE and (doubtful or at_risk) else decision


@dataclass(frozen=True, slots=True)
class Verdict:
    score: float
    """How likely this is abuse aimed at people, from 0 to 1."""
    categories: Mapping[str, float]
    """A score for each name in `CATEGORIES`."""
    scorers: Mapping[str, float] = field(default_factory=dict)
    """The score of each scorer that ran; an early exit leaves the later ones out."""
    concern: float = 0.0
    """How likely it is that the writer is at risk: of suicide or self-harm, or of harm at home."""
    signals: Mapping[str, float] = field(default_factory=dict)
    """A score for each name in `SIGNALS`."""

    @property
    def at_risk(self) -> bool:
        return self.concern >= CONCERN_THRESHOLD

    @property
    def aimed(self) -> bool:
        return is_aimed(self.signals)

    @property
    def decision(self) -> Decision:
        """What the default thresholds call for."""
        doubtful = may_be_innocent(self.categories, self.signals)
        return decide(
            self.score, DEFAULT_THRESHOLDS, doubtful=doubtful, at_risk=self.at_risk, aimed=self.aimed
        )

    @property
    def category(self) -> str:
        """The kind of abuse that fits best. A likely serious harm comes before a likelier insult."""
        for kinds in (URGENT_CATEGORIES, SERIOUS_CATEGORIES, ABUSE_CATEGORIES):
            best = max(kinds, key=lambda name: self.categories.get(name, 0.0))
            if self.categories.get(best, 0.0) >= LIKELY:
                break
        return best if self.categories.get(best) else "insult"

    @property
    def reasons(self) -> list[str]:
        """What was seen, in plain words: "tells someone to die", "aimed at the one addressed"."""
        return describe({**self.categories, **self.signals})

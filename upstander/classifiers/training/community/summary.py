"""Says what a model learnt, in sentences that a moderator can check against their own decisions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from upstander.classifiers.community.inputs import LINE, Array, Sample, truths
from upstander.classifiers.community.model import CommunityModel
from upstander.domain.label import AMONG_FRIENDS, DISTRESS
from upstander.domain.verdict import LIKELY, SERIOUS_CATEGORIES
from upstander.domain.views.text import count

_SUBJECTS = {
    "suicide_baiting": "Telling someone to die",
    "threat": "Threatening talk",
    "coercion": "Pressuring someone",
    "doxxing": "Exposing private details",
    "hate": "Attacking an identity",
    "sexual_harassment": "Sexual talk about someone",
    "insult": "Name-calling",
    "cruelty": "Mockery",
    "profanity": "Swearing",
    "objecting": "Protesting at one's treatment",
    "laughing": "Roughness with a laugh",
    "defending": "Standing up for someone",
    "egging_on": "Egging others on",
    "reporting": "Quoting abuse",
    "inviting": "Asking to be teased",
    "at_addressee": "Roughness to someone's face",
    "at_third_person": "Rough talk about a third person",
    "at_outsider": "Rough talk about public figures or groups",
    "at_self": "Roughness about oneself",
    "at_thing": "Rough talk about things or the game",
    "affectionate": "Friendly teasing",
    "taunting": "Taunting about skill",
    "sarcastic": "Sarcasm",
    AMONG_FRIENDS: "Banter between friends",
}
# A sentence must account for this many labels, which the model now gets right.
_FEWEST_CHANGES = 3
_MOST_SENTENCES = 4


def what_was_learnt(
    model: CommunityModel, samples: Sequence[Sample], scores: Array, review: float
) -> list[str]:
    """Compares `scores`, the model's on labels that it was not fitted on, with the base model's."""
    rows = [row for row, one in enumerate(samples) if one.origin and not one.image_input]
    # What slang flags says nothing of the standard.
    by_slang = model.slang.log_odds([samples[row].text_input for row in rows]) > LINE
    rows = list(compress(rows, ~by_slang))
    labelled = [samples[row] for row in rows]
    learnt = list(_of_standard(model, labelled, scores[rows] >= review, review))[:_MOST_SENTENCES]
    if model.wording:
        learnt.append("The wording of the labelled messages counts, as well as the base model's scores.")
    if terms := len(model.slang.terms):
        learnt.append(f"It knows {count(terms, 'insult')} of this community's own.")
    if model.pixels:
        learnt.append("Pictures like the labelled ones are judged as those were.")
    kinds = Counter(kind for kind, _ in model.lookalikes.examples if kind)
    if distress := kinds.pop(DISTRESS, 0):
        learnt.append(f"A message like your {count(distress, 'example')} of distress raises a concern.")
    if kinds:
        learnt.append(
            f"A card is named after the harm in your {count(kinds.total(), 'example')}, if it is alike."
        )
    return learnt


def _of_standard(
    model: CommunityModel, samples: Sequence[Sample], cards: Array, review: float
) -> Iterator[str]:
    """Gives the signals that account for most of the changed decisions, and then the line itself."""
    abusive = truths(samples)
    before = np.array([one.text_input.score >= review for one in samples], bool)
    gains = (cards == abusive).astype(int) - (before == abusive)
    shown = {
        name: np.array([(one.text_input.signals or {}).get(name, 0.0) >= LIKELY for one in samples], bool)
        for name in model.standard.signals
    }

    def sentence(subject: str, rows: Array, up: bool) -> str:
        return (
            f"{subject} counts {'more' if up else 'less'} here. You found {abusive[rows].sum():,} of "
            f"{count(int(rows.sum()), 'such message')} abusive, and the bot now flags {cards[rows].sum():,} "
            f"of them in place of {before[rows].sum():,}."
        )

    def changed(name: str) -> Array:
        rows: Array = shown[name] & (cards == (model.standard.signals[name] > 0))
        return rows

    names = [name for name in shown if model.standard.signals[name] > 0 or name not in SERIOUS_CATEGORIES]
    while names:
        best = max(names, key=lambda name: gains[changed(name)].sum() * abs(model.standard.signals[name]))
        names.remove(best)
        up = model.standard.signals[best] > 0
        moved = cards[shown[best]].sum() - before[shown[best]].sum()
        as_judged = (abusive[shown[best]].mean() > 0.5) == up if shown[best].any() else False
        if gains[changed(best)].sum() >= _FEWEST_CHANGES and (moved > 0 if up else moved < 0) and as_judged:
            yield sentence(_SUBJECTS[best], shown[best], up)
            gains[changed(best)] = 0
    # Whatever no signal accounts for is put down to the line, in the direction that gained more.
    up = bool(gains[~before].sum() > gains[before].sum())
    moved_by_line = (before != up) & (gains != 0)
    if model.standard.curve.any() and not model.wording and gains[moved_by_line].sum() >= _FEWEST_CHANGES:
        changes = (before != up) & (cards == up)
        yield (
            f"The line is {'lower' if up else 'higher'} here. The bot now {'flags' if up else 'passes'} "
            f"{changes.sum():,} more of the labelled messages, and you found "
            f"{(abusive[changes] == up).sum():,} of those {'abusive' if up else 'harmless'}."
        )

"""Retrainings and model versions, as moderators and the operator see them."""

from collections.abc import Sequence

from upstander.domain.community import Community, day_in
from upstander.domain.durations import count
from upstander.domain.retraining import Confusion, Retraining
from upstander.domain.view import Block, Button, Fact, Tone, View

_WORDS_SHOWN = 8
_VERSIONS_SHOWN = 10


def retraining_view(retraining: Retraining, buttons: tuple[Button, ...] = ()) -> View:
    figures = retraining.figures
    blocks: list[Block] = [figures.reason]
    if figures.old and figures.new:
        blocks += [Fact("Old model", _decisions(figures.old)), Fact("New model", _decisions(figures.new))]
    if insults := [word for word, weight in retraining.words.items() if weight > 0][:_WORDS_SHOWN]:
        blocks.append(Fact("Now weighs more", ", ".join(insults)))
    labels = f"{figures.abusive:,} abusive and {figures.harmless:,} harmless"
    blocks += [Fact("Labels", labels), Fact("Level of learning", retraining.level)]
    if retraining.promoted:
        return View(f"Version {retraining.number} is live", tuple(blocks), buttons, tone=Tone.GOOD)
    return View("The model stays as it is", tuple(blocks))


def versions_view(community: Community, history: Sequence[Retraining], base_version: str) -> View:
    versions = [one for one in history if one.promoted]
    live = next((v for v in versions if v.id == community.model_id), None)
    blocks: list[Block] = [f"In use: {model_name(live.number if live else 0)}."]
    for one in versions[:_VERSIONS_SHOWN]:
        figures = one.figures
        facts = [
            _day(one, community),
            count(figures.abusive + figures.harmless, "label"),
            f"{one.level} level",
        ]
        if figures.old and figures.new:
            facts.append(
                f"held-out mistakes {figures.old.errors:,} → {figures.new.errors:,} of {figures.new.total:,}"
            )
        state = " (live)" if one is live else " (withdrawn)" if not one.kept else ""
        if one.kept and one.base_version != base_version:
            facts.append("carried over from another base model")
        blocks.append(Fact(f"Version {one.number}{state}", ", ".join(facts)))
    if not history:
        blocks.append("There has been no retraining yet.")
    elif not history[0].promoted:
        blocks.append(Fact(f"Last retraining, {_day(history[0], community)}", history[0].figures.reason))
    return View(f"Models of {community.chat}", tuple(blocks))


def model_name(number: int | None) -> str:
    return f"version {number}" if number else "the base model alone"


def _decisions(confusion: Confusion) -> str:
    abusive, harmless = confusion.caught + confusion.missed, confusion.false_alarms + confusion.passed
    return (
        f"caught {confusion.caught:,} of {abusive:,} abusive, "
        f"flagged {confusion.false_alarms:,} of {harmless:,} harmless"
    )


def _day(retraining: Retraining, community: Community) -> str:
    return day_in(community.policy, retraining.at).isoformat()

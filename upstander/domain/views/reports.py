"""A week's summary, retrainings and model versions, worded alike in chat, on pages and in the terminal."""

from collections.abc import Sequence
from datetime import date

from upstander.domain.community import Community, day_in
from upstander.domain.retraining import Confusion, Retraining
from upstander.domain.views.text import clip, count, spell_duration
from upstander.domain.views.view import Block, Button, Fact, Tone, View
from upstander.domain.week import Week

_LONGEST_NAME = 40
_MOST_WARNINGS = 3


def spell_day(day: date) -> str:
    return f"{day.day} {day:%b}"


def period(week: Week) -> str:
    span = f"{spell_day(week.dates[0])} to {spell_day(week.last_day)} {week.last_day.year}"
    return f"{span}, so far" if week.so_far else span


def title(week: Week) -> str:
    return f"{clip(week.whole.name, _LONGEST_NAME)}: {period(week)}"


def key_facts(week: Week) -> list[Fact]:
    """Lines with nothing to say are left out, so a quiet week is short."""
    now, before, decisions, backlog = week.whole.now, week.whole.before, week.decisions, week.backlog

    def against(this: object, last: object) -> str:
        return f"{this} ({last} the week before)" if week.comparable else str(this)

    facts = [
        Fact("Messages", against(f"{now.messages:,}", f"{before.messages:,}")),
        Fact("Cases", against(f"{now.cases:,}", f"{before.cases:,}")),
    ]
    if now.incidents or before.incidents:
        facts.append(Fact("Incidents", against(f"{now.incidents:,}", f"{before.incidents:,}")))
    if decisions.median_wait is not None:
        wait = spell_duration(decisions.median_wait)
        facts.append(Fact("Decided", f"{decisions.made:,}, typically within {wait}"))
    if decisions.judged:
        share = f"{decisions.overturned:,} of {count(decisions.judged, 'time')}"
        facts.append(Fact("Bot overturned", f"{share} ({decisions.overturned / decisions.judged:.0%})"))
    if backlog.open:
        waited = spell_duration(backlog.longest_wait)
        facts.append(Fact("Still open", f"{backlog.open:,}, waiting up to {waited}"))
    if now.mood.known:
        mood = against(now.mood, before.mood) if before.mood.known else now.mood
        facts.append(Fact("Mood", f"{mood}, on a scale of −100 to +100"))
    return facts


def mood_warnings(week: Week) -> list[str]:
    return [
        f"Mood in {clip(name, _LONGEST_NAME)} fell sharply, from {fall.before} to {fall.since} "
        f"since {week.day(fall.day):%A}."
        for name, fall in week.falls[:_MOST_WARNINGS]
    ]


_WORDS_SHOWN = 8
_VERSIONS_SHOWN = 10


def retraining_view(retraining: Retraining, buttons: tuple[Button, ...] = ()) -> View:
    figures = retraining.figures
    blocks: list[Block] = [figures.reason]
    blocks += [Fact("Learnt", sentence) for sentence in figures.learnt]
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
    blocks += [Fact("Learnt", sentence) for sentence in (live.figures.learnt if live else ())]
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

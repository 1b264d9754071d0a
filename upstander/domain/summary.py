"""A week in a few lines, the same in `/stats`, in the weekly post and on its page."""

from datetime import date

from upstander.domain.durations import count, spell_duration
from upstander.domain.view import Fact, clip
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

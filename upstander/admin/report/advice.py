"""The one thing most worth doing next."""

from collections.abc import Iterator

from upstander.admin.report.contents import Report
from upstander.config.policy import Mode
from upstander.config.units import DAY
from upstander.domain.case import Pattern
from upstander.domain.retraining import LOCAL
from upstander.domain.views.text import clip, count, spell_duration

LONG_WAIT = 2 * DAY
# Fewer decisions than these could be bad luck, or good.
ENOUGH_TO_DOUBT = 6
ENOUGH_TO_TRUST = 20
MANY_MISSED = 3


def suggest(report: Report) -> str:
    return next(_suggestions(report), "Nothing needs doing.")


def _suggestions(report: Report) -> Iterator[str]:
    """Gives the most pressing first: people at risk, then people waiting, then tuning the bot."""
    community, week = report.community, report.week
    now, decisions, backlog = week.whole.now, week.decisions, week.backlog
    if community.chat.platform == LOCAL:
        yield "Import more examples with upstander labels import, then run upstander retrain."
    if not community.mod_channel or community.mod_channel_problem:
        yield "Cards are not reaching moderators. Choose a place for them with /setup."
    if backlog.urgent:
        yield f"Open /queue now: it starts with {count(backlog.urgent, 'urgent case')}."
    for target in report.people.targets:
        if target.needs_help:
            yield f"Ask the target of case {target.cases[0]} how they are. /shield guards a member for a day."
    for name, _ in week.falls:
        yield f"Look in on {clip(name, 40)}, and ask its regulars what has changed."
    if backlog.longest_wait >= LONG_WAIT:
        yield f"Work through /queue: the oldest case has waited {spell_duration(backlog.longest_wait)}."
    if now.patterns[Pattern.PILE_ON] or now.patterns[Pattern.HARASSMENT]:
        yield "Ask those who were targeted this week how they are. /shield guards a member for a day."
    for offender in report.people.offenders:
        yield f"Talk to the writer of case {offender.cases[0]}, who keeps offending. See /history."
    if decisions.judged >= ENOUGH_TO_DOUBT and decisions.overturned > decisions.upheld:
        yield "You overturned most of the bot's cases. Preview a gentler preset with /settings sensitivity."
    if decisions.missed >= max(MANY_MISSED, decisions.upheld / 2):
        yield (
            f"People had to report {decisions.missed:,} abusive messages. "
            "Show the bot examples like them with /teach."
        )
    if backlog.open:
        yield f"Decide the {count(backlog.open, 'open case')} in /queue. The bot learns from each decision."
    if not now.messages:
        yield "If people have been writing, /status says why the bot cannot see them."
    if community.policy.mode is Mode.REVIEW and decisions.upheld >= max(
        ENOUGH_TO_TRUST, 0.9 * decisions.judged
    ):
        yield "You agreed with nearly every case. With /mode enforce, the clearest abuse is removed at once."

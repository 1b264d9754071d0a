"""Showing a community's policy, and who changed it."""

from collections.abc import Iterable, Sequence

from upstander.bot.cards.advice import HELPLINES
from upstander.bot.cards.format import sensitivity_of, spoken, when
from upstander.bot.routing.context import CommandContext
from upstander.bot.routing.definition import Command, Permission
from upstander.config.policy import ChannelPolicy, Person
from upstander.domain.verdict import CATEGORIES
from upstander.domain.views.text import clip, count, spell_length
from upstander.domain.views.view import Fact, View

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
CHANGES_SHOWN = 20


async def show(ctx: CommandContext) -> View:
    """Shows the policy. Each line is named as the word after /settings that changes it."""
    policy = ctx.community.policy
    facts = {
        "sensitivity, thresholds": sensitivity_of(policy.thresholds),
        "category": _listed(spoken(name) for name in CATEGORIES if name not in policy.categories_off),
        "channel": _listed(f"{own.name or id} ({_overrides(own)})" for id, own in policy.channels.items()),
        "exempt": _people(policy.exempt.values()),
        "moderator": _people(policy.moderators.values()),
        "oncall": _people(filter(None, [policy.on_call])),
        "helpline": policy.helpline or HELPLINES,
        "block": _listed(policy.blocked_words),
        "allow": _listed(policy.allowed_words),
        "strikes": f"last {count(policy.strike_days, 'day')}",
        "ladder": ladder_of(policy.ladder),
        "cards": f"{policy.cards_per_day} a day",
        "notice": policy.notice,
        "report": f"{WEEKDAYS[policy.report_day].title()}, {policy.timezone}",
    }
    how = (
        f"The mode is {policy.mode}. An admin changes a line by its name, as in /settings cards 50. "
        "/settings log says who changed what."
    )
    return View(f"Settings of {ctx.community.chat}", (*(Fact(*fact) for fact in facts.items()), how))


async def log(ctx: CommandContext) -> View:
    changes = await ctx.read(lambda tx: tx.store.communities.changes(tx.community.id, CHANGES_SHOWN))
    lines = [Fact(f"{when(ctx.community.policy, one.at)}, {one.by}", clip(one.what, 150)) for one in changes]
    return View(
        f"The latest changes in {ctx.community.chat}", tuple(lines) or ("Nothing has been changed yet.",)
    )


def ladder_of(steps: Sequence[int]) -> str:
    return ", then ".join(f"a timeout of {spell_length(step)}" if step else "a warning" for step in steps)


def _overrides(own: ChannelPolicy) -> str:
    exempt = {True: "exempt", False: "moderated", None: ""}[own.exempt]
    return _listed(filter(None, (exempt, own.mode, sensitivity_of(own.thresholds) if own.thresholds else "")))


def _people(people: Iterable[Person]) -> str:
    return _listed(person.name or person.id for person in people)


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"


COMMANDS = (
    Command(
        "settings",
        "See and change this community's policy",
        Permission.MODERATOR,
        show,
        example="/settings show",
    ),
    Command("settings show", "See this community's policy", Permission.MODERATOR, show),
    Command("settings log", "See who changed what", Permission.MODERATOR, log),
)

"""The buttons that act on many, or for good. Each shows what it will do before it does it."""

from functools import partial

from upstander.bot.cases import decisions, incidents
from upstander.bot.cases.authority import Moderator
from upstander.bot.commands.cases import SEEN, card_button, find_accusation, find_case, preview
from upstander.bot.commands.decisions import SHORTEST_TIMEOUT
from upstander.bot.commands.sanctions import purge_button, require_bannable
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.domain.action import SANCTIONABLE, ActionKind
from upstander.domain.case import Case, CaseKind, Evidence, State, authors
from upstander.domain.message import Member
from upstander.domain.views.text import count, spell_length
from upstander.domain.views.view import Block, Button, Fact, Tone, View, say

NAMES_SHOWN = 20


async def punish(name: str, timeout: int, ctx: CommandContext, case: int, seen: int | None = None) -> View:
    incident, every, moderator = await _at_issue(ctx, case, seen, CaseKind.INCIDENT)
    if incident.state is State.OVERTURNED or (incident.state is State.UPHELD and not timeout):
        raise CommandError(decisions.already_decided(incident))
    items = decisions.within_reach(every, moderator)
    what = f"remove {count(len(items), 'message')}"
    if members := [member for member in authors(items) if member.kind in SANCTIONABLE]:
        what += f" and give {count(len(members), 'member')} a strike"
        what += f" and a timeout of {spell_length(timeout)}" if timeout else ""

    if seen is None:
        return preview(
            case,
            f"This will {what}. The ladder adds to that for earlier strikes. No message earns two.",
            _listed("Members", authors(items)),
            *_spared(every, moderator),
            confirm=_confirm(ctx, name, case, every),
        )
    await ctx.write(lambda tx: decisions.uphold_incident(tx, find_case(tx, case), moderator, items, timeout))
    return say(
        f"The bot will {what}. The card will show what was done.",
        buttons=(ctx.button("Undo", f"undo {case}"),),
    )


async def ban_from(ctx: CommandContext, case: int, seen: int | None = None) -> View:
    found, items, moderator = await _at_issue(ctx, case, seen)
    members = decisions.bannable(found, items, moderator)
    await require_bannable(ctx, moderator, members)
    if seen is None:
        first = "" if found.state is State.UPHELD else "mark the case abusive, remove what it is about, and "
        return preview(
            case,
            f"This will {first}ban {count(len(members), 'member')}. They are told, and can appeal.",
            _listed("Members", members),
            *_spared(items, moderator),
            confirm=_confirm(ctx, "ban_from", case, items),
        )
    await ctx.write(lambda tx: decisions.ban(tx, find_case(tx, case), moderator, items))
    return say(
        f"The bot will ban {count(len(members), 'member')}. The card will show what was done.",
        buttons=(ctx.button("Undo", f"undo {case}"), purge_button(ctx, case)),
    )


async def slow(ctx: CommandContext, case: int, seen: int | None = None) -> View:
    if not (channel := (await ctx.read(lambda tx: find_case(tx, case, CaseKind.INCIDENT))).parties.channel):
        raise CommandError(f"Case {case} has no one channel to slow.")
    await ctx.platform.require(ctx.community.chat, ActionKind.SLOW, None, channel.id)
    slow_mode = ctx.platform.slow_mode
    what = f"{channel} for {spell_length(slow_mode.seconds)}: {slow_mode.description}"
    if seen is None:
        text = f"This will slow {what}. Nobody gets a strike, and no message is removed."
        return preview(case, text, confirm=ctx.button("Confirm", f"slow {case} 1", Tone.DANGER))
    await ctx.write(lambda tx: decisions.slow(tx, find_case(tx, case), ctx.moderator, slow_mode.seconds))
    return say(f"The bot will slow {what}. You can still remove the messages from the card.")


async def _at_issue(
    ctx: CommandContext, number: int, seen: int | None, *kinds: CaseKind
) -> tuple[Case, list[Evidence], Moderator]:
    """Finds a case, the messages that a decision on it is about, and whom of their writers one outranks."""

    def find(tx: CommunityTx) -> tuple[Case, list[Evidence]]:
        case = find_accusation(tx, number, *kinds)
        return case, incidents.at_issue(tx, case, seen)

    case, items = await ctx.read(find)
    return case, items, await ctx.moderator_over(authors(items))


def _confirm(ctx: CommandContext, name: str, case: int, items: list[Evidence]) -> Button:
    return ctx.button("Confirm", f"{name} {case} {max(item.id for item in items)}", Tone.DANGER)


def _spared(items: list[Evidence], moderator: Moderator) -> list[Block]:
    spared = [member for member in authors(items) if not moderator.may_act_on(member)]
    return [_listed("Left out, as you do not outrank them", spared)] if spared else []


def _listed(heading: str, members: list[Member]) -> Fact:
    more = f" and {len(members) - NAMES_SHOWN} more" if members[NAMES_SHOWN:] else ""
    return Fact(heading, ", ".join(map(str, members[:NAMES_SHOWN])) + more)


COMMANDS = (
    card_button(
        "remove_all",
        "Remove an incident's messages, with a strike each",
        partial(punish, "remove_all", 0),
        SEEN,
    ),
    card_button(
        "mute_all",
        "As remove_all, with a timeout of an hour",
        partial(punish, "mute_all", SHORTEST_TIMEOUT),
        SEEN,
    ),
    card_button("ban_from", "Uphold a case, and ban whom it accuses", ban_from, SEEN),
    card_button("slow", "Slow an incident's channel for a while", slow, SEEN),
)

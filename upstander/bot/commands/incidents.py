"""The buttons on an incident's card. Each shows what it will do before it does it."""

from functools import partial

from upstander.bot.cases import decisions, incidents
from upstander.bot.commands.cases import card_button, find_case
from upstander.bot.commands.decisions import SHORTEST_TIMEOUT
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Argument, Kind
from upstander.domain.action import ActionKind
from upstander.domain.case import CaseKind, Evidence, State, authors
from upstander.domain.message import Member
from upstander.domain.views.text import count, spell_length
from upstander.domain.views.view import Block, Fact, Tone, View, say

NAMES_SHOWN = 20
# A confirmation names the last item of evidence that its preview showed, so later ones are spared.
SEEN = Argument("seen", "The last piece of evidence in the preview", Kind.CASE, required=False)


async def punish(name: str, timeout: int, ctx: CommandContext, case: int, seen: int | None = None) -> View:
    def at_issue(tx: CommunityTx) -> list[Evidence]:
        incident = find_case(tx, case, CaseKind.INCIDENT)
        if incident.state is State.OVERTURNED or (incident.state is State.UPHELD and not timeout):
            raise CommandError(decisions.already_decided(incident))
        return incidents.at_issue(tx, incident, seen)

    items = await ctx.read(at_issue)
    spared = [member for member in authors(items) if not await ctx.may_act_on(member)]
    spared_ids = {member.id for member in spared}
    if not (items := [item for item in items if item.author.id not in spared_ids]):
        raise CommandError("There is nobody in this incident whom you outrank. Ask someone who does.")
    members = authors(items)
    what = f"remove {count(len(items), 'message')} and give {count(len(members), 'member')} a strike"
    what += f" and a timeout of {spell_length(timeout)}" if timeout else ""

    if seen is None:
        blocks: list[Block] = [
            f"This will {what}. The ladder adds to that for earlier strikes. No message earns two.",
            _listed("Members", members),
        ]
        blocks += [_listed("Left out, as you do not outrank them", spared)] if spared else []
        confirm = ctx.button("Confirm", f"{name} {case} {max(item.id for item in items)}", Tone.DANGER)
        return View(f"Case {case}: preview", tuple(blocks), (confirm,), tone=Tone.WARNING)
    await ctx.write(
        lambda tx: decisions.uphold_incident(tx, find_case(tx, case), ctx.caller.member, items, timeout)
    )
    return say(
        f"The bot will {what}. The card will show what was done.",
        buttons=(ctx.button("Undo", f"undo {case}"),),
    )


async def slow(ctx: CommandContext, case: int, seen: int | None = None) -> View:
    channel = (await ctx.read(lambda tx: find_case(tx, case, CaseKind.INCIDENT))).parties.channel
    assert channel
    slow_mode = ctx.platform.slow_mode
    what = f"{channel} for {spell_length(slow_mode.seconds)}: {slow_mode.description}"
    if seen is None:
        confirm = ctx.button("Confirm", f"slow {case} 1", Tone.DANGER)
        text = f"This will slow {what}. Nobody gets a strike, and no message is removed."
        return View(f"Case {case}: preview", (text,), (confirm,), tone=Tone.WARNING)

    def order(tx: CommunityTx) -> None:
        incident = find_case(tx, case)
        if incident.state is State.OVERTURNED:
            raise CommandError(decisions.already_decided(incident))
        if tx.store.outbox.in_force(tx.community.id, ActionKind.SLOW, tx.now, channel=channel.id):
            raise CommandError("The channel is slowed already, and goes back to its pace by itself.")
        slowed = tx.enqueue(ActionKind.SLOW, incident, channel=channel.id, until=tx.now + slow_mode.seconds)
        tx.enqueue(ActionKind.UNSLOW, incident, channel=channel.id, subject=slowed, delay=slow_mode.seconds)
        if incident.is_open:
            decisions.close(tx, incident, ctx.caller.member)

    await ctx.write(order)
    return say(f"The bot will slow {what}. You can still remove the messages from the card.")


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
    card_button("slow", "Slow an incident's channel for a while", slow, SEEN),
)

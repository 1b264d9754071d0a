"""The buttons on an incident's card. Each shows what it will do before it does it."""

from functools import partial

from upstander.bot.cases import decisions, incidents
from upstander.bot.commands.cases import card_button, find_case
from upstander.bot.commands.decisions import SHORTEST_TIMEOUT
from upstander.bot.context import Work
from upstander.bot.routing.context import Call, CommandError
from upstander.bot.routing.definition import Argument, Kind
from upstander.domain.action import Deed
from upstander.domain.case import CaseKind, Evidence, State, authors
from upstander.domain.message import Member
from upstander.domain.views.text import count, spell_length
from upstander.domain.views.view import Block, Fact, Tone, View, say

NAMES_SHOWN = 20
# A confirmation names the last piece of evidence that its preview showed, so later arrivals are spared.
SEEN = Argument("seen", "The last piece of evidence in the preview", Kind.CASE, required=False)


async def punish(name: str, timeout: int, call: Call, case: int, seen: int | None = None) -> View:
    def at_issue(work: Work) -> list[Evidence]:
        incident = find_case(work, case, CaseKind.INCIDENT)
        if incident.state is State.OVERTURNED or (incident.state is State.UPHELD and not timeout):
            raise CommandError(decisions.already_decided(incident))
        return incidents.at_issue(work, incident, seen)

    pieces = await call.read(at_issue)
    spared = [member for member in authors(pieces) if not await call.may_act_on(member)]
    spared_ids = {member.id for member in spared}
    if not (pieces := [piece for piece in pieces if piece.author.id not in spared_ids]):
        raise CommandError("There is nobody in this incident whom you outrank. Ask someone who does.")
    members = authors(pieces)
    what = f"remove {count(len(pieces), 'message')} and give {count(len(members), 'member')} a strike"
    what += f" and a timeout of {spell_length(timeout)}" if timeout else ""

    if seen is None:
        blocks: list[Block] = [
            f"This will {what}. The ladder adds to that for earlier strikes. No message earns two.",
            _listed("Members", members),
        ]
        blocks += [_listed("Left out, as you do not outrank them", spared)] if spared else []
        confirm = call.button("Confirm", f"{name} {case} {max(piece.id for piece in pieces)}", Tone.DANGER)
        return View(f"Case {case}: preview", tuple(blocks), (confirm,), tone=Tone.WARNING)
    await call.write(
        lambda work: decisions.uphold_incident(
            work, find_case(work, case), call.caller.member, pieces, timeout
        )
    )
    return say(
        f"The bot will {what}. The card will show what was done.",
        buttons=(call.button("Undo", f"undo {case}"),),
    )


async def slow(call: Call, case: int, seen: int | None = None) -> View:
    channel = (await call.read(lambda work: find_case(work, case, CaseKind.INCIDENT))).parties.channel
    assert channel
    slowing = call.platform.slowing
    what = f"{channel} for {spell_length(slowing.seconds)}: {slowing.description}"
    if seen is None:
        confirm = call.button("Confirm", f"slow {case} 1", Tone.DANGER)
        text = f"This will slow {what}. Nobody gets a strike, and no message is removed."
        return View(f"Case {case}: preview", (text,), (confirm,), tone=Tone.WARNING)

    def order(work: Work) -> None:
        incident = find_case(work, case)
        if incident.state is State.OVERTURNED:
            raise CommandError(decisions.already_decided(incident))
        if work.store.outbox.in_force(work.community.id, Deed.SLOW, work.now, channel=channel.id):
            raise CommandError("The channel is slowed already, and goes back to its pace by itself.")
        slowed = work.order(Deed.SLOW, incident, channel=channel.id, until=work.now + slowing.seconds)
        work.order(Deed.UNSLOW, incident, channel=channel.id, subject=slowed, delay=slowing.seconds)
        if incident.is_open:
            decisions.close(work, incident, call.caller.member)

    await call.write(order)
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

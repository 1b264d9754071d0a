"""A moderator's own sanctions, pardons and shields."""

from collections.abc import Callable
from dataclasses import replace

from upstander.bot.cards.format import when, who
from upstander.bot.cases import sanctions
from upstander.bot.cases.evidence import note
from upstander.bot.commands.cases import require_may_take_back
from upstander.bot.commands.queue import MEMBER
from upstander.bot.context import Work
from upstander.bot.routing.context import Call, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Right
from upstander.config.units import DAY
from upstander.domain.action import Deed, Occasion
from upstander.domain.case import Case, CaseKind, Parties, State
from upstander.domain.community import Standing, timeout_for
from upstander.domain.message import Member, Sender
from upstander.domain.views.text import count, spell_length
from upstander.domain.views.view import View, say

REASON = Argument("reason", "Why; the member will read this", Kind.TEXT, required=False)


async def warn(call: Call, member: Member, reason: str = "") -> View:
    def impose(work: Work, case: Case) -> str:
        sanctions.penalise(work, case, case.parties.member, strike=True)
        strikes = len(work.store.strikes.live(work.community.id, member.id, work.now))
        seconds = timeout_for(work.policy, strikes) if member.kind is Sender.PERSON else 0
        ladder = f", which brings a timeout of {spell_length(seconds)}" if seconds else ""
        return f"is warned, and has {count(strikes, 'live strike')}{ladder}"

    return await _sanction(call, member, "warning", reason, impose)


async def timeout(call: Call, member: Member, duration: int, reason: str = "") -> View:
    def impose(work: Work, case: Case) -> str:
        in_force = work.store.outbox.in_force(work.community.id, Deed.TIME_OUT, work.now, member.id)
        sanctions.time_out(work, case, case.parties.member, duration)
        outcome = f"will be timed out for {spell_length(duration)}"
        if longer := [one.until for one in in_force if one.until > work.now + duration]:
            end = when(work.policy, max(longer))
            outcome += f". This does not shorten their timeout until {end}; /pardon lifts both"
        return outcome

    if member.kind is Sender.CHANNEL:
        raise CommandError(f"{member} is a channel, which cannot be timed out. It can be banned.")
    return await _sanction(call, member, "timeout", reason, impose)


async def ban(call: Call, member: Member, reason: str = "") -> View:
    def impose(work: Work, case: Case) -> str:
        work.order(Deed.BAN, case, case.parties.member, until=sanctions.FOR_EVER)
        return "will be banned"

    if not call.caller.may_ban:
        raise CommandError(
            "You have no right to ban members here, so the bot will not do it for you. Ask an admin."
        )
    return await _sanction(call, member, "ban", reason, impose)


async def pardon(call: Call, member: Member) -> View:
    def forgive(work: Work) -> str:
        store, here = work.store, work.community.id
        strikes = store.strikes.live(here, member.id, work.now)
        in_force = [
            one
            for deed in sanctions.REVERSALS
            for one in store.outbox.in_force(here, deed, work.now, member.id)
        ]
        if not (ids := {*strikes, *(action.case_id for action in in_force if action.case_id)}):
            raise CommandError(f"{member} has no live strike, and no timeout or ban from the bot.")
        cases = store.cases.among(ids)
        for case in cases:
            require_may_take_back(call, case)
            sanctions.take_back(work, case, member)
            work.save(replace(case, state=State.OVERTURNED) if case.kind is CaseKind.SANCTION else case)
        sanctions.tell(work, cases[-1], member, Occasion.TAKEN_BACK)
        call.record(work, f"Pardoned member {member.id}.")
        return (
            f"{member} is pardoned: {count(len(strikes), 'strike')} cleared, and any timeout or ban lifted."
        )

    await _require_other(call, member)
    return say(await call.write(forgive))


async def shield(call: Call, member: Member, state: str = "on") -> View:
    def change(work: Work) -> None:
        shields = {id: end for id, end in work.policy.shields.items() if end > work.now and id != member.id}
        shields |= {member.id: work.now + DAY} if state == "on" else {}
        work.store.communities.set_policy(work.community.id, work.policy.changed(shields=shields))
        call.record(work, f"Shield for member {member.id}: {state}.")

    await call.write(change)
    if state == "off":
        return say(f"{member} is no longer shielded.")
    until = when(call.community.policy, call.now + DAY)
    return say(f"Until {until}, replies to {member} and mentions of them are judged more strictly.")


async def _sanction(
    call: Call, member: Member, kind: str, reason: str, impose: Callable[[Work, Case], str]
) -> View:
    """It is a case like any other, so it can be appealed, and gets a card if any of it fails."""
    if member.kind in (Sender.RELAY, Sender.HOUSE):
        raise CommandError(
            f"{member} is not a member, so there is nobody to sanction. /flag removes the message."
        )
    standing = await _require_other(call, member)
    named = standing.member if standing and not member.name else member

    def open_case(work: Work) -> View:
        parties = Parties(named, call.subject.channel if call.subject else None, moderator=call.caller.member)
        key = f"manual:{call.invocation.id}"
        case = work.store.cases.add(
            Case(
                work.community.id, CaseKind.SANCTION, key, parties, work.now, 0, kind, State.UPHELD, work.now
            )
        )
        work.store.evidence.add(case, note(work, call.caller.member, reason))
        outcome = impose(work, case)
        sanctions.tell(work, case, named, Occasion.SANCTIONED)
        buttons = (call.button("See how it went", f"case {case.id}"), call.button("Undo", f"undo {case.id}"))
        return say(f"Case {case.id}: {who(named)} {outcome}.", buttons=buttons)

    return await call.write(open_case)


async def _require_other(call: Call, member: Member) -> Standing | None:
    if member.id == call.caller.member.id:
        raise CommandError("You cannot do that to yourself. Ask another moderator.")
    return await call.require_above(member)


COMMANDS = (
    Command(
        "warn",
        "Give a member a strike, and tell them why",
        Right.MODERATOR,
        warn,
        (MEMBER, REASON),
        "/warn @sam No name-calling",
    ),
    Command(
        "timeout",
        "Stop a member from posting for a while",
        Right.MODERATOR,
        timeout,
        (MEMBER, Argument("duration", "How long, as in 10m, 2h or 3d", Kind.DURATION), REASON),
        "/timeout @sam 2h Cool down",
    ),
    Command("ban", "Ban a member", Right.MODERATOR, ban, (MEMBER, REASON), "/ban @sam Repeated threats"),
    Command(
        "pardon",
        "Clear a member's strikes, and lift the bot's timeout or ban",
        Right.MODERATOR,
        pardon,
        (MEMBER,),
        "/pardon @sam",
    ),
    Command(
        "shield",
        "For a day, judge what is aimed at a member more strictly",
        Right.MODERATOR,
        shield,
        (MEMBER, Argument("state", "Off ends it early", Kind.WORD, required=False, choices=("on", "off"))),
        "/shield @kim",
    ),
)

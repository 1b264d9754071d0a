"""A moderator's own sanctions, pardons and shields."""

from collections.abc import Callable
from dataclasses import replace

from upstander.bot.cards.format import when, who
from upstander.bot.cases import sanctions
from upstander.bot.cases.evidence import note
from upstander.bot.commands.cases import require_may_revert
from upstander.bot.commands.queue import MEMBER
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.config.units import DAY
from upstander.domain.action import ActionKind, NoticeReason
from upstander.domain.case import Case, CaseKind, Parties, State
from upstander.domain.community import MemberRights, timeout_for
from upstander.domain.message import Member, Sender
from upstander.domain.views.text import count, spell_length
from upstander.domain.views.view import View, say

REASON = Argument("reason", "Why; the member will read this", Kind.TEXT, required=False)


async def warn(ctx: CommandContext, member: Member, reason: str = "") -> View:
    def impose(tx: CommunityTx, case: Case) -> str:
        sanctions.penalise(tx, case, case.parties.member, strike=True)
        strikes = len(tx.store.strikes.live(tx.community.id, member.id, tx.now))
        seconds = timeout_for(tx.policy, strikes) if member.kind is Sender.PERSON else 0
        ladder = f", which brings a timeout of {spell_length(seconds)}" if seconds else ""
        return f"is warned, and has {count(strikes, 'live strike')}{ladder}"

    return await _sanction(ctx, member, "warning", reason, impose)


async def timeout(ctx: CommandContext, member: Member, duration: int, reason: str = "") -> View:
    def impose(tx: CommunityTx, case: Case) -> str:
        in_force = tx.store.outbox.in_force(tx.community.id, ActionKind.TIME_OUT, tx.now, member.id)
        sanctions.time_out(tx, case, case.parties.member, duration)
        outcome = f"will be timed out for {spell_length(duration)}"
        if longer := [one.until for one in in_force if one.until > tx.now + duration]:
            end = when(tx.policy, max(longer))
            outcome += f". This does not shorten their timeout until {end}; /pardon lifts both"
        return outcome

    if member.kind is Sender.CHANNEL:
        raise CommandError(f"{member} is a channel, which cannot be timed out. It can be banned.")
    return await _sanction(ctx, member, "timeout", reason, impose)


async def ban(ctx: CommandContext, member: Member, reason: str = "") -> View:
    def impose(tx: CommunityTx, case: Case) -> str:
        tx.enqueue(ActionKind.BAN, case, case.parties.member, until=sanctions.FOR_EVER)
        return "will be banned"

    if not ctx.caller.may_ban:
        raise CommandError(
            "You have no right to ban members here, so the bot will not do it for you. Ask an admin."
        )
    return await _sanction(ctx, member, "ban", reason, impose)


async def pardon(ctx: CommandContext, member: Member) -> View:
    def forgive(tx: CommunityTx) -> str:
        store, here = tx.store, tx.community.id
        strikes = store.strikes.live(here, member.id, tx.now)
        in_force = [
            one
            for kind in sanctions.REVERSALS
            for one in store.outbox.in_force(here, kind, tx.now, member.id)
        ]
        if not (ids := {*strikes, *(action.case_id for action in in_force if action.case_id)}):
            raise CommandError(f"{member} has no live strike, and no timeout or ban from the bot.")
        cases = store.cases.among(ids)
        for case in cases:
            require_may_revert(ctx, case)
            sanctions.revert(tx, case, member)
            tx.save(replace(case, state=State.OVERTURNED) if case.kind is CaseKind.SANCTION else case)
        sanctions.send_notice(tx, cases[-1], member, NoticeReason.TAKEN_BACK)
        ctx.record(tx, f"Pardoned member {member.id}.")
        return (
            f"{member} is pardoned: {count(len(strikes), 'strike')} cleared, and any timeout or ban lifted."
        )

    await _require_other(ctx, member)
    return say(await ctx.write(forgive))


async def shield(ctx: CommandContext, member: Member, state: str = "on") -> View:
    def change(tx: CommunityTx) -> None:
        shields = {id: end for id, end in tx.policy.shields.items() if end > tx.now and id != member.id}
        shields |= {member.id: tx.now + DAY} if state == "on" else {}
        tx.store.communities.set_policy(tx.community.id, tx.policy.changed(shields=shields))
        ctx.record(tx, f"Shield for member {member.id}: {state}.")

    await ctx.write(change)
    if state == "off":
        return say(f"{member} is no longer shielded.")
    until = when(ctx.community.policy, ctx.now + DAY)
    return say(f"Until {until}, replies to {member} and mentions of them are judged more strictly.")


async def _sanction(
    ctx: CommandContext, member: Member, kind: str, reason: str, impose: Callable[[CommunityTx, Case], str]
) -> View:
    """It is a case like any other, so it can be appealed, and gets a card if any of it fails."""
    if member.kind in (Sender.WEBHOOK, Sender.COMMUNITY):
        raise CommandError(
            f"{member} is not a member, so there is nobody to sanction. /flag removes the message."
        )
    member_rights = await _require_other(ctx, member)
    named = member_rights.member if member_rights and not member.name else member

    def open_case(tx: CommunityTx) -> View:
        parties = Parties(named, ctx.subject.channel if ctx.subject else None, moderator=ctx.caller.member)
        key = f"manual:{ctx.invocation.id}"
        case = tx.store.cases.add(
            Case(tx.community.id, CaseKind.SANCTION, key, parties, tx.now, 0, kind, State.UPHELD, tx.now)
        )
        tx.store.evidence.add(case, note(tx, ctx.caller.member, reason))
        outcome = impose(tx, case)
        sanctions.send_notice(tx, case, named, NoticeReason.SANCTIONED)
        buttons = (ctx.button("See how it went", f"case {case.id}"), ctx.button("Undo", f"undo {case.id}"))
        return say(f"Case {case.id}: {who(named)} {outcome}.", buttons=buttons)

    return await ctx.write(open_case)


async def _require_other(ctx: CommandContext, member: Member) -> MemberRights | None:
    if member.id == ctx.caller.member.id:
        raise CommandError("You cannot do that to yourself. Ask another moderator.")
    return await ctx.require_above(member)


COMMANDS = (
    Command(
        "warn",
        "Give a member a strike, and tell them why",
        Permission.MODERATOR,
        warn,
        (MEMBER, REASON),
        "/warn @sam No name-calling",
    ),
    Command(
        "timeout",
        "Stop a member from posting for a while",
        Permission.MODERATOR,
        timeout,
        (MEMBER, Argument("duration", "How long, as in 10m, 2h or 3d", Kind.DURATION), REASON),
        "/timeout @sam 2h Cool down",
    ),
    Command("ban", "Ban a member", Permission.MODERATOR, ban, (MEMBER, REASON), "/ban @sam Repeated threats"),
    Command(
        "pardon",
        "Clear a member's strikes, and lift the bot's timeout or ban",
        Permission.MODERATOR,
        pardon,
        (MEMBER,),
        "/pardon @sam",
    ),
    Command(
        "shield",
        "For a day, judge what is aimed at a member more strictly",
        Permission.MODERATOR,
        shield,
        (MEMBER, Argument("state", "Off ends it early", Kind.WORD, required=False, choices=("on", "off"))),
        "/shield @kim",
    ),
)

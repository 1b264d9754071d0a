"""A moderator's own sanctions, pardons and shields."""

from collections.abc import Callable, Sequence

from upstander.bot.cards.details import CaseDetails
from upstander.bot.cards.format import when, who
from upstander.bot.cases import authority, manual
from upstander.bot.cases.authority import Moderator
from upstander.bot.commands.cases import card_button, find_case
from upstander.bot.commands.queue import MEMBER
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.config.units import DAY
from upstander.domain.action import SANCTIONABLE, ActionKind
from upstander.domain.case import CaseKind
from upstander.domain.community import timeout_for
from upstander.domain.message import Member, Sender
from upstander.domain.views.text import count, spell_length
from upstander.domain.views.view import Button, Tone, View, say

REASON = Argument("reason", "Why; the member will read this", Kind.TEXT, required=False)


async def warn(ctx: CommandContext, member: Member, reason: str = "") -> View:
    def outcome(tx: CommunityTx) -> str:
        strikes = len(tx.store.strikes.live(tx.community.id, member.id, tx.now))
        seconds = timeout_for(tx.policy, strikes) if member.kind is Sender.PERSON else 0
        ladder = f", which brings a timeout of {spell_length(seconds)}" if seconds else ""
        return f"is warned, and has {count(strikes, 'live strike')}{ladder}"

    return await _sanction(ctx, member, "warning", reason, outcome)


async def timeout(ctx: CommandContext, member: Member, duration: int, reason: str = "") -> View:
    def outcome(tx: CommunityTx) -> str:
        in_force = tx.store.outbox.in_force(tx.community.id, ActionKind.TIME_OUT, tx.now, member.id)
        said = f"will be timed out for {spell_length(duration)}"
        if longer := [one.until for one in in_force if one.until > tx.now + duration]:
            end = when(tx.policy, max(longer))
            said += f". This does not shorten their timeout until {end}; /pardon lifts both"
        return said

    return await _sanction(ctx, member, "timeout", reason, outcome, duration)


async def ban(ctx: CommandContext, member: Member, reason: str = "") -> View:
    return await _sanction(ctx, member, "ban", reason, lambda tx: "will be banned")


async def purge(ctx: CommandContext, case: int) -> View:
    def order(tx: CommunityTx) -> int:
        found = find_case(tx, case)
        return manual.purge(tx, found, ctx.moderator, CaseDetails.of(tx, found).banned)

    if not (messages := await ctx.write(order)):
        return say("The bot knows of nothing more that they wrote in the last 24 hours.")
    return say(
        f"The bot will remove {count(messages, 'message')} of the last 24 hours.",
        buttons=(ctx.button("See how it went", f"case {case}"),),
    )


async def reset_name(ctx: CommandContext, case: int) -> View:
    found = await ctx.read(lambda tx: find_case(tx, case, CaseKind.NAME))
    member = found.parties.member
    moderator = await ctx.moderator_over([member])
    await ctx.platform.require(ctx.community.chat, ActionKind.RESET_NAME, member, "")
    await ctx.write(lambda tx: manual.reset_name(tx, find_case(tx, case), moderator))
    return say("The bot will reset that nickname, unless it has changed since. That brings no strike.")


async def pardon(ctx: CommandContext, member: Member) -> View:
    def forgive(tx: CommunityTx) -> int:
        ctx.record(tx, f"Pardoned member {member.id}.")
        return manual.pardon(tx, moderator, member)

    moderator = await ctx.moderator_over([member])
    strikes = count(await ctx.write(forgive), "strike")
    return say(f"{member} is pardoned: {strikes} cleared, and any timeout or ban lifted.")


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


async def require_bannable(ctx: CommandContext, moderator: Moderator, members: Sequence[Member]) -> None:
    """Refuses a ban that the platform would refuse. A member is told before it is tried."""
    authority.require_may_ban(moderator)
    for member in members:
        authority.require_other(moderator, member)
        await ctx.platform.require(ctx.community.chat, ActionKind.BAN, member, "")


def purge_button(ctx: CommandContext, case: int) -> Button:
    return ctx.button("Remove their last 24 hours too", f"purge {case}", Tone.DANGER)


async def _sanction(
    ctx: CommandContext,
    member: Member,
    kind: str,
    reason: str,
    outcome: Callable[[CommunityTx], str],
    seconds: int = 0,
) -> View:
    """Orders a sanction, and says what will come of it."""
    if not member.name and (found := await ctx.member_rights(member)):
        member = found.member
    moderator = await ctx.moderator_over([member])

    if kind == "ban" and member.kind in SANCTIONABLE:
        await require_bannable(ctx, moderator, [member])

    def order(tx: CommunityTx) -> View:
        key, channel = f"manual:{ctx.invocation.id}", ctx.subject.channel if ctx.subject else None
        case = manual.sanction(tx, key, moderator, member, kind, reason, channel, seconds)
        buttons = (ctx.button("See how it went", f"case {case.id}"), ctx.button("Undo", f"undo {case.id}"))
        more = (purge_button(ctx, case.id),) if kind == "ban" else ()
        return say(f"Case {case.id}: {who(member)} {outcome(tx)}.", buttons=(*buttons, *more))

    return await ctx.write(order)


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
    card_button("purge", "Remove what a case's banned members wrote in the last 24 hours", purge),
    card_button("reset_name", "Reset an abusive nickname", reset_name),
)

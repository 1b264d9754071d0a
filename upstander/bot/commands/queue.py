"""/queue, /case and /history."""

import math
from dataclasses import replace

from upstander.bot.cards.card import draw_card
from upstander.bot.cards.details import CaseDetails
from upstander.bot.cards.format import one_line, when, who
from upstander.bot.cards.lists import case_buttons
from upstander.bot.cases import decisions
from upstander.bot.commands.cases import CASE, find_case
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.domain.message import Member
from upstander.domain.views.text import count
from upstander.domain.views.view import Block, Fact, Tone, View, say

PAGE = 8
DISMISSED_AT_ONCE = 200


async def queue(ctx: CommandContext, page: float = 1) -> View:
    def draw(tx: CommunityTx) -> View:
        cases, waiting = tx.store.cases, tx.store.cases.queue_length(tx.community.id)
        if not waiting:
            return say(f"No case is open in {tx.community.chat}.")
        pages = math.ceil(waiting / PAGE)
        number = min(max(int(page), 1), pages)
        shown = cases.queue(tx.community.id, PAGE, (number - 1) * PAGE)
        buttons = list(case_buttons(shown))
        if number > 1:
            buttons.append(ctx.button("Previous page", f"queue {number - 1}"))
        if number < pages:
            buttons.append(ctx.button("Next page", f"queue {number + 1}"))
        if lesser := cases.lesser(tx.community.id, None, ctx.caller.member.id, DISMISSED_AT_ONCE):
            label = f"Dismiss {count(len(lesser), 'lesser case')}"
            buttons.append(ctx.button(label, f"dismiss_all {max(case.id for case in lesser)}", Tone.DANGER))
        title = f"{count(waiting, 'open case')} in {tx.community.chat}" + (
            f", page {number} of {pages}" if pages > 1 else ""
        )
        return View(title, tuple(one_line(case, tx.now) for case in shown), tuple(buttons))

    return await ctx.read(draw)


async def dismiss_all(ctx: CommandContext, case: int) -> View:
    def close(tx: CommunityTx) -> int:
        lesser = tx.store.cases.lesser(tx.community.id, case, ctx.caller.member.id, DISMISSED_AT_ONCE)
        if not lesser:
            raise CommandError("Those cases have been dealt with already. See /queue.")
        for one in lesser:
            decisions.close(tx, one, ctx.caller.member)
        ctx.record(tx, f"Dismissed {count(len(lesser), 'case')} in bulk.")
        return len(lesser)

    dismissed = count(await ctx.write(close), "case")
    return say(
        f"Dismissed {dismissed}. The bot learns nothing from this, and what it removed stays removed. "
        "Threats, incidents, reports, appeals and concerns stay in the queue.",
        buttons=(ctx.button("Open the queue", "queue"),),
    )


async def show_case(ctx: CommandContext, case: int) -> View:
    details = await ctx.read(lambda tx: CaseDetails.of(tx, find_case(tx, case)))
    explain = await ctx.read(lambda tx: ctx.services.scorer.explainer(tx.store, tx.community))
    return replace(await draw_card(details, ctx.platform, explain), expires=True)


async def history(ctx: CommandContext, member: Member) -> View:
    def draw(tx: CommunityTx) -> View:
        cases = tx.store.cases.of_member(tx.community.id, member.id, PAGE + 1)
        strikes = tx.store.strikes.live(tx.community.id, member.id, tx.now)
        named = (
            member
            if member.name
            else next((c.parties.member for c in cases if c.parties.member.id == member.id), member)
        )
        expiring = ", ".join(f"case {id} until {when(tx.policy, end)}" for id, end in strikes.items())
        lines = [one_line(case, tx.now) for case in cases[:PAGE]] or ["No case has been about them."]
        lines += ["There are earlier cases too."] if cases[PAGE:] else []
        blocks: tuple[Block, ...] = (
            Fact("Live strikes", f"{len(strikes)} ({expiring})" if strikes else "none"),
            *lines,
        )
        return View(f"History of {who(named)}", blocks, case_buttons(cases[:PAGE]))

    return await ctx.read(draw)


MEMBER = Argument("member", "The member", Kind.MEMBER)
COMMANDS = (
    Command(
        "queue",
        "List the open cases, the worst first",
        Permission.MODERATOR,
        queue,
        (Argument("page", "Which page", Kind.NUMBER, required=False),),
        "/queue 2",
    ),
    Command(
        "dismiss_all",
        "Close the lesser cases, with no finding",
        Permission.MODERATOR,
        dismiss_all,
        (CASE,),
        listed=False,
    ),
    Command("case", "Show a case's card", Permission.MODERATOR, show_case, (CASE,), "/case 12"),
    Command(
        "history",
        "Show a member's cases and strikes",
        Permission.MODERATOR,
        history,
        (MEMBER,),
        "/history @sam",
    ),
)

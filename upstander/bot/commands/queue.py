"""/queue, /case and /history."""

import math
from dataclasses import replace

from upstander.bot.cards.card import draw_card
from upstander.bot.cards.details import Dossier
from upstander.bot.cards.format import one_line, when, who
from upstander.bot.cards.lists import case_buttons
from upstander.bot.cases import decisions
from upstander.bot.commands.cases import CASE, find_case
from upstander.bot.context import Work
from upstander.bot.routing.context import Call, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Right
from upstander.domain.message import Member
from upstander.domain.views.text import count
from upstander.domain.views.view import Block, Fact, Tone, View, say

PAGE = 8
DISMISSED_AT_ONCE = 200


async def queue(call: Call, page: float = 1) -> View:
    def draw(work: Work) -> View:
        cases, waiting = work.store.cases, work.store.cases.queue_length(work.community.id)
        if not waiting:
            return say(f"No case is open in {work.community.chat}.")
        pages = math.ceil(waiting / PAGE)
        number = min(max(int(page), 1), pages)
        shown = cases.queue(work.community.id, PAGE, (number - 1) * PAGE)
        buttons = list(case_buttons(shown))
        if number > 1:
            buttons.append(call.button("Previous page", f"queue {number - 1}"))
        if number < pages:
            buttons.append(call.button("Next page", f"queue {number + 1}"))
        if lesser := cases.lesser(work.community.id, None, call.caller.member.id, DISMISSED_AT_ONCE):
            label = f"Dismiss {count(len(lesser), 'lesser case')}"
            buttons.append(call.button(label, f"dismiss_all {max(case.id for case in lesser)}", Tone.DANGER))
        title = f"{count(waiting, 'open case')} in {work.community.chat}" + (
            f", page {number} of {pages}" if pages > 1 else ""
        )
        return View(title, tuple(one_line(case, work.now) for case in shown), tuple(buttons))

    return await call.read(draw)


async def dismiss_all(call: Call, case: int) -> View:
    def close(work: Work) -> int:
        lesser = work.store.cases.lesser(work.community.id, case, call.caller.member.id, DISMISSED_AT_ONCE)
        if not lesser:
            raise CommandError("Those cases have been dealt with already. See /queue.")
        for one in lesser:
            decisions.close(work, one, call.caller.member)
        call.record(work, f"Dismissed {count(len(lesser), 'case')} in bulk.")
        return len(lesser)

    dismissed = count(await call.write(close), "case")
    return say(
        f"Dismissed {dismissed}. The bot learns nothing from this, and what it removed stays removed. "
        "Threats, incidents, reports, appeals and concerns stay in the queue.",
        buttons=(call.button("Open the queue", "queue"),),
    )


async def show_case(call: Call, case: int) -> View:
    dossier = await call.read(lambda work: Dossier.of(work, find_case(work, case)))
    explain = await call.read(lambda work: call.services.judge.explainer(work.store, work.community))
    return replace(await draw_card(dossier, call.platform, explain), lapses=True)


async def history(call: Call, member: Member) -> View:
    def draw(work: Work) -> View:
        cases = work.store.cases.of_member(work.community.id, member.id, PAGE + 1)
        strikes = work.store.strikes.live(work.community.id, member.id, work.now)
        named = (
            member
            if member.name
            else next((c.parties.member for c in cases if c.parties.member.id == member.id), member)
        )
        expiring = ", ".join(f"case {id} until {when(work.policy, end)}" for id, end in strikes.items())
        lines = [one_line(case, work.now) for case in cases[:PAGE]] or ["No case has been about them."]
        lines += ["There are earlier cases too."] if cases[PAGE:] else []
        blocks: tuple[Block, ...] = (
            Fact("Live strikes", f"{len(strikes)} ({expiring})" if strikes else "none"),
            *lines,
        )
        return View(f"History of {who(named)}", blocks, case_buttons(cases[:PAGE]))

    return await call.read(draw)


MEMBER = Argument("member", "The member", Kind.MEMBER)
COMMANDS = (
    Command(
        "queue",
        "List the open cases, the worst first",
        Right.MODERATOR,
        queue,
        (Argument("page", "Which page", Kind.NUMBER, required=False),),
        "/queue 2",
    ),
    Command(
        "dismiss_all",
        "Close the lesser cases, with no finding",
        Right.MODERATOR,
        dismiss_all,
        (CASE,),
        listed=False,
    ),
    Command("case", "Show a case's card", Right.MODERATOR, show_case, (CASE,), "/case 12"),
    Command(
        "history", "Show a member's cases and strikes", Right.MODERATOR, history, (MEMBER,), "/history @sam"
    ),
)

"""/queue, /case, /history and moderators' notes."""

import math
from collections import Counter
from dataclasses import replace

from upstander.bot.cards import lists
from upstander.bot.cards.card import draw_card
from upstander.bot.cards.details import CaseDetails
from upstander.bot.cards.format import topic
from upstander.bot.cases import decisions, manual
from upstander.bot.commands.cases import CASE, SEEN, card_button, find_case
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.domain.case import Case, CaseKind
from upstander.domain.message import Member
from upstander.domain.views.text import count
from upstander.domain.views.view import Fact, Tone, View, say

PAGE = 8
STAYING = "Serious cases, incidents, reports, appeals and concerns stay in the queue."


async def queue(ctx: CommandContext, page: float = 1) -> View:
    def draw(tx: CommunityTx) -> View:
        cases, waiting = tx.store.cases, tx.store.cases.queue_length(tx.community.id)
        if not waiting:
            return say(f"No case is open in {tx.community.chat}.")
        pages = math.ceil(waiting / PAGE)
        number = min(max(int(page), 1), pages)
        shown = cases.queue(tx.community.id, PAGE, (number - 1) * PAGE)
        buttons = list(lists.case_buttons(shown))
        if number > 1:
            buttons.append(ctx.button("Previous page", f"queue {number - 1}"))
        if number < pages:
            buttons.append(ctx.button("Next page", f"queue {number + 1}"))
        if lesser := decisions.dismissible(tx, ctx.moderator):
            label = f"Dismiss {count(len(lesser), 'lesser case')}"
            buttons.append(ctx.button(label, f"dismiss_all {lesser[-1].id}"))
        title = f"{count(waiting, 'open case')} in {tx.community.chat}" + (
            f", page {number} of {pages}" if pages > 1 else ""
        )
        return View(
            title, tuple(lists.with_excerpt(tx, case) for case in shown), tuple(buttons), expires=True
        )

    return await ctx.read(draw)


async def dismiss_all(ctx: CommandContext, case: int, seen: int | None = None) -> View:
    """Closes the lesser cases up to a number, once the caller has seen what they are."""

    def lesser(tx: CommunityTx) -> list[Case]:
        if not (found := decisions.dismissible(tx, ctx.moderator, case)):
            raise CommandError("Those cases have been dealt with already. See /queue.")
        return found

    def preview(tx: CommunityTx) -> View:
        found = lesser(tx)
        kinds = ", ".join(f"{kind} {number}" for kind, number in Counter(map(topic, found)).most_common())
        worst = sorted(found, key=lambda one: -one.score)[:PAGE]
        return View(
            f"This will close {count(len(found), 'lesser case')}",
            (
                Fact("Kinds", kinds),
                f"The bot learns nothing from this. {STAYING} The highest scores among them:",
                *(lists.with_excerpt(tx, one) for one in worst),
            ),
            (ctx.button("Confirm", f"dismiss_all {found[-1].id} 1", Tone.DANGER),),
            tone=Tone.WARNING,
            expires=True,
        )

    def close(tx: CommunityTx) -> View:
        closed = decisions.dismiss(tx, lesser(tx), ctx.moderator)
        ctx.record(tx, f"Dismissed {count(len(closed), 'case')} in bulk.")
        return say(
            f"Dismissed {count(len(closed), 'case')}. What the bot removed stays removed. {STAYING}",
            buttons=(ctx.button("Undo", f"undo_all {closed[0].id}"), ctx.button("Open the queue", "queue")),
        )

    return await (ctx.read(preview) if seen is None else ctx.write(close))


async def show_case(ctx: CommandContext, case: int) -> View:
    details = await ctx.read(lambda tx: CaseDetails.for_card(tx, find_case(tx, case)))
    explain = await ctx.read(lambda tx: ctx.services.scorer.explainer(tx.store, tx.community))
    return replace(await draw_card(details, ctx.platform, explain, may_ban=ctx.caller.may_ban), expires=True)


async def history(ctx: CommandContext, member: Member) -> View:
    return await ctx.read(lambda tx: lists.history(tx, member))


async def about(ctx: CommandContext, case: int, party: str = "") -> View:
    """Shows the history of a case's member or target. An incident's is its target's, unless asked."""

    def draw(tx: CommunityTx) -> View:
        found = find_case(tx, case)
        parties = {"member": found.parties.member, "target": found.parties.target if found.accuses else None}
        known = {name: member for name, member in parties.items() if member and member.id}
        chosen = party or ("target" if found.kind is CaseKind.INCIDENT and "target" in known else "member")
        if chosen not in known:
            raise CommandError(f"Case {case} names no such member. Use /history.")
        view = lists.history(tx, known.pop(chosen))
        others = (
            ctx.button(f"History of {member}", f"about {case} {name}") for name, member in known.items()
        )
        return replace(view, buttons=(*view.buttons, *others))

    return await ctx.read(draw)


async def note(ctx: CommandContext, member: Member, text: str) -> View:
    key = f"note:{ctx.invocation.id}"
    noted = await ctx.write(lambda tx: manual.note_on_member(tx, key, ctx.moderator, member, text))
    return say(
        f"Noted in the history of {member}. Only moderators see it.",
        buttons=(ctx.button("Delete the note", f"undo {noted.id}"),),
    )


async def annotate(ctx: CommandContext, case: int, note: str) -> View:
    await ctx.write(lambda tx: manual.note_on_case(tx, find_case(tx, case), ctx.moderator, note))
    return say(f"Your note is on the card of case {case}. Only moderators see it.")


MEMBER = Argument("member", "The member", Kind.MEMBER)
NOTE = Argument("note", "What other moderators should know", Kind.TEXT)
COMMANDS = (
    Command(
        "queue",
        "List the open cases, the most severe first",
        Permission.MODERATOR,
        queue,
        (Argument("page", "Which page", Kind.NUMBER, required=False),),
        "/queue 2",
    ),
    card_button("dismiss_all", "Close the lesser cases, with no finding", dismiss_all, SEEN),
    Command("case", "Show a case's card", Permission.MODERATOR, show_case, (CASE,), "/case 12"),
    Command(
        "history",
        "Show what a member did, what was done to them, and notes on them",
        Permission.MODERATOR,
        history,
        (MEMBER,),
        "/history @sam",
    ),
    card_button(
        "about",
        "Show the history of someone in a case",
        about,
        Argument("party", "Whose", Kind.WORD, required=False, choices=("member", "target")),
    ),
    Command(
        "note",
        "Leave a note on a member, for other moderators",
        Permission.MODERATOR,
        note,
        (MEMBER, replace(NOTE, name="text")),
        "/note @sam Promised to leave Kim alone",
    ),
    card_button("annotate", "Leave a note on a case", annotate, NOTE),
)

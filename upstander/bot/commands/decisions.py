"""The buttons on a card, and /undo."""

from dataclasses import replace
from functools import partial

from upstander.bot.cards.details import CaseDetails, originals
from upstander.bot.cards.lists import case_buttons
from upstander.bot.cases import appeals, decisions, manual
from upstander.bot.commands.cases import CASE, card_button, find_accusation, find_case
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Audience, Command, Permission
from upstander.config.units import HOUR
from upstander.domain.action import ActionKind
from upstander.domain.case import REPORTABLE, Case, CaseKind, State
from upstander.domain.views.text import count
from upstander.domain.views.view import Tone, View, say

SINGLE = (CaseKind.MESSAGE, CaseKind.REPORT, CaseKind.NAME)
SHORTEST_TIMEOUT = HOUR
MOST_REPOSTS = 20


async def abusive(ctx: CommandContext, case: int, timeout: int = 0, *, strike: bool = True) -> View:
    member = (await ctx.read(lambda tx: find_accusation(tx, case, *SINGLE))).parties.member
    moderator = await ctx.moderator_over([member])
    await ctx.write(lambda tx: decisions.uphold(tx, find_case(tx, case), moderator, timeout, strike=strike))
    marked = "abusive" if strike else "abusive, with no strike"
    return say(
        f"Case {case} is marked {marked}. Its card will show what was done.",
        buttons=(ctx.button("Undo", f"undo {case}"),),
    )


async def harmless(ctx: CommandContext, case: int) -> View:
    def overturn(tx: CommunityTx) -> View:
        cleared = decisions.overturn(tx, find_accusation(tx, case), ctx.moderator)
        return _offering_repost(ctx, tx, cleared, "is marked not abusive")

    return await ctx.write(overturn)


async def dismiss(ctx: CommandContext, case: int) -> View:
    closed = await ctx.write(lambda tx: decisions.close(tx, find_case(tx, case, *REPORTABLE), ctx.moderator))
    if not closed.accuses:
        return say(f"Case {case} is closed. Thank you for looking after them.")
    return say(f"Case {case} is closed. The bot learns nothing from it, and takes nothing back.")


async def grant(ctx: CommandContext, case: int) -> View:
    def hear(tx: CommunityTx) -> View:
        appeal = appeals.grant(tx, find_case(tx, case, CaseKind.APPEAL), ctx.moderator)
        outcome = f"is taken back for {appeal.parties.member}, on appeal"
        return _offering_repost(ctx, tx, appeals.appealed(tx, appeal) or appeal, outcome)

    return await ctx.write(hear)


async def refuse(ctx: CommandContext, case: int) -> View:
    await ctx.write(lambda tx: appeals.refuse(tx, find_case(tx, case, CaseKind.APPEAL), ctx.moderator))
    return say(f"The appeal in case {case} is refused, and the member will be told.")


async def undo(ctx: CommandContext, case: int | None = None) -> View:
    """Undoes the decision on a case, or else the caller's last one, which may have closed many."""

    def revert(tx: CommunityTx) -> View:
        found = find_case(tx, _last_decided(ctx, tx) if case is None else case)
        if case is None and tx.store.cases.closed_with(found)[1:]:
            return _reopen_all(ctx, tx, found)
        if found.kind is CaseKind.NOTE:
            manual.delete_note(tx, found, ctx.moderator)
            ctx.record(tx, f"Deleted note {found.id}.")
            return say(f"Note {found.id} is deleted.")
        undone = (appeals if found.kind is CaseKind.APPEAL else decisions).undo(tx, found, ctx.moderator)
        ctx.record(tx, f"Undid the decision on case {found.id} ({found.outcome}).")
        if not undone.is_open:
            return say(
                f"Case {undone.id} is taken back, with its strike, timeout or ban.", *_bans(tx, undone)
            )
        text = (
            f"Case {undone.id} is open again. What the decision brought is taken back, and so is its label."
        )
        if CaseDetails.of(tx, undone).done(ActionKind.REMOVE):
            text += " What was removed stays removed, until you press Not abusive and repost it."
        return say(text, *_bans(tx, undone), buttons=case_buttons([undone]))

    return await ctx.write(revert)


async def undo_all(ctx: CommandContext, case: int) -> View:
    return await ctx.write(lambda tx: _reopen_all(ctx, tx, find_case(tx, case)))


async def repost(ctx: CommandContext, case: int) -> View:
    def order(tx: CommunityTx) -> None:
        details = CaseDetails.of(tx, find_case(tx, case))
        if not details.restorable:
            raise CommandError(
                "Only a message that was removed by mistake, and is still on record, can be reposted, once."
            )
        for channel in dict.fromkeys(item.channel for item in details.restorable):
            tx.enqueue(ActionKind.REPOST, details.case, channel=channel)

    await ctx.write(order)
    return say("The message will be posted again where it was, under its author's name.")


async def retry(ctx: CommandContext, case: int) -> View:
    def again(tx: CommunityTx) -> None:
        details = CaseDetails.of(tx, find_case(tx, case))
        decisions.retry(tx, details.case, ctx.moderator, details.actions)

    await ctx.write(again)
    return say("Trying again. The card will show how it went.")


async def original(ctx: CommandContext, case: int) -> View:
    def find(tx: CommunityTx) -> View:
        found = find_case(tx, case)
        about = appeals.appealed(tx, found) if found.kind is CaseKind.APPEAL else found
        if not (files := originals(tx, about or found)):
            raise CommandError(
                f"No picture is kept for case {case}. It may have been erased, or have expired."
            )
        # The moderator asked for it, and only they see it.
        shown = tuple(replace(one, adult=False) for one in files)
        return View(f"Case {case}, as it was posted", files=shown, expires=True)

    return await ctx.read(find)


def _reopen_all(ctx: CommandContext, tx: CommunityTx, case: Case) -> View:
    if case.state is not State.CLOSED or not (reopened := decisions.undo_dismissal(tx, case, ctx.moderator)):
        raise CommandError("That dismissal has been undone already. See /queue.")
    ctx.record(tx, f"Undid the dismissal of {count(len(reopened), 'case')}.")
    return say(
        f"Open again: {count(len(reopened), 'case')}.", buttons=(ctx.button("Open the queue", "queue"),)
    )


def _bans(tx: CommunityTx, case: Case) -> list[str]:
    """Warns of the bans from other cases that keep this one's member out."""
    member = case.parties.member
    bans = tx.store.outbox.in_force(tx.community.id, ActionKind.BAN, tx.now, member.id)
    return [f"{member} stays banned by case {ban.case_id}. /pardon lifts every ban." for ban in bans[:1]]


def _last_decided(ctx: CommandContext, tx: CommunityTx) -> int:
    if latest := tx.store.cases.last_decided_by(tx.community.id, ctx.caller.member.id):
        return latest.id
    raise CommandError("You have made no decision to undo. For someone else's, try: /undo 12")


def _offering_repost(ctx: CommandContext, tx: CommunityTx, case: Case, what: str) -> View:
    cases = [case, *tx.store.cases.children(case)] if case.kind is CaseKind.INCIDENT else [case]
    restorable = [one for one in cases if CaseDetails.of(tx, one).restorable]
    buttons = [
        ctx.button(
            "Repost the message" if one is case else f"Repost case {one.id}", f"repost {one.id}", Tone.GOOD
        )
        for one in restorable[:MOST_REPOSTS]
    ]
    return say(
        f"Case {case.id} {what}. Any strike or timeout from it is lifted.",
        *_bans(tx, case),
        buttons=tuple(buttons),
    )


COMMANDS = (
    card_button("abusive", "Remove the message, and give its author a strike", abusive),
    card_button("harmless", "Clear the member, and take back any strike or timeout", harmless),
    card_button(
        "mute", "As abusive, with a timeout of at least an hour", partial(abusive, timeout=SHORTEST_TIMEOUT)
    ),
    card_button("no_strike", "Remove the message, with no strike", partial(abusive, strike=False)),
    card_button("dismiss", "Close a case with no finding, which teaches nothing", dismiss),
    card_button("undo_all", "Reopen the cases that were dismissed together", undo_all),
    card_button("grant", "Grant an appeal", grant),
    card_button("refuse", "Let an appealed decision stand", refuse),
    card_button("repost", "Put back a message that was removed by mistake", repost),
    card_button("retry", "Try what failed again", retry),
    card_button(
        "original", "See a case's pictures unblurred, in private", original, audience=Audience.CALLER
    ),
    Command(
        "undo",
        "Take back a decision with its sanctions and its label; your last, unless you name a case",
        Permission.MODERATOR,
        undo,
        (replace(CASE, required=False),),
        "/undo 12",
    ),
)

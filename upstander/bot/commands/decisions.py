"""The buttons on a card, and /undo."""

from dataclasses import replace

from upstander.bot.cards.details import CaseDetails, originals
from upstander.bot.cards.lists import case_buttons
from upstander.bot.cases import appeals, decisions, sanctions
from upstander.bot.commands.cases import CASE, card_button, find_case, require_may_revert
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Audience, Command, Permission
from upstander.config.units import HOUR
from upstander.domain.action import ActionKind, NoticeReason, Outcome
from upstander.domain.case import Case, CaseKind, State
from upstander.domain.message import Sender
from upstander.domain.views.view import Tone, View, say

ACCUSATIONS = (CaseKind.MESSAGE, CaseKind.REPORT, CaseKind.NAME)
SHORTEST_TIMEOUT = HOUR
MOST_REPOSTS = 20


async def abusive(ctx: CommandContext, case: int, timeout: int = 0) -> View:
    member = (await ctx.read(lambda tx: find_case(tx, case, *ACCUSATIONS))).parties.member
    if timeout and member.kind is not Sender.PERSON:
        raise CommandError(f"{member} is not a person, and cannot be timed out. Press Abusive instead.")
    await ctx.require_above(member)
    await ctx.write(lambda tx: decisions.uphold(tx, find_case(tx, case), ctx.caller.member, timeout))
    undo_button = ctx.button("Undo", f"undo {case}")
    return say(f"Case {case} is marked abusive. Its card will show what was done.", buttons=(undo_button,))


async def mute(ctx: CommandContext, case: int) -> View:
    return await abusive(ctx, case, SHORTEST_TIMEOUT)


async def harmless(ctx: CommandContext, case: int) -> View:
    def overturn(tx: CommunityTx) -> View:
        found = _impartial(ctx, tx, case, *ACCUSATIONS, CaseKind.INCIDENT)
        return _offering_repost(
            ctx, tx, decisions.overturn(tx, found, ctx.caller.member), "is marked not abusive"
        )

    return await ctx.write(overturn)


async def dismiss(ctx: CommandContext, case: int) -> View:
    await ctx.write(
        lambda tx: decisions.close(tx, _impartial(ctx, tx, case, CaseKind.CONCERN), ctx.caller.member)
    )
    return say(f"Case {case} is closed. Thank you for looking after them.")


async def grant(ctx: CommandContext, case: int) -> View:
    def hear(tx: CommunityTx) -> View:
        appeal = _impartial(ctx, tx, case, CaseKind.APPEAL)
        require_may_revert(ctx, appeals.appealed(tx, appeal))
        appeal = appeals.grant(tx, appeal, ctx.caller.member)
        outcome = f"is taken back for {appeal.parties.member}, on appeal"
        return _offering_repost(ctx, tx, appeals.appealed(tx, appeal) or appeal, outcome)

    return await ctx.write(hear)


async def refuse(ctx: CommandContext, case: int) -> View:
    await ctx.write(
        lambda tx: appeals.refuse(tx, _impartial(ctx, tx, case, CaseKind.APPEAL), ctx.caller.member)
    )
    return say(f"The appeal in case {case} is refused, and the member will be told.")


async def undo(ctx: CommandContext, case: int | None = None) -> View:
    def revert(tx: CommunityTx) -> View:
        found = _impartial(ctx, tx, _last_decided(ctx, tx) if case is None else case)
        require_may_revert(ctx, found)
        if found.kind is CaseKind.SANCTION and found.state is State.OVERTURNED:
            raise CommandError(f"Case {found.id} has been taken back already. See /case {found.id}.")
        undone = appeals.undo(tx, found) if found.kind is CaseKind.APPEAL else decisions.undo(tx, found)
        ctx.record(tx, f"Undid the decision on case {found.id} ({found.outcome}).")
        if not undone.is_open:
            return say(f"Case {undone.id} is taken back, with its strike, timeout or ban.")
        text = (
            f"Case {undone.id} is open again. What the decision brought is taken back, and so is its label."
        )
        if CaseDetails.of(tx, undone).done(ActionKind.REMOVE):
            text += " What was removed stays removed, until you press Not abusive and repost it."
        return say(text, buttons=case_buttons([undone]))

    return await ctx.write(revert)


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
        if not (failed := details.failed):
            raise CommandError(f"Nothing is left to try again. /case {case} shows what was done.")
        tx.store.outbox.update(failed, outcome=Outcome.PENDING, problem="", attempts=0, due_at=tx.now)
        # While nothing had come of the case, there was nothing to tell.
        notified = {one.member for one in details.actions if one.kind is ActionKind.NOTICE}
        for action in failed:
            penalty = action.kind in sanctions.PENALTIES and action.case_id == case
            if penalty and action.member and action.member not in notified:
                sanctions.send_notice(tx, details.case, action.member, NoticeReason.SANCTIONED)
        tx.redraw(details.case, 1)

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


def _impartial(ctx: CommandContext, tx: CommunityTx, number: int, *kinds: CaseKind) -> Case:
    """The owner answers to nobody, and would otherwise be left with cases that no one can clear."""
    case = find_case(tx, number, *kinds)
    concerned = {case.parties.member.id, *tx.store.strikes.struck(case)}
    if ctx.caller.member.id in concerned and not ctx.caller.owner:
        raise CommandError(f"Case {case.id} is about you, so another moderator must decide it.")
    return case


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
    return say(f"Case {case.id} {what}. Any strike or timeout from it is lifted.", buttons=tuple(buttons))


COMMANDS = (
    card_button("abusive", "Remove the message, and give its author a strike", abusive),
    card_button("harmless", "Clear the member, and take back any strike or timeout", harmless),
    card_button("mute", "As abusive, with a timeout of an hour or the ladder's, if longer", mute),
    card_button("dismiss", "Close a concern that has been dealt with", dismiss),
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

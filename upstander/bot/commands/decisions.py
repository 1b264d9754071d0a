"""The buttons on a card, and /undo."""

from dataclasses import replace

from upstander.bot.cards.details import Dossier, originals
from upstander.bot.cards.lists import case_buttons
from upstander.bot.cases import appeals, decisions, sanctions
from upstander.bot.commands.cases import CASE, card_button, find_case, require_may_take_back
from upstander.bot.context import Work
from upstander.bot.routing.context import Call, CommandError
from upstander.bot.routing.definition import Audience, Command, Right
from upstander.config.units import HOUR
from upstander.domain.action import Deed, Occasion, Outcome
from upstander.domain.case import Case, CaseKind, State
from upstander.domain.message import Sender
from upstander.domain.views.view import Tone, View, say

ACCUSATIONS = (CaseKind.MESSAGE, CaseKind.REPORT, CaseKind.NAME)
SHORTEST_TIMEOUT = HOUR
MOST_REPOSTS = 20


async def abusive(call: Call, case: int, timeout: int = 0) -> View:
    member = (await call.read(lambda work: find_case(work, case, *ACCUSATIONS))).parties.member
    if timeout and member.kind is not Sender.PERSON:
        raise CommandError(f"{member} is not a person, and cannot be timed out. Press Abusive instead.")
    await call.require_above(member)
    await call.write(lambda work: decisions.uphold(work, find_case(work, case), call.caller.member, timeout))
    undo_button = call.button("Undo", f"undo {case}")
    return say(f"Case {case} is marked abusive. Its card will show what was done.", buttons=(undo_button,))


async def mute(call: Call, case: int) -> View:
    return await abusive(call, case, SHORTEST_TIMEOUT)


async def harmless(call: Call, case: int) -> View:
    def overturn(work: Work) -> View:
        found = _impartial(call, work, case, *ACCUSATIONS, CaseKind.INCIDENT)
        return _offering_repost(
            call, work, decisions.overturn(work, found, call.caller.member), "is marked not abusive"
        )

    return await call.write(overturn)


async def dismiss(call: Call, case: int) -> View:
    await call.write(
        lambda work: decisions.close(work, _impartial(call, work, case, CaseKind.CONCERN), call.caller.member)
    )
    return say(f"Case {case} is closed. Thank you for looking after them.")


async def grant(call: Call, case: int) -> View:
    def hear(work: Work) -> View:
        appeal = _impartial(call, work, case, CaseKind.APPEAL)
        require_may_take_back(call, appeals.appealed(work, appeal))
        appeal = appeals.grant(work, appeal, call.caller.member)
        outcome = f"is taken back for {appeal.parties.member}, on appeal"
        return _offering_repost(call, work, appeals.appealed(work, appeal) or appeal, outcome)

    return await call.write(hear)


async def refuse(call: Call, case: int) -> View:
    await call.write(
        lambda work: appeals.refuse(work, _impartial(call, work, case, CaseKind.APPEAL), call.caller.member)
    )
    return say(f"The appeal in case {case} is refused, and the member will be told.")


async def undo(call: Call, case: int | None = None) -> View:
    def take_back(work: Work) -> View:
        found = _impartial(call, work, _last_decided(call, work) if case is None else case)
        require_may_take_back(call, found)
        if found.kind is CaseKind.SANCTION and found.state is State.OVERTURNED:
            raise CommandError(f"Case {found.id} has been taken back already. See /case {found.id}.")
        undone = appeals.undo(work, found) if found.kind is CaseKind.APPEAL else decisions.undo(work, found)
        call.record(work, f"Undid the decision on case {found.id} ({found.outcome}).")
        if not undone.is_open:
            return say(f"Case {undone.id} is taken back, with its strike, timeout or ban.")
        text = (
            f"Case {undone.id} is open again. What the decision brought is taken back, and so is its label."
        )
        if Dossier.of(work, undone).done(Deed.REMOVE):
            text += " What was removed stays removed, until you press Not abusive and repost it."
        return say(text, buttons=case_buttons([undone]))

    return await call.write(take_back)


async def repost(call: Call, case: int) -> View:
    def order(work: Work) -> None:
        dossier = Dossier.of(work, find_case(work, case))
        if not dossier.restorable:
            raise CommandError(
                "Only a message that was removed by mistake, and is still on record, can be reposted, once."
            )
        for channel in dict.fromkeys(piece.channel for piece in dossier.restorable):
            work.order(Deed.REPOST, dossier.case, channel=channel)

    await call.write(order)
    return say("The message will be posted again where it was, under its author's name.")


async def retry(call: Call, case: int) -> View:
    def again(work: Work) -> None:
        dossier = Dossier.of(work, find_case(work, case))
        if not (failed := dossier.failed):
            raise CommandError(f"Nothing is left to try again. /case {case} shows what was done.")
        work.store.outbox.update(failed, outcome=Outcome.PENDING, problem="", attempts=0, due_at=work.now)
        # While nothing had come of the case, there was nothing to tell.
        notified = {one.member for one in dossier.actions if one.deed is Deed.TELL}
        for action in failed:
            penalty = action.deed in sanctions.PENALTIES and action.case_id == case
            if penalty and action.member and action.member not in notified:
                sanctions.tell(work, dossier.case, action.member, Occasion.SANCTIONED)
        work.redraw(dossier.case, 1)

    await call.write(again)
    return say("Trying again. The card will show how it went.")


async def original(call: Call, case: int) -> View:
    def find(work: Work) -> View:
        found = find_case(work, case)
        about = appeals.appealed(work, found) if found.kind is CaseKind.APPEAL else found
        if not (files := originals(work, about or found)):
            raise CommandError(
                f"No picture is kept for case {case}. It may have been erased, or have expired."
            )
        # The moderator asked for it, and only they see it.
        shown = tuple(replace(one, adult=False) for one in files)
        return View(f"Case {case}, as it was posted", files=shown, lapses=True)

    return await call.read(find)


def _impartial(call: Call, work: Work, number: int, *kinds: CaseKind) -> Case:
    """The owner answers to nobody, and would otherwise be left with cases that no one can clear."""
    case = find_case(work, number, *kinds)
    concerned = {case.parties.member.id, *work.store.strikes.struck(case)}
    if call.caller.member.id in concerned and not call.caller.owner:
        raise CommandError(f"Case {case.id} is about you, so another moderator must decide it.")
    return case


def _last_decided(call: Call, work: Work) -> int:
    if latest := work.store.cases.last_decided_by(work.community.id, call.caller.member.id):
        return latest.id
    raise CommandError("You have made no decision to undo. For someone else's, try: /undo 12")


def _offering_repost(call: Call, work: Work, case: Case, what: str) -> View:
    cases = [case, *work.store.cases.children(case)] if case.kind is CaseKind.INCIDENT else [case]
    restorable = [one for one in cases if Dossier.of(work, one).restorable]
    buttons = [
        call.button(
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
        Right.MODERATOR,
        undo,
        (replace(CASE, required=False),),
        "/undo 12",
    ),
)

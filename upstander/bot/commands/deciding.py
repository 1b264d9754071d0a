"""The buttons on a card, and /undo."""

from dataclasses import replace

from upstander.bot.call import Call, CommandError
from upstander.bot.cards.dossier import Dossier
from upstander.bot.cards.originals import originals
from upstander.bot.casework import appeals, rulings
from upstander.bot.casework.work import Work
from upstander.bot.command import Audience, Command, Right
from upstander.bot.commands.cases import (
    CASE,
    card_button,
    find_case,
    require_impartial,
    require_may_take_back,
)
from upstander.config.policy import HOUR
from upstander.domain.action import Deed, Outcome
from upstander.domain.case import Case, CaseKind, State
from upstander.domain.message import Sender
from upstander.domain.view import Tone, View, say

ACCUSATIONS = (CaseKind.MESSAGE, CaseKind.REPORT, CaseKind.NAME)
SHORTEST_TIMEOUT = HOUR


async def abusive(call: Call, case: int, timeout: int = 0) -> View:
    member = (await call.read(lambda work: find_case(work, case, *ACCUSATIONS))).parties.member
    if timeout and member.kind is not Sender.PERSON:
        raise CommandError(f"{member} is not a person, and cannot be timed out. Press Abusive instead.")
    await call.require_above(member)
    await call.write(lambda work: rulings.uphold(work, find_case(work, case), call.caller.member, timeout))
    undo_button = call.button("Undo", f"undo {case}")
    return say(f"Case {case} is marked abusive. Its card will show what was done.", buttons=(undo_button,))


async def mute(call: Call, case: int) -> View:
    return await abusive(call, case, SHORTEST_TIMEOUT)


async def harmless(call: Call, case: int) -> View:
    def overturn(work: Work) -> View:
        found = _impartial(call, work, case, *ACCUSATIONS, CaseKind.INCIDENT)
        return _offering_repost(
            call, work, rulings.overturn(work, found, call.caller.member), "is marked not abusive"
        )

    return await call.write(overturn)


async def dismiss(call: Call, case: int) -> View:
    await call.write(
        lambda work: rulings.close(work, _impartial(call, work, case, CaseKind.CONCERN), call.caller.member)
    )
    return say(f"Case {case} is closed. Thank you for looking after them.")


async def grant(call: Call, case: int) -> View:
    def hear(work: Work) -> View:
        appeal = _impartial(call, work, case, CaseKind.APPEAL)
        require_may_take_back(call, appeals.appealed(work, appeal))
        appeal = appeals.grant(work, appeal, call.caller.member)
        return _offering_repost(
            call, work, appeals.appealed(work, appeal) or appeal, "is taken back on appeal"
        )

    return await call.write(hear)


async def refuse(call: Call, case: int) -> View:
    await call.write(
        lambda work: appeals.refuse(work, _impartial(call, work, case, CaseKind.APPEAL), call.caller.member)
    )
    return say(f"The appeal in case {case} is refused, and the member will be told.")


async def undo(call: Call, case: int | None = None) -> View:
    def take_back(work: Work) -> View:
        latest = None if case else work.store.cases.last_decided_by(work.community.id, call.caller.member.id)
        if not (number := case or (latest and latest.id)):
            raise CommandError("You have made no decision to undo. For someone else's, try: /undo 12")
        found = _impartial(call, work, number)
        require_may_take_back(call, found)
        if found.kind is CaseKind.SANCTION and found.state is State.OVERTURNED:
            raise CommandError(f"Case {number} has been taken back already.")
        undone = appeals.undo(work, found) if found.kind is CaseKind.APPEAL else rulings.undo(work, found)
        call.record(work, f"Undid the decision on case {number} ({found.outcome}).")
        if not undone.is_open:
            return say(f"Case {number} is taken back, with its strike, timeout or ban.")
        text = f"Case {number} is open again. What the decision brought is taken back, and so is its label."
        return say(text, buttons=(call.button(f"Case {number}", f"case {number}"),))

    return await call.write(take_back)


async def repost(call: Call, case: int) -> View:
    def order(work: Work) -> None:
        dossier = Dossier.of(work, find_case(work, case))
        if not dossier.restorable:
            raise CommandError(
                "Only a message that was removed by mistake, and is still on record, can be reposted, once."
            )
        work.order(Deed.REPOST, dossier.case, channel=dossier.restorable[0].channel)

    await call.write(order)
    return say("The message will be posted again where it was, under its author's name.")


async def retry(call: Call, case: int) -> View:
    def again(work: Work) -> int:
        dossier = Dossier.of(work, find_case(work, case))
        failed = dossier.failed
        work.store.outbox.update(failed, outcome=Outcome.PENDING, problem="", attempts=0, due_at=work.now)
        work.redraw(dossier.case, 1)
        return len(failed)

    return say(
        "Trying again. The card will show how it went." if await call.write(again) else "Nothing has failed."
    )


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
    case = find_case(work, number, *kinds)
    require_impartial(call, case)
    return case


def _offering_repost(call: Call, work: Work, case: Case, what: str) -> View:
    cases = [case, *work.store.cases.children(case)] if case.kind is CaseKind.INCIDENT else [case]
    restorable = [
        one for one in cases if one.kind is not CaseKind.INCIDENT and Dossier.of(work, one).restorable
    ]
    buttons = [
        call.button(
            "Repost the message" if one is case else f"Repost case {one.id}", f"repost {one.id}", Tone.GOOD
        )
        for one in restorable[:5]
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

"""What any member can do: report a message, read a notice, and appeal."""

from upstander.bot.cards import notices
from upstander.bot.cards.details import Dossier
from upstander.bot.cases import appeals
from upstander.bot.commands.cases import CASE
from upstander.bot.context import Work
from upstander.bot.routing.context import Call, CommandError, right_of
from upstander.bot.routing.definition import Argument, Audience, Command, Kind, Right
from upstander.config.units import MINUTE
from upstander.domain.action import Occasion
from upstander.domain.case import Case
from upstander.domain.message import Letter, Member, Referral, Sender
from upstander.domain.views.view import View, say

REPORTS, REPORT_PERIOD = 5, 10 * MINUTE
GROUNDS = Argument("reason", "Why was this a mistake?", Kind.TEXT, required=False)


async def report(call: Call, reason: str = "") -> View:
    def count_it(work: Work) -> None:
        slots = (f"report:{work.community.id}:{reporter.id}:{slot}" for slot in range(REPORTS))
        if not any(work.store.tickets.spend(slot, work.now, REPORT_PERIOD) for slot in slots):
            raise CommandError(
                "You have reported several messages just now. Please wait ten minutes before the next."
            )

    assert call.subject
    reporter, accused = call.caller.member, call.subject.author
    # An accused moderator can read the card.
    if accused.kind is Sender.HOUSE or right_of(await call.standing(accused)) is not Right.ANYONE:
        reporter = Member(reporter.id, "a member")
    await call.write(count_it)
    await call.services.intake.enqueue([Letter(call.subject, call.now, Referral(reporter, reason))])
    return say("Thank you. The moderators will see your report, and its author will not learn who made it.")


async def appeal(call: Call, reason: str = "") -> View:
    def lodge(work: Work) -> View:
        if (case := appeals.latest_sanction(work, call.caller.member)) is None:
            raise CommandError(
                f"There is nothing against you in {work.community.chat}, so there is nothing to appeal."
            )
        return _lodge(call, work, case, reason)

    return await call.write(lodge)


async def contest(call: Call, case: int, reason: str = "") -> View:
    return await call.write(lambda work: _lodge(call, work, _own_case(call, work, case), reason))


async def notice(call: Call, case: int) -> View:
    def draw(work: Work) -> View:
        dossier = Dossier.of(work, _own_case(call, work, case))
        view = notices.notice(work, dossier, call.caller.member, Occasion.SANCTIONED)
        return view or say("Nothing from that case is in force against you, so you need do nothing.")

    return await call.read(draw)


def _own_case(call: Call, work: Work, number: int) -> Case:
    case = work.store.cases.get(work.community.id, number)
    if case is None or not appeals.is_sanctioned(work, case, call.caller.member):
        raise CommandError(
            "There is nothing against you in that case: it is someone else's, or was taken back."
        )
    return case


def _lodge(call: Call, work: Work, case: Case, reason: str) -> View:
    appeals.lodge(work, case, call.caller.member, reason)
    return say("Your appeal is with the moderators. You will be told what they decide.")


COMMANDS = (
    Command(
        "report",
        "Report a message to the moderators, in confidence",
        Right.ANYONE,
        report,
        (Argument("reason", "What is wrong with it", Kind.TEXT, required=False),),
        "/report they keep following me",
        Audience.CALLER,
        menu="Report to moderators",
    ),
    Command(
        "appeal",
        "Appeal against the latest action against you",
        Right.ANYONE,
        appeal,
        (GROUNDS,),
        "/appeal We were quoting a film",
        Audience.CALLER,
    ),
    Command(
        "contest",
        "Appeal against one case",
        Right.ANYONE,
        contest,
        (CASE, GROUNDS),
        audience=Audience.CALLER,
        listed=False,
    ),
    Command(
        "notice",
        "Read what was done, and why",
        Right.ANYONE,
        notice,
        (CASE,),
        audience=Audience.CALLER,
        listed=False,
    ),
)

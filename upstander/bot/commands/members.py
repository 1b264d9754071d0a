"""What any member can do: report a message, read a notice, and appeal."""

from upstander.bot.cards import notices
from upstander.bot.cards.details import CaseDetails
from upstander.bot.cases import appeals
from upstander.bot.commands.cases import CASE
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError, permission_of
from upstander.bot.routing.definition import Argument, Audience, Command, Kind, Permission
from upstander.config.units import MINUTE
from upstander.domain.action import NoticeReason
from upstander.domain.case import Case
from upstander.domain.message import ManualReport, Member, QueuedMessage, Sender
from upstander.domain.views.view import View, say

REPORTS, REPORT_PERIOD = 5, 10 * MINUTE
GROUNDS = Argument("reason", "Why was this a mistake?", Kind.TEXT, required=False)


async def report(ctx: CommandContext, reason: str = "") -> View:
    def count_it(tx: CommunityTx) -> None:
        slots = (f"report:{tx.community.id}:{reporter.id}:{slot}" for slot in range(REPORTS))
        if not any(tx.store.tickets.once_per(slot, tx.now, REPORT_PERIOD) for slot in slots):
            raise CommandError(
                "You have reported several messages just now. Please wait ten minutes before the next."
            )

    assert ctx.subject
    reporter, accused = ctx.caller.member, ctx.subject.author
    # An accused moderator can read the card.
    if (
        accused.kind is Sender.COMMUNITY
        or permission_of(await ctx.member_rights(accused)) is not Permission.ANYONE
    ):
        reporter = Member(reporter.id, "a member")
    await ctx.write(count_it)
    await ctx.services.intake.enqueue([QueuedMessage(ctx.subject, ctx.now, ManualReport(reporter, reason))])
    return say("Thank you. The moderators will see your report, and its author will not learn who made it.")


async def appeal(ctx: CommandContext, reason: str = "") -> View:
    def lodge(tx: CommunityTx) -> View:
        if (case := appeals.latest_sanction(tx, ctx.caller.member)) is None:
            raise CommandError(
                f"There is nothing against you in {tx.community.chat}, so there is nothing to appeal."
            )
        return _lodge(ctx, tx, case, reason)

    return await ctx.write(lodge)


async def contest(ctx: CommandContext, case: int, reason: str = "") -> View:
    return await ctx.write(lambda tx: _lodge(ctx, tx, _own_case(ctx, tx, case), reason))


async def notice(ctx: CommandContext, case: int) -> View:
    def draw(tx: CommunityTx) -> View:
        details = CaseDetails.of(tx, _own_case(ctx, tx, case))
        view = notices.notice(tx, details, ctx.caller.member, NoticeReason.SANCTIONED)
        return view or say("Nothing from that case is in force against you, so you need do nothing.")

    return await ctx.read(draw)


def _own_case(ctx: CommandContext, tx: CommunityTx, number: int) -> Case:
    case = tx.store.cases.get(tx.community.id, number)
    if case is None or not appeals.is_sanctioned(tx, case, ctx.caller.member):
        raise CommandError(
            "There is nothing against you in that case: it is someone else's, or was taken back."
        )
    return case


def _lodge(ctx: CommandContext, tx: CommunityTx, case: Case, reason: str) -> View:
    appeals.lodge(tx, case, ctx.caller.member, reason)
    return say("Your appeal is with the moderators. You will be told what they decide.")


COMMANDS = (
    Command(
        "report",
        "Report a message to the moderators, in confidence",
        Permission.ANYONE,
        report,
        (Argument("reason", "What is wrong with it", Kind.TEXT, required=False),),
        "/report they keep following me",
        Audience.CALLER,
        menu="Report to moderators",
    ),
    Command(
        "appeal",
        "Appeal against the latest action against you",
        Permission.ANYONE,
        appeal,
        (GROUNDS,),
        "/appeal We were quoting a film",
        Audience.CALLER,
    ),
    Command(
        "contest",
        "Appeal against one case",
        Permission.ANYONE,
        contest,
        (CASE, GROUNDS),
        audience=Audience.CALLER,
        listed=False,
    ),
    Command(
        "notice",
        "Read what was done, and why",
        Permission.ANYONE,
        notice,
        (CASE,),
        audience=Audience.CALLER,
        listed=False,
    ),
)

"""What any member can do: report, read a notice, and appeal."""

from upstander.bot.cards import notices
from upstander.bot.cards.details import CaseDetails
from upstander.bot.cases import appeals, reports
from upstander.bot.commands.cases import CASE
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError, permission_of
from upstander.bot.routing.definition import Argument, Audience, Command, Kind, Permission
from upstander.domain.action import NoticeReason
from upstander.domain.case import Case, State
from upstander.domain.message import ManualReport, Member, QueuedMessage, Sender
from upstander.domain.views.view import View, say

GROUNDS = Argument("reason", "Why was this a mistake?", Kind.TEXT, required=False)
HEARING_BACK = "You will hear when it has been dealt with, and /record shows it too."


async def report(ctx: CommandContext, reason: str = "") -> View:
    reporter = ctx.caller.member
    if ctx.subject is None:
        return await _report_without_message(ctx, reason)
    accused = ctx.subject.author
    # An accused moderator can read the card.
    if (
        accused.kind is Sender.COMMUNITY
        or permission_of(await ctx.member_rights(accused)) is not Permission.ANYONE
    ):
        reporter = Member(reporter.id, reports.UNNAMED, reporter.kind)
    await ctx.write(lambda tx: reports.admit(tx, reporter))
    await ctx.services.intake.enqueue([QueuedMessage(ctx.subject, ctx.now, ManualReport(reporter, reason))])
    return say(
        "Thank you. The moderators will see your report, and its author will not learn who made it.",
        HEARING_BACK,
    )


async def _report_without_message(ctx: CommandContext, reason: str) -> View:
    def file(tx: CommunityTx) -> None:
        reports.admit(tx, ctx.caller.member)
        reports.without_message(tx, f"report:{ctx.invocation.id}", ctx.caller.member, reason)

    if not reason:
        raise CommandError(
            "Use this as a reply to the message that you mean, or say what happened. "
            "For example: /report Sam is threatening me in private"
        )
    await ctx.write(file)
    return say(
        "Thank you. Every moderator can read this with your name, so that one can write to you. Keep "
        "screenshots, and if you are in danger now, call the emergency services.",
        *filter(None, [ctx.community.policy.helpline]),
        HEARING_BACK,
    )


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


async def result(ctx: CommandContext, case: int) -> View:
    """Tells a member what came of their appeal. The bot cannot write first to someone who is banned."""

    def find(tx: CommunityTx) -> Case | None:
        appealed = tx.store.cases.get(tx.community.id, case)
        return appealed and appeals.appeal_of(tx, appealed, ctx.caller.member)

    if (found := await ctx.read(find)) is None:
        return say("You have not appealed against this.")
    if found.is_open:
        return say("Your appeal is waiting for a moderator. Press this again later.")
    if found.state is State.OVERTURNED:
        return say("Your appeal was granted, and the action is taken back. After a ban, you can join again.")
    return say(f"Your appeal was {found.outcome}, and the decision stands.")


def _own_case(ctx: CommandContext, tx: CommunityTx, number: int) -> Case:
    case = tx.store.cases.get(tx.community.id, number)
    if case is None or not appeals.is_sanctioned(tx, case, ctx.caller.member):
        raise CommandError(
            "There is nothing against you in that case: it is someone else's, or was taken back."
        )
    return case


def _lodge(ctx: CommandContext, tx: CommunityTx, case: Case, reason: str) -> View:
    appeals.lodge(tx, case, ctx.caller.member, reason)
    banned = CaseDetails.of(tx, case).bans(ctx.caller.member)
    how = f'Press "{notices.RESULT}" under the notice to see' if banned else "You will be told"
    return say(f"Your appeal is with the moderators. {how} what they decide.")


COMMANDS = (
    Command(
        "report",
        "Tell the moderators about a message, or about something elsewhere, in confidence",
        Permission.ANYONE,
        report,
        (
            Argument(
                "reason",
                "What happened. With no message, every moderator sees your name",
                Kind.TEXT,
                required=False,
            ),
        ),
        "/report they keep following me",
        Audience.CALLER,
        menu="Report to moderators",
        message_optional=True,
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
    Command(
        "result",
        "See what came of your appeal",
        Permission.ANYONE,
        result,
        (CASE,),
        audience=Audience.CALLER,
        listed=False,
    ),
)

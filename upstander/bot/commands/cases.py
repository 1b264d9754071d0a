"""What the commands about one case share."""

from collections.abc import Awaitable, Callable

from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Argument, Audience, Command, Kind, Permission
from upstander.domain.case import Case, CaseKind
from upstander.domain.views.view import View

CASE = Argument("case", "The case's number", Kind.CASE)


def card_button(
    name: str,
    summary: str,
    handler: Callable[..., Awaitable[View]],
    *more: Argument,
    audience: Audience = Audience.MODERATORS,
) -> Command:
    return Command(
        name, summary, Permission.MODERATOR, handler, (CASE, *more), audience=audience, listed=False
    )


def find_case(tx: CommunityTx, number: int, *kinds: CaseKind) -> Case:
    """Another community's case is as unknown as one that never was."""
    case = tx.store.cases.get(tx.community.id, number)
    if case is None:
        raise CommandError(f"There is no case {number} here. /queue lists the open ones.")
    if kinds and case.kind not in kinds:
        raise CommandError(f"That does not apply to case {number}. See /case {number}.")
    return case


def require_may_revert(ctx: CommandContext, case: Case | None) -> None:
    """Lifting a ban takes the same right as banning."""
    if case and (case.kind, case.category) == (CaseKind.SANCTION, "ban") and not ctx.caller.may_ban:
        raise CommandError("You have no right to ban members here, nor to lift a ban. Ask an admin.")

"""What the commands about one case share."""

from collections.abc import Awaitable, Callable

from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandError
from upstander.bot.routing.definition import Argument, Audience, Command, Kind, Permission
from upstander.domain.case import Case, CaseKind
from upstander.domain.views.view import Block, Button, Tone, View

CASE = Argument("case", "The case's number", Kind.CASE)
# A confirmation names the last item of evidence that its preview showed, so later ones are spared.
SEEN = Argument("seen", "The last piece of evidence in the preview", Kind.CASE, required=False)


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
    """Finds a case of this community, of one of these kinds if any are given."""
    case = tx.store.cases.get(tx.community.id, number)
    if case is None:
        raise CommandError(f"There is no case {number} here. /queue lists the open ones.")
    if kinds and case.kind not in kinds:
        raise CommandError(f"That does not apply to case {number}. See /case {number}.")
    return case


def find_accusation(tx: CommunityTx, number: int, *kinds: CaseKind) -> Case:
    """Finds a case that can be upheld or overturned."""
    if not (case := find_case(tx, number, *kinds)).accuses:
        raise CommandError(f"Case {number} accuses nobody. See /case {number}.")
    return case


def preview(case: int, *blocks: Block, confirm: Button) -> View:
    """Shows what a button will do, before it is done."""
    return View(f"Case {case}: preview", blocks, (confirm,), tone=Tone.WARNING)

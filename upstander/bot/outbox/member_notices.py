"""Actions that write to members."""

from upstander.bot.cards import notices
from upstander.bot.cards.details import CaseDetails, originals
from upstander.bot.context import CommunityTx
from upstander.bot.outbox.context import ActionContext, NotNeededError, NotYetError
from upstander.config.units import MINUTE
from upstander.domain.action import Action, ActionKind, NoticeReason, Outcome
from upstander.domain.case import Case, State
from upstander.domain.views.view import Button, Tone, View

# How long a notice waits for the sanctions that it is to tell of.
PATIENCE_SECONDS = 120
# A flood of abuse must not become a flood of private messages, which the platforms treat as spam.
MOST_NOTICES, NOTICE_PERIOD = 5, 10 * MINUTE


async def send_notice(ctx: ActionContext) -> None:
    member, notice_reason = ctx.member, NoticeReason(ctx.action.memo or "")

    def draw(tx: CommunityTx) -> tuple[CaseDetails, View | None]:
        case, since = ctx.case(tx), ctx.action.created_at - NOTICE_PERIOD
        if _is_one_too_many(ctx.action, case, tx.store.outbox.told(tx.community.id, member.id, since)):
            raise NotNeededError
        details = CaseDetails.of(tx, case)
        return details, notices.notice(tx, details, member, notice_reason)

    details, view = await ctx.read(draw)
    under_way = any(
        one.outcome is Outcome.PENDING
        and one.kind in (ActionKind.REMOVE, ActionKind.TIME_OUT)
        and one.concerns(member)
        for one in details.actions
    )
    if under_way and ctx.now - ctx.action.created_at < PATIENCE_SECONDS:
        raise NotYetError
    if view is None:
        raise NotNeededError
    case, pointer = details.case, None
    if notice_reason is NoticeReason.SANCTIONED:
        channel = case.parties.channel.id if case.parties.channel else ctx.chat.id
        pointer = channel, Button("Read why, or appeal", case.community_id, f"notice {case.id}")
    await ctx.platform.send_notice(ctx.chat, member, view, pointer)


def _is_one_too_many(notice: Action, case: Case, recent: list[Action]) -> bool:
    """Whether to drop a notice. A moderator's decision is always told, but once for all its cases."""
    if notice.memo == NoticeReason.SANCTIONED:
        return case.is_open and len(recent) >= MOST_NOTICES
    return any((one.memo, one.created_at) == (notice.memo, notice.created_at) for one in recent)


async def follow_up(ctx: ActionContext) -> None:
    """Tells a member that their report was dealt with. A public pointer would give them away."""
    case = await ctx.read(ctx.case)
    if case.is_open:
        raise NotNeededError
    await ctx.platform.send_notice(
        ctx.chat, ctx.member, notices.follow_up(ctx.chat, case, ctx.action.memo or ""), None
    )


async def repost(ctx: ActionContext) -> None:
    def draw(tx: CommunityTx) -> View:
        details = CaseDetails.of(tx, ctx.case(tx))
        if details.case.state is not State.OVERTURNED or not details.removed:
            raise NotNeededError
        return notices.repost(details, ctx.action.channel, originals(tx, details.case))

    view = await ctx.read(draw)
    await ctx.platform.post(ctx.action.channel, view, f"repost:{ctx.action.id}")


async def alert(ctx: ActionContext) -> None:
    """Tells the admin who set the mod channel up that it has stopped working."""
    community = ctx.community
    if not community.mod_channel_problem:
        raise NotNeededError
    blocks = (
        community.mod_channel_problem,
        "Moderation goes on, and cases wait in /queue. When it is fixed, run /setup.",
    )
    view = View(f"Cards for {community.chat} cannot be posted", blocks, tone=Tone.WARNING)
    await ctx.platform.send_notice(ctx.chat, ctx.member, view, None)

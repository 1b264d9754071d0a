"""Actions that act on messages, members and channels. Each can be tried twice without doing it twice."""

from collections.abc import Awaitable, Callable

from upstander.bot.context import CommunityTx
from upstander.bot.outbox.context import ActionContext, NotNeededError, NotYetError
from upstander.bot.platforms.base import AbsentError
from upstander.config.units import MINUTE
from upstander.domain.action import Action, ActionKind, Outcome

# A banned member can no longer be written to, so a ban waits this long for its notice.
NOTICE_PATIENCE_SECONDS = 15
# A bot need not hear that a member has come back, and one who is timed out cannot write.
BETWEEN_LOOKS = 5 * MINUTE


async def remove(ctx: ActionContext) -> None:
    messages = [action.message for action in ctx.actions]
    await ctx.platform.remove(ctx.chat, ctx.action.channel, messages, ctx.reason)


async def time_out(ctx: ActionContext) -> None:
    action = ctx.action
    if action.until <= ctx.now:
        raise NotNeededError
    await _note_how_things_were(ctx, lambda: ctx.platform.restrictions(ctx.chat, ctx.member))
    await ctx.platform.time_out(ctx.chat, ctx.member, action.until, ctx.reason)


async def lift(ctx: ActionContext) -> None:
    """Lifts a timeout. Another case's timeout, which this one had covered, goes on."""

    def timeouts(tx: CommunityTx) -> tuple[Action | None, list[Action]]:
        others = tx.store.outbox.in_force(tx.community.id, ActionKind.TIME_OUT, tx.now, ctx.member.id)
        return tx.store.outbox.get(ctx.action.subject), others

    ours, others = await ctx.read(timeouts)
    if ours is None or ours.memo is None:
        raise NotNeededError
    try:
        lifted = await ctx.platform.lift(ctx.chat, ctx.member, ours.until, ours.memo)
    except AbsentError as absence:
        await _say_why_it_waits(ctx, f"{absence} If they come back before it ends, the bot lifts it then.")
        raise NotYetError(BETWEEN_LOOKS) from None
    if lifted and (ends := [other.until for other in others if other.outcome is Outcome.DONE]):
        await ctx.platform.time_out(ctx.chat, ctx.member, max(ends), ctx.reason)


async def restore(ctx: ActionContext) -> None:
    """Restores earlier restrictions when a timeout ends, unless it was lifted or replaced."""

    def uninterrupted(tx: CommunityTx) -> Action | None:
        ours = tx.store.outbox.get(ctx.action.subject)
        if ours is None or ours.outcome is not Outcome.DONE:
            return None
        last = tx.store.outbox.in_force(tx.community.id, ActionKind.TIME_OUT, ours.until - 1, ctx.member.id)
        return ours if ours in last and all(one.until <= tx.now for one in last) else None

    if (ours := await ctx.read(uninterrupted)) is None:
        raise NotNeededError
    await ctx.platform.lift(ctx.chat, ctx.member, ours.until, ours.memo or "")


async def ban(ctx: ActionContext) -> None:
    ordered = await ctx.read(lambda tx: tx.store.outbox.of_case(ctx.case(tx).id))
    untold = any(one.kind is ActionKind.NOTICE and one.outcome is Outcome.PENDING for one in ordered)
    if untold and ctx.now - ctx.action.created_at < NOTICE_PATIENCE_SECONDS:
        raise NotYetError
    await ctx.platform.ban(ctx.chat, ctx.member, ctx.reason)


async def unban(ctx: ActionContext) -> None:
    """Lifts a ban, unless another case's ban of the same member stands."""
    if await ctx.read(
        lambda tx: tx.store.outbox.in_force(tx.community.id, ActionKind.BAN, tx.now, ctx.member.id)
    ):
        raise NotNeededError
    await ctx.platform.unban(ctx.chat, ctx.member)


async def reset_name(ctx: ActionContext) -> None:
    named = (await ctx.read(ctx.case)).parties.member
    await ctx.platform.reset_name(ctx.chat, named, ctx.reason)


async def slow(ctx: ActionContext) -> None:
    if ctx.action.until <= ctx.now:
        raise NotNeededError
    await _note_how_things_were(ctx, lambda: ctx.platform.slow_mode_state(ctx.chat, ctx.action.channel))
    await ctx.platform.slow(ctx.chat, ctx.action.channel)


async def unslow(ctx: ActionContext) -> None:
    slow_mode = await ctx.read(lambda tx: tx.store.outbox.get(ctx.action.subject))
    if slow_mode is None or slow_mode.memo is None or slow_mode.outcome is Outcome.FAILED:
        raise NotNeededError
    await ctx.platform.restore_slow_mode(ctx.chat, slow_mode.channel, slow_mode.memo)


async def _say_why_it_waits(ctx: ActionContext, why: str) -> None:
    def note(tx: CommunityTx) -> None:
        tx.store.outbox.update(ctx.actions, problem=why)
        tx.redraw(ctx.case(tx))

    if ctx.action.problem != why:
        await ctx.write(note)


async def _note_how_things_were(ctx: ActionContext, look: Callable[[], Awaitable[str]]) -> None:
    """Records the state to restore, before the first try: a retry or a second sanction would find ours."""
    action = ctx.action
    if action.memo is not None:
        return
    member, channel = (action.member.id, None) if action.member else ("", action.channel)
    ours = await ctx.read(
        lambda tx: tx.store.outbox.in_force(tx.community.id, action.kind, tx.now, member, channel)
    )
    # One that is still pending may have worked, if the bot was killed before it could write that down.
    earlier = [one.memo for one in ours if one.memo is not None]
    memo = earlier[0] if earlier else await look()

    def note(tx: CommunityTx) -> None:
        tx.store.outbox.update([action], memo=memo)
        if memo and action.kind is ActionKind.TIME_OUT:
            later = Action(
                tx.community.id, ActionKind.RESTORE, tx.now, member=action.member, subject=action.id
            )
            tx.store.outbox.add(later, action.until)

    await ctx.write(note)

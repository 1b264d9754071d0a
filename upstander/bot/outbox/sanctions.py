"""Deeds that act on messages, members and channels. Each can be tried twice without doing it twice."""

from collections.abc import Awaitable, Callable

from upstander.bot.context import Work
from upstander.bot.outbox.context import Errand, NotNeededError, NotYetError
from upstander.bot.platforms.base import AbsentError
from upstander.config.units import MINUTE
from upstander.domain.action import Action, Deed, Outcome

# A banned member can no longer be written to, so a ban waits this long for its notice.
NOTICE_PATIENCE_SECONDS = 15
# A bot need not hear that a member has come back, and one who is timed out cannot write.
BETWEEN_LOOKS = 5 * MINUTE


async def remove(errand: Errand) -> None:
    messages = [action.message for action in errand.actions]
    await errand.platform.remove(errand.chat, errand.action.channel, messages, errand.reason)


async def time_out(errand: Errand) -> None:
    action = errand.action
    if action.until <= errand.now:
        raise NotNeededError
    await _note_how_things_were(errand, lambda: errand.platform.restraint(errand.chat, errand.member))
    await errand.platform.time_out(errand.chat, errand.member, action.until, errand.reason)


async def lift(errand: Errand) -> None:
    """Another case's timeout, which this one had covered, goes on."""

    def timeouts(work: Work) -> tuple[Action | None, list[Action]]:
        others = work.store.outbox.in_force(work.community.id, Deed.TIME_OUT, work.now, errand.member.id)
        return work.store.outbox.get(errand.action.subject), others

    ours, others = await errand.read(timeouts)
    if ours is None or ours.memo is None:
        raise NotNeededError
    try:
        lifted = await errand.platform.lift(errand.chat, errand.member, ours.until, ours.memo)
    except AbsentError as absence:
        await _say_why_it_waits(errand, f"{absence} If they come back before it ends, the bot lifts it then.")
        raise NotYetError(BETWEEN_LOOKS) from None
    if lifted and (ends := [other.until for other in others if other.outcome is Outcome.DONE]):
        await errand.platform.time_out(errand.chat, errand.member, max(ends), errand.reason)


async def restore(errand: Errand) -> None:
    """Not after a timeout that was lifted. A later one that is in force has its own restoring."""

    def uninterrupted(work: Work) -> Action | None:
        ours = work.store.outbox.get(errand.action.subject)
        if ours is None or ours.outcome is not Outcome.DONE:
            return None
        last = work.store.outbox.in_force(work.community.id, Deed.TIME_OUT, ours.until - 1, errand.member.id)
        return ours if ours in last and all(one.until <= work.now for one in last) else None

    if (ours := await errand.read(uninterrupted)) is None:
        raise NotNeededError
    await errand.platform.lift(errand.chat, errand.member, ours.until, ours.memo or "")


async def ban(errand: Errand) -> None:
    ordered = await errand.read(lambda work: work.store.outbox.of_case(errand.case(work).id))
    untold = any(one.deed is Deed.TELL and one.outcome is Outcome.PENDING for one in ordered)
    if untold and errand.now - errand.action.created_at < NOTICE_PATIENCE_SECONDS:
        raise NotYetError
    await errand.platform.ban(errand.chat, errand.member, errand.reason)


async def unban(errand: Errand) -> None:
    await errand.platform.unban(errand.chat, errand.member)


async def slow(errand: Errand) -> None:
    if errand.action.until <= errand.now:
        raise NotNeededError
    await _note_how_things_were(errand, lambda: errand.platform.pace(errand.chat, errand.action.channel))
    await errand.platform.slow(errand.chat, errand.action.channel)


async def unslow(errand: Errand) -> None:
    slowing = await errand.read(lambda work: work.store.outbox.get(errand.action.subject))
    if slowing is None or slowing.memo is None or slowing.outcome is Outcome.FAILED:
        raise NotNeededError
    await errand.platform.restore_pace(errand.chat, slowing.channel, slowing.memo)


async def _say_why_it_waits(errand: Errand, why: str) -> None:
    def note(work: Work) -> None:
        work.store.outbox.update(errand.actions, problem=why)
        work.redraw(errand.case(work))

    if errand.action.problem != why:
        await errand.write(note)


async def _note_how_things_were(errand: Errand, look: Callable[[], Awaitable[str]]) -> None:
    """Before the first try, since a retry would find our own change. So would a second sanction."""
    action = errand.action
    if action.memo is not None:
        return
    member, channel = (action.member.id, None) if action.member else ("", action.channel)
    ours = await errand.read(
        lambda work: work.store.outbox.in_force(work.community.id, action.deed, work.now, member, channel)
    )
    # One that is still pending may have worked, if the bot was killed before it could write that down.
    earlier = [one.memo for one in ours if one.memo is not None]
    memo = earlier[0] if earlier else await look()

    def note(work: Work) -> None:
        work.store.outbox.update([action], memo=memo)
        if memo and action.deed is Deed.TIME_OUT:
            later = Action(work.community.id, Deed.RESTORE, work.now, member=action.member, subject=action.id)
            work.store.outbox.add(later, action.until)

    await errand.write(note)

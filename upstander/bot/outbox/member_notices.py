"""Deeds that write to members."""

from upstander.bot.cards import notices
from upstander.bot.cards.details import Dossier, originals
from upstander.bot.context import Work
from upstander.bot.outbox.context import Errand, NotNeededError, NotYetError
from upstander.config.units import MINUTE
from upstander.domain.action import Action, Deed, Occasion, Outcome
from upstander.domain.case import Case, State
from upstander.domain.views.view import Button, Tone, View

# How long a notice waits for the sanctions that it is to tell of.
PATIENCE_SECONDS = 120
# A flood of abuse must not become a flood of private messages, which the platforms treat as spam.
MOST_NOTICES, NOTICE_PERIOD = 5, 10 * MINUTE


async def tell(errand: Errand) -> None:
    member, occasion = errand.member, Occasion(errand.action.memo or "")

    def draw(work: Work) -> tuple[Dossier, View | None]:
        case, since = errand.case(work), errand.action.created_at - NOTICE_PERIOD
        if _is_one_too_many(errand.action, case, work.store.outbox.told(work.community.id, member.id, since)):
            raise NotNeededError
        dossier = Dossier.of(work, case)
        return dossier, notices.notice(work, dossier, member, occasion)

    dossier, view = await errand.read(draw)
    under_way = any(
        one.outcome is Outcome.PENDING and one.deed in (Deed.REMOVE, Deed.TIME_OUT) and one.concerns(member)
        for one in dossier.actions
    )
    if under_way and errand.now - errand.action.created_at < PATIENCE_SECONDS:
        raise NotYetError
    if view is None:
        raise NotNeededError
    case, pointer = dossier.case, None
    if occasion is Occasion.SANCTIONED:
        channel = case.parties.channel.id if case.parties.channel else errand.chat.id
        pointer = channel, Button("Read why, or appeal", case.community_id, f"notice {case.id}")
    await errand.platform.tell(errand.chat, member, view, pointer)


def _is_one_too_many(notice: Action, case: Case, recent: list[Action]) -> bool:
    """What a moderator decided is always told, but once for a ruling that covers several cases."""
    if notice.memo == Occasion.SANCTIONED:
        return case.is_open and len(recent) >= MOST_NOTICES
    return any((one.memo, one.created_at) == (notice.memo, notice.created_at) for one in recent)


async def repost(errand: Errand) -> None:
    def draw(work: Work) -> View:
        dossier = Dossier.of(work, errand.case(work))
        if dossier.case.state is not State.OVERTURNED or not dossier.removed:
            raise NotNeededError
        return notices.repost(dossier, errand.action.channel, originals(work, dossier.case))

    view = await errand.read(draw)
    await errand.platform.post(errand.action.channel, view, f"repost:{errand.action.id}")


async def alert(errand: Errand) -> None:
    """Tell the admin who set the desk up that it has stopped working."""
    community = errand.community
    if not community.desk_problem:
        raise NotNeededError
    blocks = (
        community.desk_problem,
        "Moderation goes on, and cases wait in /queue. When it is mended, run /setup.",
    )
    view = View(f"Cards for {community.chat} cannot be posted", blocks, tone=Tone.WARNING)
    await errand.platform.tell(errand.chat, errand.member, view, None)

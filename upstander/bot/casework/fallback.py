"""The bot stops removing by itself when moderators keep overturning it."""

from upstander.bot.casework.work import Work
from upstander.config.policy import Mode
from upstander.domain.case import State
from upstander.domain.message import Member
from upstander.domain.view import Tone, View
from upstander.storage.communities import Change

RECENT_REMOVALS = 10
FEWEST_OVERTURNED = 4
THE_BOT = Member("", "Upstander")


def review_if_often_wrong(work: Work) -> None:
    policy = work.policy
    enforcing = Mode.ENFORCE in (policy.mode, *(own.mode for own in policy.channels.values()))
    recent = work.store.cases.automatic_removals(work.community.id, policy.enforcing_since, RECENT_REMOVALS)
    overturned = recent.count(State.OVERTURNED)
    if not enforcing or overturned < FEWEST_OVERTURNED or 2 * overturned <= len(recent):
        return
    channels = {
        id: own.model_copy(update={"mode": None}) if own.mode is Mode.ENFORCE else own
        for id, own in policy.channels.items()
    }
    work.store.communities.set_policy(work.community.id, policy.changed(mode=Mode.REVIEW, channels=channels))
    why = f"moderators overturned {overturned} of the last {len(recent)} automatic removals"
    work.store.communities.record(work.community.id, Change(work.now, THE_BOT, f"Mode: review, as {why}."))
    advice = (
        f"The bot no longer removes anything by itself, because {why}. Cards still come. "
        "Try /settings sensitivity relaxed or /retrain, and then /mode enforce."
    )
    work.announce(View("Back in review mode", (advice,), tone=Tone.WARNING))

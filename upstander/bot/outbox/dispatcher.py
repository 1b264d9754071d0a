"""Takes each action that is due, tries it, and writes down what came of it."""

import asyncio
import logging
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from upstander.bot import monitoring
from upstander.bot.context import Services, Work
from upstander.bot.outbox import member_notices, mod_posts, sanctions
from upstander.bot.outbox.context import Errand, NotNeededError, NotYetError
from upstander.bot.platforms.base import RefusedError, TryLaterError
from upstander.domain.action import Action, Deed, Lane, Outcome
from upstander.domain.case import Attention
from upstander.domain.community import Community
from upstander.domain.message import Member
from upstander.errors import OWN_FAULT
from upstander.storage.store import Store

DEEDS: dict[Deed, Callable[[Errand], Awaitable[None]]] = {
    Deed.REMOVE: sanctions.remove,
    Deed.TIME_OUT: sanctions.time_out,
    Deed.LIFT: sanctions.lift,
    Deed.RESTORE: sanctions.restore,
    Deed.BAN: sanctions.ban,
    Deed.UNBAN: sanctions.unban,
    Deed.SLOW: sanctions.slow,
    Deed.UNSLOW: sanctions.unslow,
    Deed.CARD: mod_posts.card,
    Deed.DIGEST: mod_posts.digest,
    Deed.ANNOUNCE: mod_posts.announce,
    Deed.TELL: member_notices.tell,
    Deed.REPOST: member_notices.repost,
    Deed.ALERT: member_notices.alert,
}
# Actions come due by the clock, and from other processes.
POLL_SECONDS = 0.25
# A claim is renewed while its action runs, so this is how long a dead process's action waits.
LEASE_SECONDS = 15
BULK_REMOVAL = 100
LONGEST_PAUSE_SECONDS = 300
# About a day, at the longest pause.
MOST_ATTEMPTS = 300

log = logging.getLogger(__name__)


class Dispatcher:
    """Each lane of each community has its own worker, so that none waits on another's rate limit."""

    def __init__(self, services: Services) -> None:
        self._services, self._records = services, services.records
        self._workers: dict[tuple[int, Lane], asyncio.Task[None]] = {}
        self._woken = asyncio.Event()
        self._name = uuid.uuid4().hex

    async def run(self) -> None:
        loop, database = asyncio.get_running_loop(), self._records.database
        database.on_action = lambda: loop.call_soon_threadsafe(self._woken.set)
        try:
            async with asyncio.TaskGroup() as workers:
                while True:
                    self._woken.clear()
                    for key, count in (await self._due()).items():
                        self._workers[key] = workers.create_task(self._work(*key, count))
                    with suppress(TimeoutError):
                        async with asyncio.timeout(POLL_SECONDS):
                            await self._woken.wait()
        finally:
            database.on_action = lambda: None

    async def is_idle(self, within: float) -> bool:
        """Nothing is under way, and nothing that this process can do comes due in so many seconds."""
        return not await self._due(within) and not self._workers

    async def _due(self, within: float = 0) -> dict[tuple[int, Lane], int]:
        """How many actions are due in each lane that this process serves, and that has no worker."""

        def find(store: Store) -> list[tuple[Community, Lane, int]]:
            due = store.outbox.lanes_due(self._services.clock() + within)
            idle = [key for key in due if key not in self._workers]
            communities = store.communities.among({id for id, _ in idle}) if idle else {}
            return [(communities[id], lane, due[id, lane]) for id, lane in idle if id in communities]

        found = await self._records.surely_read(find)
        return {(community.id, lane): count for community, lane, count in found if self._serves(community)}

    def _serves(self, community: Community) -> bool:
        platform = self._services.platforms.get(community.chat.platform)
        return platform is not None and platform.serves(community.chat)

    async def _work(self, community_id: int, lane: Lane, due: int) -> None:
        claim = partial(self._claim, community_id, lane)
        try:
            while due > 0 and (errands := await self._records.surely_write(claim, flushed=False)):
                await asyncio.gather(*map(self._attempt, errands))
                due -= sum(len(errand.actions) for errand in errands)
                if not self._serves(errands[0].community):
                    break
            if errands is None:
                await asyncio.sleep(POLL_SECONDS)
        finally:
            del self._workers[community_id, lane]
            # More may have come meanwhile. Only a removal cannot wait for the next poll.
            if lane is Lane.REMOVALS:
                self._woken.set()

    def _claim(self, community_id: int, lane: Lane, store: Store) -> list[Errand] | None:
        """None while the lane is another gateway's."""
        if not self._hold_lane(community_id, lane, store):
            return None
        now, most = self._services.clock(), BULK_REMOVAL if lane is Lane.REMOVALS else 1
        by_channel = defaultdict(list)
        for action in store.outbox.claim(community_id, lane, now, now + LEASE_SECONDS, most):
            by_channel[action.channel].append(action)
        community = store.communities.get(community_id) if by_channel else None
        return [Errand(self._services, community, actions) for actions in by_channel.values() if community]

    def _hold_lane(self, community_id: int, lane: Lane, store: Store) -> bool:
        """Several gateways can serve one chat, but a case's cards and sanctions must go out in order."""
        if not self._services.settings.nats_url or lane is Lane.REMOVALS:
            return True
        now = self._services.clock()
        return store.tickets.hold(f"lane:{community_id}:{lane}", self._name, now, now + LEASE_SECONDS)

    async def _attempt(self, errand: Errand) -> None:
        action = errand.action
        try:
            await self._holding_claim(errand)
            outcome, problem = Outcome.DONE, ""
        except NotNeededError:
            outcome, problem = Outcome.CANCELLED, ""
        except RefusedError as error:
            outcome, problem = Outcome.FAILED, str(error)
        except NotYetError as wait:
            # It was not tried, and this must not count as if it had been.
            return await self._put_off(errand, wait.seconds, attempts=action.attempts - 1)
        except TryLaterError as error:
            outcome, problem = Outcome.FAILED, f"It was tried for a day. {error}"
            if action.attempts < MOST_ATTEMPTS:
                log.warning("An action (%s) will be tried again. %s", action.deed, error)
                pause = max(error.seconds, min(2 ** (action.attempts - 2), LONGEST_PAUSE_SECONDS))
                await self._put_off(errand, pause)
                # The lane's other actions would meet the same limit or outage.
                return await asyncio.sleep(max(error.seconds, 0.5))
        except Exception:
            log.exception("Action %d (%s) failed.", action.id, action.deed)
            outcome, problem = Outcome.FAILED, OWN_FAULT
        monitoring.ACTIONS.labels(action.deed, outcome).inc(len(errand.actions))
        return await errand.write(partial(_finish, errand.actions, outcome, problem), flushed=False)

    async def _holding_claim(self, errand: Errand) -> None:
        doing = asyncio.ensure_future(DEEDS[errand.action.deed](errand))
        try:
            while not (await asyncio.wait([doing], timeout=LEASE_SECONDS / 3))[0]:
                await self._put_off(errand, LEASE_SECONDS)
                await self._records.surely_write(
                    partial(self._hold_lane, errand.community.id, errand.action.deed.lane)
                )
            doing.result()
        finally:
            doing.cancel()

    async def _put_off(self, errand: Errand, seconds: float, **values: object) -> None:
        await errand.write(
            lambda work: work.store.outbox.update(errand.actions, due_at=work.now + seconds, **values),
            flushed=False,
        )


def _finish(actions: list[Action], outcome: Outcome, problem: str, work: Work) -> None:
    work.store.outbox.finish(actions, outcome, problem)
    if actions[0].deed.lane is Lane.DESK:
        if not actions[0].channel and outcome is not Outcome.CANCELLED:
            _note_desk(work, problem)
        return
    cases = work.store.cases.among({action.case_id for action in actions if action.case_id})
    incidents = work.store.cases.among({case.parent_id for case in cases if case.parent_id})
    unseen = outcome is Outcome.FAILED and actions[0].deed is not Deed.TELL and work.community.desk
    for case in cases:
        if unseen and case.attention is Attention.NONE and not case.parent_id:
            work.save(replace(case, attention=Attention.CARD))
        else:
            work.redraw(case)
    for incident in incidents:
        work.redraw(incident, 3)


def _note_desk(work: Work, problem: str) -> None:
    """The admin who set the desk up hears once that it has stopped working."""
    community = work.community
    if problem != community.desk_problem:
        work.store.communities.update(community.id, desk_problem=problem)
    if problem and not community.desk_problem:
        log.warning("Cards for community %d cannot be posted, and its cases wait in /queue.", community.id)
        work.store.outbox.add(Action(community.id, Deed.ALERT, work.now, member=Member(community.keeper)))

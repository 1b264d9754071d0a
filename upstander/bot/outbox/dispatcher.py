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
from upstander.bot.context import CommunityTx, Services
from upstander.bot.outbox import member_notices, mod_posts, sanctions
from upstander.bot.outbox.context import ActionContext, NotNeededError, NotYetError
from upstander.bot.platforms.base import RefusedError, TryLaterError
from upstander.domain.action import Action, ActionKind, ActionQueue, Outcome
from upstander.domain.case import Attention
from upstander.domain.community import Community
from upstander.domain.message import Member
from upstander.errors import OWN_FAULT
from upstander.storage.store import Store

HANDLERS: dict[ActionKind, Callable[[ActionContext], Awaitable[None]]] = {
    ActionKind.REMOVE: sanctions.remove,
    ActionKind.TIME_OUT: sanctions.time_out,
    ActionKind.LIFT: sanctions.lift,
    ActionKind.RESTORE: sanctions.restore,
    ActionKind.BAN: sanctions.ban,
    ActionKind.UNBAN: sanctions.unban,
    ActionKind.SLOW: sanctions.slow,
    ActionKind.UNSLOW: sanctions.unslow,
    ActionKind.RESET_NAME: sanctions.reset_name,
    ActionKind.CARD: mod_posts.card,
    ActionKind.BLANK: mod_posts.blank,
    ActionKind.DIGEST: mod_posts.digest,
    ActionKind.ANNOUNCE: mod_posts.announce,
    ActionKind.NOTICE: member_notices.send_notice,
    ActionKind.FOLLOW_UP: member_notices.follow_up,
    ActionKind.REPOST: member_notices.repost,
    ActionKind.ALERT: member_notices.alert,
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
    """Each queue of each community has its own worker, so that none waits on another's rate limit."""

    def __init__(self, services: Services) -> None:
        self._services, self._db = services, services.db
        self._workers: dict[tuple[int, ActionQueue], asyncio.Task[None]] = {}
        self._woken = asyncio.Event()
        self._name = uuid.uuid4().hex

    async def run(self) -> None:
        loop, database = asyncio.get_running_loop(), self._db.database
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
        """Whether nothing is under way, and nothing that this process can do comes due in so many seconds."""
        return not await self._due(within) and not self._workers

    async def _due(self, within: float = 0) -> dict[tuple[int, ActionQueue], int]:
        """Counts the actions due in each queue that this process serves, and that has no worker."""

        def find(store: Store) -> list[tuple[Community, ActionQueue, int]]:
            due = store.outbox.queues_due(self._services.clock() + within)
            idle = [key for key in due if key not in self._workers]
            communities = store.communities.among({id for id, _ in idle}) if idle else {}
            return [(communities[id], queue, due[id, queue]) for id, queue in idle if id in communities]

        found = await self._db.read_retrying(find)
        return {(community.id, queue): count for community, queue, count in found if self._serves(community)}

    def _serves(self, community: Community) -> bool:
        platform = self._services.platforms.get(community.chat.platform)
        return platform is not None and platform.serves(community.chat)

    async def _work(self, community_id: int, queue: ActionQueue, due: int) -> None:
        claim = partial(self._claim, community_id, queue)
        try:
            while due > 0 and (contexts := await self._db.write_retrying(claim, durable=False)):
                await asyncio.gather(*map(self._attempt, contexts))
                due -= sum(len(ctx.actions) for ctx in contexts)
                if not self._serves(contexts[0].community):
                    break
            if contexts is None:
                await asyncio.sleep(POLL_SECONDS)
        finally:
            del self._workers[community_id, queue]
            # More may have come meanwhile. Only a removal cannot wait for the next poll.
            if queue is ActionQueue.REMOVALS:
                self._woken.set()

    def _claim(self, community_id: int, queue: ActionQueue, store: Store) -> list[ActionContext] | None:
        """Takes a queue's next actions. None while the queue is another gateway's."""
        if not self._lease_queue(community_id, queue, store):
            return None
        now, most = self._services.clock(), BULK_REMOVAL if queue is ActionQueue.REMOVALS else 1
        by_channel = defaultdict(list)
        for action in store.outbox.claim(community_id, queue, now, now + LEASE_SECONDS, most):
            by_channel[action.channel].append(action)
        community = store.communities.get(community_id) if by_channel else None
        return [
            ActionContext(self._services, community, actions) for actions in by_channel.values() if community
        ]

    def _lease_queue(self, community_id: int, queue: ActionQueue, store: Store) -> bool:
        """Takes a queue for this gateway, so that a case's cards and sanctions go out in order."""
        if not self._services.settings.nats_url or queue is ActionQueue.REMOVALS:
            return True
        now = self._services.clock()
        return store.tickets.acquire_lease(
            f"lane:{community_id}:{queue}", self._name, now, now + LEASE_SECONDS
        )

    async def _attempt(self, ctx: ActionContext) -> None:
        action = ctx.action
        try:
            await self._holding_claim(ctx)
            outcome, problem = Outcome.DONE, ""
        except NotNeededError:
            outcome, problem = Outcome.CANCELLED, ""
        except RefusedError as error:
            outcome, problem = Outcome.FAILED, str(error)
        except NotYetError as wait:
            # It was not tried, and this must not count as if it had been.
            return await self._put_off(ctx, wait.seconds, attempts=action.attempts - 1)
        except TryLaterError as error:
            outcome, problem = Outcome.FAILED, f"It was tried for a day. {error}"
            if action.attempts < MOST_ATTEMPTS:
                log.warning("An action (%s) will be tried again. %s", action.kind, error)
                pause = max(error.seconds, min(2 ** (action.attempts - 2), LONGEST_PAUSE_SECONDS))
                await self._put_off(ctx, pause)
                # The queue's other actions would meet the same limit or outage.
                return await asyncio.sleep(max(error.seconds, 0.5))
        except Exception:
            log.exception("Action %d (%s) failed.", action.id, action.kind)
            outcome, problem = Outcome.FAILED, OWN_FAULT
        monitoring.ACTIONS.labels(action.kind, outcome).inc(len(ctx.actions))
        return await ctx.write(partial(_finish, ctx.actions, outcome, problem), durable=False)

    async def _holding_claim(self, ctx: ActionContext) -> None:
        doing = asyncio.ensure_future(HANDLERS[ctx.action.kind](ctx))
        try:
            while not (await asyncio.wait([doing], timeout=LEASE_SECONDS / 3))[0]:
                await self._put_off(ctx, LEASE_SECONDS)
                await self._db.write_retrying(
                    partial(self._lease_queue, ctx.community.id, ctx.action.kind.queue)
                )
            doing.result()
        finally:
            doing.cancel()

    async def _put_off(self, ctx: ActionContext, seconds: float, **values: object) -> None:
        await ctx.write(
            lambda tx: tx.store.outbox.update(ctx.actions, due_at=tx.now + seconds, **values),
            durable=False,
        )


def _finish(actions: list[Action], outcome: Outcome, problem: str, tx: CommunityTx) -> None:
    tx.store.outbox.finish(actions, outcome, problem)
    if actions[0].kind.queue is ActionQueue.MOD_CHANNEL:
        if not actions[0].channel and outcome is not Outcome.CANCELLED:
            _note_mod_channel(tx, problem)
        return
    if actions[0].kind is ActionKind.FOLLOW_UP:
        return
    cases = tx.store.cases.among({action.case_id for action in actions if action.case_id})
    incidents = tx.store.cases.among({case.parent_id for case in cases if case.parent_id})
    unseen = (
        outcome is Outcome.FAILED and actions[0].kind is not ActionKind.NOTICE and tx.community.mod_channel
    )
    for case in cases:
        if unseen and case.attention is Attention.NONE and not case.parent_id:
            tx.save(replace(case, attention=Attention.CARD))
        else:
            tx.redraw(case)
    for incident in incidents:
        tx.redraw(incident, 3)


def _note_mod_channel(tx: CommunityTx, problem: str) -> None:
    """Records whether the mod channel works, and tells the admin who set it up when it stops."""
    community = tx.community
    if problem != community.mod_channel_problem:
        tx.store.communities.update(community.id, mod_channel_problem=problem)
    if problem and not community.mod_channel_problem:
        log.warning("Cards for community %d cannot be posted, and its cases wait in /queue.", community.id)
        tx.store.outbox.add(
            Action(community.id, ActionKind.ALERT, tx.now, member=Member(community.setup_admin))
        )

"""An action that is being carried out, with what it needs."""

from collections.abc import Callable
from dataclasses import dataclass

from upstander.bot.context import CommunityTx, Services
from upstander.bot.platforms.base import Platform
from upstander.domain.action import Action
from upstander.domain.case import Case
from upstander.domain.community import Community
from upstander.domain.message import Chat, Member
from upstander.storage.store import Store


class NotNeededError(Exception):
    """The action has lost its point since it was ordered."""


class NotYetError(Exception):
    """Something else has to happen first."""

    def __init__(self, seconds: float = 0.5) -> None:
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class ActionContext:
    services: Services
    community: Community
    actions: list[Action]
    """One, or several removals in one channel."""

    @property
    def action(self) -> Action:
        return self.actions[0]

    @property
    def platform(self) -> Platform:
        return self.services.platforms[self.chat.platform]

    @property
    def chat(self) -> Chat:
        return self.community.chat

    @property
    def member(self) -> Member:
        assert self.action.member
        return self.action.member

    @property
    def now(self) -> float:
        return self.services.clock()

    @property
    def reason(self) -> str:
        """For the platform's own audit log."""
        return f"Upstander case {self.action.case_id}"

    def case(self, tx: CommunityTx) -> Case:
        if case := tx.store.cases.get(self.community.id, self.action.case_id or 0):
            return case
        raise NotNeededError

    async def read[T](self, query: Callable[[CommunityTx], T]) -> T:
        return await self.services.db.read_retrying(
            lambda store: query(self.services.tx(store, self.community))
        )

    async def write[T](self, change: Callable[[CommunityTx], T], *, durable: bool = True) -> T:
        def locked(store: Store) -> T:
            return change(
                self.services.locked(store, self.community.id) or self.services.tx(store, self.community)
            )

        return await self.services.db.write_retrying(locked, durable=durable)

"""Shares work among communities and members, so that whoever floods the bot waits behind themselves."""

import asyncio
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from cachetools import LRUCache

from upstander.config.units import MINUTE
from upstander.domain.message import QueuedMessage

_REMEMBERED = 20_000
_LONGEST_DEBT = 10 * MINUTE


class Allowance:
    """A token bucket for each key."""

    def __init__(self, a_second: float, at_once: float) -> None:
        self._a_second, self._credit = a_second, at_once / a_second
        self._paid_off_at: LRUCache[Hashable, float] = LRUCache(_REMEMBERED)

    def spend(self, key: Hashable, amount: float, now: float) -> float:
        """Returns the seconds until the key is within its allowance again: 0 if it still is."""
        debt = max(0, self._paid_off_at.get(key, 0) - now) + amount / self._a_second
        debt = min(debt, self._credit + _LONGEST_DEBT)
        self._paid_off_at[key] = now + debt
        return max(0, debt - self._credit)


class Turns:
    """Lets each member have one message in hand, and each chat a few. Others wait in the order they came.

    What was reported or flagged takes turns apart from the rest of its chat.
    """

    def __init__(self, of_a_chat: int) -> None:
        self._of_a_chat = of_a_chat
        self._slots: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def of(self, queued: QueuedMessage) -> AsyncIterator[None]:
        message, referral = queued.message, queued.referral
        chat = message.chat.platform, message.chat.id, referral is not None
        member = chat, (referral.by if referral else message.author).id
        async with self._slot(member, 1), self._slot(chat, self._of_a_chat):
            yield

    def _slot(self, key: Hashable, size: int) -> asyncio.Semaphore:
        return self._slots.setdefault(key, asyncio.Semaphore(size))

"""New messages wait in a buffer, and are stored in the inbox a batch at a time."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from upstander.bot.pipeline.fairness import Allowance
from upstander.bot.pipeline.inbox import TEXT, Inbox, downloads
from upstander.bot.platforms.base import GATHER_SECONDS
from upstander.config.settings import Settings
from upstander.domain.conversation.recent import RecentMessages
from upstander.domain.message import Chat, Message, QueuedMessage

# Messages held in memory while the inbox cannot take them, and how many of those one chat may have.
MOST_HELD, MOST_HELD_OF_A_CHAT = 50_000, 25_000
STORED_AT_ONCE = 500
# More than anyone types. Beyond it, a member's messages wait behind others', if any have to wait at all.
CHARACTERS_A_SECOND, CHARACTERS_AT_ONCE, LEAST_COST = 20, 1000, 40

SWITCHED_OFF = "The bot's operator has switched pictures off."

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, inbox: Inbox, settings: Settings, clock: Callable[[], float]) -> None:
        self._inbox, self._settings, self._clock = inbox, settings, clock
        self._held: list[QueuedMessage] = []
        self._stored = 0
        self._members = Allowance(CHARACTERS_A_SECOND, CHARACTERS_AT_ONCE)
        self._recent = RecentMessages()
        self._held_of: Counter[Chat] = Counter()
        self._dropped: dict[Chat, tuple[float, float]] = {}
        self._arrived = asyncio.Event()
        self._storing = asyncio.Lock()
        self.accepting = asyncio.Event()
        """While it is not set, new messages wait outside."""
        self.accepting.set()

    async def submit(self, messages: Sequence[Message]) -> None:
        """Store the messages, batching concurrent calls."""
        await self.accepting.wait()
        for message in messages:
            self._hold(message)
        await self.store_held()

    def submit_nowait(self, message: Message) -> None:
        if len(self._held) < MOST_HELD and self._held_of[message.chat] < MOST_HELD_OF_A_CHAT:
            self._hold(message)
        else:
            now = self._clock()
            self._dropped[message.chat] = self._dropped.get(message.chat, (now, now))[0], now
        self._arrived.set()

    async def keep_storing(self, missed: Callable[[Chat, float, float], Awaitable[None]]) -> None:
        """Store the buffer as it fills, and call `missed` for each period in which it overflowed."""
        while True:
            await self._arrived.wait()
            await self.accepting.wait()
            self._arrived.clear()
            await asyncio.gather(self.store_held(), asyncio.sleep(GATHER_SECONDS))
            while self._dropped:
                chat, (since, until) = self._dropped.popitem()
                log.warning(
                    "Messages of chat %s came faster than they could be stored, and some were lost.", chat.id
                )
                await missed(chat, since, until)

    async def store_held(self) -> None:
        all_so_far = self._stored + len(self._held)
        async with self._storing:
            while self._stored < all_so_far:
                queued_messages = self._held[:STORED_AT_ONCE]
                await self.enqueue(queued_messages)
                del self._held[: len(queued_messages)]
                self._held_of -= Counter(queued.message.chat for queued in queued_messages)
                self._stored += len(queued_messages)

    async def enqueue(self, queued_messages: Sequence[QueuedMessage]) -> None:
        """Puts each message straight in the inbox, in the queues that its content needs."""
        if queued_messages:
            await self._inbox.put([each for queued in queued_messages for each in self._addressed(queued)])

    def _addressed(self, queued: QueuedMessage) -> list[tuple[str, QueuedMessage]]:
        message = queued.message
        if not message.attachments:
            return [(TEXT, queued)]
        if not self._settings.images and not any(file.text_of for file in message.attachments):
            return [(TEXT, replace(queued, unread=(SWITCHED_OFF,)))]
        files = downloads(message.chat.platform)
        if queued.referral or not message.parts:
            return [(files, queued)]
        return [(files, replace(queued, follow_up=True)), (TEXT, queued.without_files())]

    def _hold(self, message: Message) -> None:
        now, cost = self._clock(), max(message.characters, LEAST_COST)
        set_back = self._members.spend((message.chat.id, message.author.id), cost, now)
        self._held.append(QueuedMessage(self._recent.with_context(message), now, set_back=set_back))
        self._held_of[message.chat] += 1

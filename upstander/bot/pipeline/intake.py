"""New messages wait in a buffer, and are stored in the inbox a batch at a time."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from upstander.bot.pipeline.inbox import TEXT, Inbox, downloads
from upstander.bot.platforms.base import GATHER_SECONDS
from upstander.config.settings import Settings
from upstander.domain.message import Chat, Letter, Message

# Messages held in memory while the inbox cannot take them, and how many of those one chat may have.
MOST_HELD, MOST_HELD_OF_A_CHAT = 50_000, 25_000
STORED_AT_ONCE = 500

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, inbox: Inbox, settings: Settings, clock: Callable[[], float]) -> None:
        self._inbox, self._settings, self._clock = inbox, settings, clock
        self._held: list[Letter] = []
        self._stored = 0
        self._held_of: Counter[Chat] = Counter()
        self._dropped: dict[Chat, tuple[float, float]] = {}
        self._heard = asyncio.Event()
        self._storing = asyncio.Lock()
        self.door = asyncio.Event()
        """While it is not set, new messages wait outside."""
        self.door.set()

    async def receive(self, messages: Sequence[Message]) -> None:
        """Store the messages, batching concurrent calls."""
        await self.door.wait()
        for message in messages:
            self._hold(message)
        await self.store_held()

    def hear(self, message: Message) -> None:
        if len(self._held) < MOST_HELD and self._held_of[message.chat] < MOST_HELD_OF_A_CHAT:
            self._hold(message)
        else:
            now = self._clock()
            self._dropped[message.chat] = self._dropped.get(message.chat, (now, now))[0], now
        self._heard.set()

    async def keep_storing(self, missed: Callable[[Chat, float, float], Awaitable[None]]) -> None:
        """Store the buffer as it fills, and call `missed` for each period in which it overflowed."""
        while True:
            await self._heard.wait()
            await self.door.wait()
            self._heard.clear()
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
                letters = self._held[:STORED_AT_ONCE]
                await self.enqueue(letters)
                del self._held[: len(letters)]
                self._held_of -= Counter(letter.message.chat for letter in letters)
                self._stored += len(letters)

    async def enqueue(self, letters: Sequence[Letter]) -> None:
        """Put each message straight in the inbox, in the queue that its content needs."""
        if letters:
            await self._inbox.put([self._addressed(letter) for letter in letters])

    def _addressed(self, letter: Letter) -> tuple[str, Letter]:
        if not letter.message.attachments:
            return TEXT, letter
        if not self._settings.images:
            return TEXT, replace(letter, unread=("The bot's operator has switched pictures off.",))
        return downloads(letter.message.chat.platform), letter

    def _hold(self, message: Message) -> None:
        self._held.append(Letter(message, self._clock()))
        self._held_of[message.chat] += 1

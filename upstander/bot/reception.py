"""The bot, as the adapters see it."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Sequence

from upstander.bot.call import Services
from upstander.bot.cards.wording import when
from upstander.bot.casework import desks, sanctions
from upstander.bot.casework.work import Work
from upstander.bot.command import Command
from upstander.bot.commands import COMMANDS
from upstander.bot.commands.setup import greeting
from upstander.bot.platform import GATHER_SECONDS
from upstander.bot.switchboard import Switchboard
from upstander.domain.letter import Letter
from upstander.domain.message import Channel, Chat, Member, Message
from upstander.domain.view import Tone, View
from upstander.storage.store import Store

# Messages held in memory while the inbox cannot take them, and how many of those one chat may have.
MOST_HELD, MOST_HELD_OF_A_CHAT = 50_000, 25_000
STORED_AT_ONCE = 500

log = logging.getLogger(__name__)


class Reception:
    commands: Sequence[Command] = COMMANDS

    def __init__(self, services: Services) -> None:
        self._services, self._records = services, services.records
        switchboard = Switchboard(services, self.commands)
        self.invoke, self.question, self.suggest = (
            switchboard.invoke,
            switchboard.question,
            switchboard.suggest,
        )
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
        """Those that a webhook brings side by side are stored together."""
        await self.door.wait()
        for message in messages:
            self._hold(message)
        await self.store_held()

    def hear(self, message: Message) -> None:
        if len(self._held) < MOST_HELD and self._held_of[message.chat] < MOST_HELD_OF_A_CHAT:
            self._hold(message)
        else:
            now = self._services.clock()
            self._dropped[message.chat] = self._dropped.get(message.chat, (now, now))[0], now
        self._heard.set()

    async def keep_storing(self) -> None:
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
                await self.missed(chat, since, until)

    async def store_held(self) -> None:
        all_so_far = self._stored + len(self._held)
        async with self._storing:
            while self._stored < all_so_far:
                letters = self._held[:STORED_AT_ONCE]
                await self._services.send(letters)
                del self._held[: len(letters)]
                self._held_of -= Counter(letter.message.chat for letter in letters)
                self._stored += len(letters)

    async def joined(self, chat: Chat, greet_in: Channel | None) -> None:
        def welcome(work: Work) -> None:
            community = work.community
            greets = greet_in is not None and not community.greeted
            work.store.communities.update(
                community.id,
                name=chat.name or community.chat.name,
                left_at=None,
                greeted=community.greeted or greets,
            )
            if greet_in and greets and not community.desk:
                view = greeting(self._services.platforms[chat.platform])
                work.store.outbox.announce(community.id, view, work.now, greet_in.id)

        await self._in(chat, welcome)

    async def left(self, chat: Chat) -> None:
        await self._in(chat, lambda work: work.store.communities.update(work.community.id, left_at=work.now))

    async def moved(self, chat: Chat, new_id: str) -> None:
        def follow(store: Store) -> None:
            served, now = store.communities.with_desk(chat.platform, chat.id), self._services.clock()
            store.communities.move(chat, new_id)
            for community in filter(None, (store.communities.lock(one.id) for one in served)):
                store.communities.retire(chat.platform, new_id, now)
                desks.write_off(Work(store, community, self._services.settings, now), chat.id)

        await self._records.surely_write(follow)

    async def released(self, chat: Chat, member: Member) -> None:
        await self._in(chat, lambda work: sanctions.release(work, member))

    async def missed(self, chat: Chat, since: float, until: float) -> None:
        def warn(work: Work) -> None:
            period = f"between {when(work.policy, since)} and {when(work.policy, until)}"
            text = f"The bot could not read all that was posted in {chat} {period}. Please look through it."
            work.announce(View("Some messages were not checked", (text,), tone=Tone.WARNING))

        await self._in(chat, warn)

    async def recall(self, key: str) -> str | None:
        return await self._records.surely_read(lambda store: store.notes.recall(key))

    async def remember(self, key: str, value: str) -> None:
        await self._records.surely_write(lambda store: store.notes.remember(key, value))

    def _hold(self, message: Message) -> None:
        self._held.append(Letter(message, self._services.clock()))
        self._held_of[message.chat] += 1

    async def _in(self, chat: Chat, change: Callable[[Work], None]) -> None:
        def locked(store: Store) -> None:
            enrolled = store.communities.enrol(chat)
            if community := enrolled and store.communities.lock(enrolled.id):
                change(Work(store, community, self._services.settings, self._services.clock()))

        await self._records.surely_write(locked)

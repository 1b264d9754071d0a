"""The bot, as the adapters see it. Messages go on to the intake, and commands to the router."""

from collections.abc import Callable, Sequence

from upstander.bot.cards import announcements
from upstander.bot.cases import notify, sanctions
from upstander.bot.commands import COMMANDS
from upstander.bot.commands.setup import greeting
from upstander.bot.context import Services, Work
from upstander.bot.routing.definition import Command
from upstander.bot.routing.router import Switchboard
from upstander.domain.message import Channel, Chat, Member
from upstander.storage.store import Store


class Events:
    commands: Sequence[Command] = COMMANDS

    def __init__(self, services: Services) -> None:
        self._services, self._records = services, services.records
        switchboard = Switchboard(services, self.commands)
        self.invoke, self.question, self.suggest = (
            switchboard.invoke,
            switchboard.question,
            switchboard.suggest,
        )
        intake = services.intake
        self.receive, self.hear, self.store_held = intake.receive, intake.hear, intake.store_held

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
                notify.write_off(Work(store, community, self._services.settings, now), chat.id)

        await self._records.surely_write(follow)

    async def released(self, chat: Chat, member: Member) -> None:
        await self._in(chat, lambda work: sanctions.release(work, member))

    async def missed(self, chat: Chat, since: float, until: float) -> None:
        def warn(work: Work) -> None:
            work.announce(announcements.messages_missed(work.policy, chat, since, until))

        await self._in(chat, warn)

    async def recall(self, key: str) -> str | None:
        return await self._records.surely_read(lambda store: store.notes.recall(key))

    async def remember(self, key: str, value: str) -> None:
        await self._records.surely_write(lambda store: store.notes.remember(key, value))

    async def _in(self, chat: Chat, change: Callable[[Work], None]) -> None:
        def locked(store: Store) -> None:
            enrolled = store.communities.enrol(chat)
            if community := enrolled and store.communities.lock(enrolled.id):
                change(Work(store, community, self._services.settings, self._services.clock()))

        await self._records.surely_write(locked)

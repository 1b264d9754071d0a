"""The bot, as the adapters see it. Messages go on to the intake, and commands to the router."""

from collections.abc import Callable, Sequence

from upstander.bot.cards import announcements
from upstander.bot.cases import notify, sanctions
from upstander.bot.commands import COMMANDS
from upstander.bot.commands.setup import greeting
from upstander.bot.context import CommunityTx, Services
from upstander.bot.routing.definition import Command
from upstander.bot.routing.router import CommandRouter
from upstander.domain.message import Channel, Chat, Member
from upstander.storage.store import Store


class Events:
    commands: Sequence[Command] = COMMANDS

    def __init__(self, services: Services) -> None:
        self._services, self._db = services, services.db
        router = CommandRouter(services, self.commands)
        self.invoke, self.question, self.suggest = (
            router.invoke,
            router.question,
            router.suggest,
        )
        intake = services.intake
        self.submit, self.submit_nowait, self.store_held = (
            intake.submit,
            intake.submit_nowait,
            intake.store_held,
        )

    async def joined(self, chat: Chat, greet_in: Channel | None) -> None:
        def welcome(tx: CommunityTx) -> None:
            community = tx.community
            greets = greet_in is not None and not community.greeted
            tx.store.communities.update(
                community.id,
                name=chat.name or community.chat.name,
                left_at=None,
                greeted=community.greeted or greets,
            )
            if greet_in and greets and not community.mod_channel:
                view = greeting(self._services.platforms[chat.platform])
                tx.store.outbox.announce(community.id, view, tx.now, greet_in.id)

        await self._in(chat, welcome)

    async def left(self, chat: Chat) -> None:
        await self._in(chat, lambda tx: tx.store.communities.update(tx.community.id, left_at=tx.now))

    async def moved(self, chat: Chat, new_id: str) -> None:
        def follow(store: Store) -> None:
            served, now = store.communities.with_mod_channel(chat.platform, chat.id), self._services.clock()
            store.communities.move(chat, new_id)
            for tx in filter(None, (self._services.locked(store, one.id) for one in served)):
                store.communities.retire(chat.platform, new_id, now)
                notify.write_off(tx, chat.id)

        await self._db.write_retrying(follow)

    async def released(self, chat: Chat, member: Member) -> None:
        await self._in(chat, lambda tx: sanctions.release(tx, member))

    async def missed(self, chat: Chat, since: float, until: float) -> None:
        def warn(tx: CommunityTx) -> None:
            tx.announce(announcements.messages_missed(tx.policy, chat, since, until))

        await self._in(chat, warn)

    async def get_value(self, key: str) -> str | None:
        return await self._db.read_retrying(lambda store: store.kv.get(key))

    async def set_value(self, key: str, value: str) -> None:
        await self._db.write_retrying(lambda store: store.kv.set(key, value))

    async def _in(self, chat: Chat, change: Callable[[CommunityTx], None]) -> None:
        def locked(store: Store) -> None:
            enrolled = store.communities.get_or_create(chat)
            if tx := enrolled and self._services.locked(store, enrolled.id):
                change(tx)

        await self._db.write_retrying(locked)

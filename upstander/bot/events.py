"""The bot, as the adapters see it. Messages go on to the intake, and commands to the router."""

from collections.abc import Callable, Sequence

from upstander.bot.cards import announcements
from upstander.bot.cases import notify, sanctions
from upstander.bot.cases.conversations import count_gesture
from upstander.bot.commands import COMMANDS
from upstander.bot.commands.setup import greeting
from upstander.bot.context import CommunityTx, Services
from upstander.bot.routing.definition import Command
from upstander.bot.routing.router import CommandRouter
from upstander.domain.action import GoneReason
from upstander.domain.case import Case, message_key
from upstander.domain.message import Channel, Chat, Member, Message, Sender
from upstander.storage.store import Store

# Half that of a plain insult: five make an incident, or three if their target is hurt.
REACTION_HOSTILITY = 0.45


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

    async def reacted(self, message: Message, by: Member, emoji: str) -> None:
        def count(tx: CommunityTx) -> None:
            if message.author.kind is Sender.PERSON and not tx.community.is_mod_channel(message.channel):
                key, words = f"reaction:{message.id}:{by.id}", f"(reacted with {emoji})"
                count_gesture(tx, by, message.author, message.channel, key, words, REACTION_HOSTILITY)

        await self._in(message.chat, count)

    async def deleted(self, chat: Chat, channel: str, message: str) -> bool:
        def find(store: Store) -> Case | None:
            community = store.communities.of_chats([chat]).get(chat)
            return store.cases.with_key(community.id, message_key(channel, message)) if community else None

        # Most have no case, and need no lock.
        if case := await self._db.read_retrying(find):
            await self._in(
                chat, lambda tx: sanctions.note_gone(tx, case, channel, message, GoneReason.DELETED)
            )
        return case is not None

    async def chats(self, platform: str) -> list[str]:
        communities = await self._db.read_retrying(lambda store: store.communities.all(platform))
        return [id for one in communities if not one.left_at for id in (one.chat.id, one.mod_channel) if id]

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

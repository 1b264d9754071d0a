"""What each kind of update means to the bot, however it came."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from upstander.bot.platforms.base import BotEvents, RefusedError, TryLaterError
from upstander.bot.platforms.content import is_mocking
from upstander.bot.platforms.telegram.addresses import PLATFORM
from upstander.bot.platforms.telegram.api import Json
from upstander.bot.platforms.telegram.conversation import CommandTask, Conversation
from upstander.bot.platforms.telegram.parse import GROUPS, Reader, chat_of, person_of
from upstander.domain.message import Channel, Chat, Message

log = logging.getLogger(__name__)

LAST_SECONDS = 1
RUNNING_LIMIT = 1000


class CommandTasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    def start(self, command_tasks: Sequence[tuple[int, CommandTask]]) -> list[asyncio.Future[None]]:
        """Starts tasks, each given with its caller. A future is done once its task is, answered or not."""
        carried_out: list[asyncio.Future[None]] = []
        for caller, command_task in command_tasks:
            if len(self._running) >= RUNNING_LIMIT:
                log.warning("Commands are coming faster than Telegram takes answers. Some are left out.")
                break
            carried_out.append(asyncio.get_running_loop().create_future())
            turn = self._turns.setdefault(caller, asyncio.Lock())
            task = asyncio.create_task(_run(command_task, turn, carried_out[-1]))
            self._running.add(task)
            task.add_done_callback(self._running.discard)
        return carried_out

    async def finish(self) -> None:
        if self._running:
            _, late = await asyncio.wait(self._running, timeout=LAST_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)


async def _run(command_task: CommandTask, turn: asyncio.Lock, carried_out: asyncio.Future[None]) -> None:
    try:
        try:
            # One person's commands take effect in the order given.
            async with turn:
                delivery = await command_task()
        finally:
            carried_out.set_result(None)
        await delivery()
    except (RefusedError, TryLaterError) as error:
        log.warning("A command on Telegram went unanswered. %s", error)
    except Exception:
        log.exception("A command on Telegram failed.")


# How long Telegram keeps an update that nobody has read.
KEPT_SECONDS = 24 * 3600
LAST_READ = "telegram:last read"
NOTE_SECONDS = 600
# A command is carried out before its update is confirmed, unless that would hold up messages for longer.
COMMAND_SECONDS = 1

type News = Callable[[], Awaitable[None]]


@dataclass(slots=True)
class _Batch:
    messages: list[Message] = field(default_factory=list)
    command_tasks: list[tuple[int, CommandTask]] = field(default_factory=list)


class Updates:
    def __init__(
        self, events: BotEvents, reader: Reader, conversation: Conversation, own_id: int, *, hosted: bool
    ) -> None:
        # A host has confirmed its updates already, so making it wait would save none.
        self._hosted = hosted
        self.command_tasks = CommandTasks()
        self._events, self._reader, self._conversation = events, reader, conversation
        self._own_id = own_id
        self._noted_at = 0.0
        self._gap: tuple[float, float] | None = None
        self._told_of_gap: set[str] = set()

    async def handle(self, updates: Sequence[Any]) -> bool:
        """Stores the updates' messages and starts their commands. Returns whether there was a command."""
        if not self._hosted:
            await self._note_reading()
        batch, asked = _Batch(), False
        for update in updates:
            try:
                news = self._sort(update, batch)
            except (
                AttributeError,
                LookupError,
                TypeError,
                ValueError,
                OverflowError,
                RecursionError,
            ) as error:
                log.warning(
                    "An update from Telegram was unreadable (%s), and is skipped.", type(error).__name__
                )
                continue
            if news:
                # What came before a move or a departure belongs to the chat as it was.
                asked |= await self._hand_over(batch)
                batch = _Batch()
                await news()
        return await self._hand_over(batch) or asked

    async def _hand_over(self, batch: _Batch) -> bool:
        if self._hosted:
            for message in batch.messages:
                self._events.submit_nowait(message)
        elif batch.messages:
            await self._events.submit(batch.messages)
        if self._gap:
            for chat in {
                message.chat for message in batch.messages if message.chat.id not in self._told_of_gap
            }:
                self._told_of_gap.add(chat.id)
                await self._events.missed(chat, *self._gap)
        carried_out = self.command_tasks.start(batch.command_tasks)
        if carried_out and not self._hosted:
            await asyncio.wait(carried_out, timeout=COMMAND_SECONDS)
        return bool(batch.command_tasks)

    async def _note_reading(self) -> None:
        now = time.time()
        if now - self._noted_at > NOTE_SECONDS:
            last, self._noted_at = self._noted_at, now
            last = last or float(await self._events.get_value(LAST_READ) or now)
            if now - last > KEPT_SECONDS + NOTE_SECONDS:
                self._gap, self._told_of_gap = (last, now - KEPT_SECONDS), set()
            await self._events.set_value(LAST_READ, str(now))

    def _sort(self, update: Json, batch: _Batch) -> News | None:
        if message := update.get("message"):
            return self._message(message, batch)
        if message := update.get("edited_message"):
            # An edited command is judged again, but not run again.
            if message["chat"]["type"] in GROUPS:
                batch.messages += self._reader.messages_in(message, edited=True)
        elif press := update.get("callback_query"):
            if command_task := self._conversation.task_of(press):
                batch.command_tasks.append((press["from"]["id"], command_task))
        elif (change := update.get("my_chat_member")) and change["chat"]["type"] in GROUPS:
            chat = chat_of(change["chat"])
            if _is_present(change["new_chat_member"]):
                return partial(self._events.joined, chat, Channel(chat.id, chat.name))
            return partial(self._events.left, chat)
        elif (change := update.get("chat_member")) and change["chat"]["type"] in GROUPS:
            return self._member_changed(change, batch)
        elif reaction := update.get("message_reaction"):
            return self._reaction(reaction)
        return None

    def _reaction(self, reaction: Json) -> News | None:
        """Passes on a mocking reaction. An anonymous admin's or a channel's has no user, and is left out."""
        added = (
            each.get("emoji", "") for each in reaction["new_reaction"] if each not in reaction["old_reaction"]
        )
        emoji, user = next(filter(is_mocking, added), ""), reaction.get("user")
        if emoji and user and (message := self._reader.reacted_to(reaction)):
            return partial(self._events.reacted, message, person_of(user), emoji)
        return None

    def _message(self, message: Json, batch: _Batch) -> News | None:
        if new_id := message.get("migrate_to_chat_id"):
            return partial(self._events.moved, chat_of(message["chat"]), str(int(new_id)))
        if old_id := message.get("migrate_from_chat_id"):
            chat = chat_of(message["chat"])
            return partial(self._events.moved, Chat(str(int(old_id)), chat.name, PLATFORM), chat.id)
        heard = self._reader.messages_in(message) if message["chat"]["type"] in GROUPS else []
        if command_task := self._conversation.task_in(message):
            batch.command_tasks.append((message["from"]["id"], command_task))
            heard = self._conversation.to_judge(message, heard)
        batch.messages += heard
        return None

    def _member_changed(self, change: Json, batch: _Batch) -> News | None:
        old, new = change["old_chat_member"], change["new_chat_member"]
        tag = new.get("tag", "")
        newly_named = _is_present(new) and (not _is_present(old) or old.get("tag", "") != tag)
        if newly_named and (
            news := self._reader.name_event_of(change["chat"], new["user"], change["date"], tag)
        ):
            batch.messages.append(news)
        ran_out = 0 < old.get("until_date", 0) <= change["date"]
        freed = _is_muted(old) and not _is_muted(new) and new["status"] != "kicked" and not ran_out
        if freed and change["from"]["id"] != self._own_id:
            return partial(self._events.released, chat_of(change["chat"]), person_of(new["user"]))
        return None


def _is_present(member: Json) -> bool:
    return member["status"] not in ("left", "kicked") and member.get("is_member", True)


def _is_muted(member: Json) -> bool:
    return member["status"] == "restricted" and not member["can_send_messages"]

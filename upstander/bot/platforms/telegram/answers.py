"""Getting a reply to whoever asked, and to nobody else where it is private."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from cachetools import LRUCache

from upstander.bot.platforms.base import RefusedError, TryLaterError
from upstander.bot.platforms.telegram import rights
from upstander.bot.platforms.telegram.actions import delete
from upstander.bot.platforms.telegram.addresses import Address, start_link
from upstander.bot.platforms.telegram.api import Client
from upstander.bot.platforms.telegram.errors import MovedError, translated
from upstander.bot.platforms.telegram.expiring import ExpiringReplies
from upstander.bot.platforms.telegram.posting import Poster
from upstander.bot.platforms.telegram.render import Rendered, draw, link_button, units
from upstander.bot.routing.definition import Invocation, Reply
from upstander.domain.message import Member, Sender
from upstander.domain.views.view import Link, View, say

HELD = "up_"
HELD_SECONDS = 10 * 60
HELD_LIMIT = 200
POINTER_SECONDS = 2 * 60
TOAST_LIMIT = 200
# A longer toast is gone before it is read, so it gets an OK button.
GLANCE_LIMIT = 50
TRIES = 4
LONGEST_WAIT = 60
WAITING_LIMIT = 100

POINTER = "That answer is private. If the command was yours, open it here."
STILL_THERE = "The bot could not delete your command, so others can still see it. You can delete it yourself."
NOT_HELD = "That answer is someone else's, or is no longer kept. You can give commands here: see /help."


@dataclass(frozen=True, slots=True)
class Held:
    """An answer for someone whom the bot cannot write to yet. Running the command again might do it twice."""

    view: View
    caller: Member


class Answers:
    def __init__(self, client: Client, poster: Poster, expiring_replies: ExpiringReplies) -> None:
        self._client, self._poster, self._expiring_replies = client, poster, expiring_replies
        self._held: LRUCache[str, Held] = LRUCache(HELD_LIMIT)
        self._waiting = 0

    async def to_command(self, invocation: Invocation, reply: Reply, address: Address) -> None:
        if invocation.chat is None or not reply.private:
            return await self.post(address, reply.view)
        view = reply.view
        try:
            await self.patiently(lambda: delete(self._client, address.chat, address.reply_to or 0))
        except RefusedError, TryLaterError:
            view = replace(view, blocks=(*view.blocks, STILL_THERE))
        if invocation.caller.kind is Sender.CHANNEL or await self._told(invocation.caller, view):
            return None
        # It names neither the caller nor the command.
        pointer = Rendered(POINTER, markup=link_button("Open the answer", self._hold(invocation, view)))
        seen_at = await self.patiently(lambda: self._poster.seen_by(address, invocation.caller))
        sent = await self.patiently(lambda: self._poster.send(seen_at, pointer))
        await asyncio.sleep(POINTER_SECONDS)
        await self.patiently(lambda: delete(self._client, address.chat, sent))
        return None

    async def to_press(self, invocation: Invocation, reply: Reply, address: Address) -> None:
        """Answers a press. A short answer is a toast, which only the presser sees and no limit counts."""
        view, private = reply.view, invocation.chat is None
        text = draw(view).text
        plain = not (view.buttons or view.files or any(isinstance(block, Link) for block in view.blocks))
        short = plain and units(text) <= TOAST_LIMIT
        if short and not private and await self.acknowledge(invocation.id, text):
            return
        if private or not reply.private:
            await self.acknowledge(invocation.id)
            await self.post(address, view)
        elif await self._told(invocation.caller, view):
            await self.acknowledge(invocation.id, "Answered in your private chat with the bot.")
        else:
            await self.acknowledge(invocation.id, url=self._hold(invocation, view))

    async def hand_over(self, payload: str, opener: Member, address: Address) -> None:
        held = self._held.get(payload)
        if held and held.caller.kind is Sender.COMMUNITY:
            group = int(held.caller.id)
            found = await self.patiently(lambda: rights.membership(self._client, group, opener.id))
            theirs = rights.is_anonymous(found)
        else:
            theirs = held is not None and held.caller.id == opener.id
        await self.post(address, held.view if held and theirs else say(NOT_HELD))

    async def acknowledge(self, press: str, text: str | None = None, url: str | None = None) -> bool:
        """Acknowledges a press. False if Telegram has stopped waiting for that."""
        alert = len(text or "") > GLANCE_LIMIT
        with suppress(RefusedError, TryLaterError):
            return await self.patiently(lambda: self._client.answer_callback_query(press, text, alert, url))
        return False

    async def post(self, address: Address, view: View) -> None:
        nonce = str(time.monotonic_ns())
        posted = await self.patiently(lambda: self._poster.post(address, view, nonce))
        if view.expires:
            await self._expiring_replies.add(address.chat, posted)

    async def patiently[T](self, call: Callable[[], Awaitable[T]]) -> T:
        """Waits out a short limit or outage, unless a flood of commands has many waiting already."""
        for attempt in range(1, TRIES):
            try:
                with translated():
                    return await call()
            except TryLaterError as error:
                if (
                    self._waiting >= WAITING_LIMIT
                    or error.seconds > LONGEST_WAIT
                    or type(error) is MovedError
                ):
                    raise
                self._waiting += 1
                try:
                    await asyncio.sleep(error.seconds or attempt)
                finally:
                    self._waiting -= 1
        with translated():
            return await call()

    async def _told(self, caller: Member, view: View) -> bool:
        if caller.kind is Sender.PERSON:
            with suppress(RefusedError):
                await self.post(Address(int(caller.id)), view)
                return True
        return False

    def _hold(self, invocation: Invocation, view: View) -> str:
        payload = HELD + secrets.token_hex(12)
        self._held[payload] = Held(view, invocation.caller)
        asyncio.get_running_loop().call_later(HELD_SECONDS, self._held.pop, payload, None)
        return start_link(self._client, payload)

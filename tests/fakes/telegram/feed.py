"""The bot's updates: kept until they are confirmed, and fetched by polling or brought to a webhook."""

import asyncio
import itertools
import json
import threading
from collections import deque
from contextlib import suppress

import aiohttp

from tests.fakes.telegram.wire import RefusalError, require


class Feed:
    def __init__(self, fake):
        self.fake = fake
        self.unconfirmed = deque()
        self.allowed = None
        self.webhook = None
        self.last_id = self.handed_out = 500_000
        self._lock = threading.Lock()
        self._waiting = self._listener = self._bringing = None

    @property
    def connected(self):
        return self._listener is not None and not self._listener.is_closing()

    def send(self, kind, payload, *, checked=True):
        if kind in ("chat_member", "message_reaction") if self.allowed is None else kind not in self.allowed:
            return
        if checked and self.fake.specification:
            self.fake.specification.check(["Update"], {"update_id": 1, kind: payload}, "an update")
        with self._lock:
            self.last_id += 1
            self.unconfirmed.append((self.last_id, json.dumps({"update_id": self.last_id, kind: payload})))
            wake, self._waiting = self._waiting, None
        if wake:
            self.fake.server.soon(_resolve, wake, None)

    async def poll(self, request, offset=0, limit=100, timeout=0, allowed_updates=None):
        require(allowed_updates, "getUpdates without allowed_updates")
        if self.webhook:
            raise RefusalError(409, "can't use getUpdates method while webhook is active")
        self.allowed, self._listener = allowed_updates, request.transport
        with self._lock:
            while self.unconfirmed and self.unconfirmed[0][0] < offset:
                self.unconfirmed.popleft()
        if timeout:
            await self._wait(timeout)
        with self._lock:
            batch = list(itertools.islice(self.unconfirmed, limit))
        self.handed_out = batch[-1][0] if batch else self.handed_out
        return "[" + ",".join(text for _, text in batch) + "]"

    def interrupt(self, refusal=None):
        """End the poll that is waiting, as a rival poller or a timeout does."""
        with self._lock:
            waiting, self._waiting = self._waiting, None
        if waiting:
            self.fake.server.soon(_resolve, waiting, refusal)

    def set_webhook(self, request, webhook):
        self.webhook = webhook
        if self._bringing:
            self._bringing.cancel()
        if webhook:
            self.allowed, self._listener = webhook.get("allowed_updates", self.allowed), request.transport
            self._bringing = asyncio.create_task(self._bring(webhook))

    async def close(self):
        self.set_webhook(None, None)
        if self._bringing:
            await asyncio.wait([self._bringing])

    async def _wait(self, seconds):
        self.interrupt(RefusalError(409, "terminated by other getUpdates request"))
        with self._lock:
            if self.unconfirmed:
                return
            self._waiting = waiting = asyncio.get_running_loop().create_future()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                if refusal := await waiting:
                    raise refusal

    async def _bring(self, webhook):
        headers = {"Content-Type": "application/json"}
        if "secret_token" in webhook:
            headers["X-Telegram-Bot-Api-Secret-Token"] = webhook["secret_token"]
        async with aiohttp.ClientSession(headers=headers) as session:
            while True:
                if not self.unconfirmed:
                    await self._wait(1)
                    continue
                self.handed_out, update = self.unconfirmed[0]
                with suppress(aiohttp.ClientError):
                    async with session.post(webhook["url"], data=update) as response:
                        taken = response.ok
                    if taken:
                        self.unconfirmed.popleft()
                        continue
                await asyncio.sleep(0.1)


def _resolve(future, result):
    if not future.done():
        future.set_result(result)

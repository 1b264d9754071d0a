"""The fake's parts, served together on one loopback port."""

import asyncio
import hashlib
import json
import math
import time
import traceback
from collections import Counter, defaultdict, deque
from email.utils import formatdate
from urllib.parse import urlsplit

from aiohttp import web

from tests.fakes.platform import FakePlatform, eventually
from tests.fakes.server import LoopbackServer
from tests.fakes.telegram.feed import Feed
from tests.fakes.telegram.methods import METHODS
from tests.fakes.telegram.people import User
from tests.fakes.telegram.places import Direct, Group
from tests.fakes.telegram.specification import Specification
from tests.fakes.telegram.wire import InvalidError, RefusalError, require

# A form's other fields are JSON.
_STRINGS = {"text", "url", "secret_token", "file_id", "callback_query_id"}


class FakeTelegram(FakePlatform):
    platform = "telegram"
    token = "7000000000:stand-in-token-for-loopback-only-AAAA"

    def __init__(self, specs=None):
        self.chats, self.users, self.presses, self.menus = {}, {}, {}, {}
        self.files, self.file_paths, self.stalled = {}, {}, set()
        self.requests = Counter()
        """How often each method was asked for."""
        self.violations = []
        self.posts_a_minute = math.inf
        """Telegram allows 20 in a group."""
        self.clock_ahead, self.joins_groups, self.webhook_error = 0, True, {}
        self.specification = Specification(specs) if specs else None
        self.feed = Feed(self)
        self.bot = User(self, None, "Upstander")
        self.bot.user |= {"is_bot": True, "username": "upstander_test_bot"}
        self._failures, self._posted = [], defaultdict(deque)

        application = web.Application(client_max_size=64 * 2**20)
        application.router.add_post("/bot{token}/{method}", self._serve)
        application.router.add_get("/file/bot{token}/photos/{file_id}", self._serve_file)
        application.router.add_route("*", "/{anything:.*}", self._serve_unknown)
        self.server = LoopbackServer(application)

    def __enter__(self):
        self.server.start()
        self.environment = {
            "UPSTANDER_TELEGRAM_TOKEN": self.token,
            "UPSTANDER_TELEGRAM_API_URL": self.server.url,
        }
        return self

    def __exit__(self, *error):
        self.feed.interrupt()
        self.server.call(self.feed.close)
        self.server.stop()
        assert not self.violations, "\n".join(self.violations)

    def community(self, name, **options):
        group = Group(self, name, **options)
        group.add_bot()
        return group

    def direct(self, person):
        return self.chats.get(person.id) or self.chats.setdefault(person.id, Direct(person))

    def wait_connected(self):
        # A moment in which to notice that an earlier process has gone.
        self.server.call(asyncio.sleep, 0.05)
        eventually(lambda: self.feed.connected, "the bot to connect to Telegram")

    def fail(self, action, status, times=1, retry_after=0.2):
        """`action` may also be a method's name."""
        self._failures += [(action, status, retry_after)] * times

    def now(self):
        return time.time() + self.clock_ahead

    def file(self, data):
        """The fields that every kind of file has."""
        file_id = hashlib.sha256(data).hexdigest()[:24]
        self.files[file_id] = data
        return {"file_id": file_id, "file_unique_id": file_id, "file_size": len(data)}

    def photo(self, data):
        small = self.file(b"too small to read") | {"width": 90, "height": 60}
        return [small, self.file(data) | {"width": 1280, "height": 853}]

    def count_post(self, chat):
        if self.posts_a_minute < math.inf and int(chat.id) < 0:
            posted, now = self._posted[chat.id], time.monotonic()
            while posted and posted[0] < now - 60:
                posted.popleft()
            if len(posted) >= self.posts_a_minute:
                raise _flood(posted[0] + 60 - now)
            posted.append(now)

    async def _serve(self, request):
        name = request.match_info["method"]
        self.requests[name] += 1
        try:
            body, status = f'{{"ok":true,"result":{await self._result(request, name)}}}', 200
        except RefusalError as refusal:
            if isinstance(refusal, InvalidError):
                self.violations.append(f"{name}: {refusal}")
            body, status = json.dumps(refusal.body), refusal.status
        except ConnectionResetError:
            return web.Response(status=400)
        except Exception:
            self.violations.append(traceback.format_exc())
            raise
        headers = {"Date": formatdate(self.now(), usegmt=True)} if self.clock_ahead else None
        return web.Response(text=body, status=status, content_type="application/json", headers=headers)

    async def _result(self, request, name):
        form = await request.post()
        if request.match_info["token"] != self.token:
            raise RefusalError(401, "Unauthorized")
        action, handler = METHODS.get(name, ("", None))
        if failure := next((each for each in self._failures if each[0] in (action, name, "any")), None):
            self._failures.remove(failure)
            raise _flood(failure[2]) if failure[1] == 429 else RefusalError(failure[1], "Bad Gateway")
        attached = {key for key, value in form.items() if f"attach://{key}" in str(form.get("media"))}
        parameters = {
            key: json.loads(value) if isinstance(value, str) and key not in _STRINGS else value
            for key, value in form.items()
            if key not in attached
        }
        if self.specification:
            self.specification.check_request(name, parameters)
        if name == "getUpdates":
            return await self.feed.poll(request, **parameters)
        if name in ("setWebhook", "deleteWebhook"):
            return self._set_webhook(request, parameters)
        require(handler, "the stand-in has no such method")
        for key in attached:
            parameters["media"]["file"] = form[key]
        result = handler(self, **parameters)
        if self.specification:
            self.specification.check_result(name, result)
        return json.dumps(result)

    def _set_webhook(self, request, parameters):
        require(not parameters.get("drop_pending_updates"), "updates dropped unread")
        if "url" in parameters:
            require(urlsplit(parameters["url"]).hostname == "127.0.0.1", "a webhook that is not on loopback")
        self.feed.set_webhook(request, parameters if "url" in parameters else None)
        return "true"

    async def _serve_file(self, request):
        self.requests["file"] += 1
        data = self.files.get(request.match_info["file_id"])
        while data in self.stalled:
            await asyncio.sleep(0.05)
        known = data is not None and request.match_info["token"] == self.token
        return web.Response(body=data) if known else web.Response(status=404)

    async def _serve_unknown(self, request):
        self.violations.append(f"{request.method} {request.path}: the stand-in has no such address")
        return web.Response(status=404)


def _flood(seconds):
    seconds = math.ceil(seconds)
    return RefusalError(429, f"Too Many Requests: retry after {seconds}", retry_after=seconds)

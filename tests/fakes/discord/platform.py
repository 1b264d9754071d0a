"""The fake's parts, served together on one loopback port."""

import asyncio
import json
import traceback
from collections import Counter
from functools import partial
from types import SimpleNamespace
from urllib.parse import unquote

from aiohttp import web

from tests.fakes.discord.files import FileHost
from tests.fakes.discord.gateway import Gateway
from tests.fakes.discord.people import User
from tests.fakes.discord.places import Room, Server
from tests.fakes.discord.rest import OPERATIONS
from tests.fakes.discord.specification import Specification
from tests.fakes.discord.wire import InvalidError, RefusalError, respond
from tests.fakes.platform import FakePlatform, eventually
from tests.fakes.server import LoopbackServer

# Without these headers the library sends one request at a time on each route.
_ALLOWANCE = {"X-RateLimit-Limit": "50", "X-RateLimit-Remaining": "49", "X-RateLimit-Reset-After": "0.01"}


class FakeDiscord(FakePlatform):
    platform = "discord"
    token = "stand-in.discord.token-for-loopback-only"

    def __init__(self, specs=None):
        self.servers, self.rooms, self.users, self.interactions, self.nonces = {}, {}, {}, {}, {}
        self.commands = []
        self.requests = Counter()
        """How often each operation was asked for, by its function's name."""
        self.forbidden = []
        """The operations refused with a 403. Discord bans an address that earns too many."""
        self.windows = {}
        """A kind of request, to the rate limit's headers that replace the usual ones."""
        self.violations = []
        self.slowest_acknowledgement = 0.0
        self.bot = User(self, None, "Upstander")
        self.bot.user["bot"] = True
        self.gateway, self.files = Gateway(self), FileHost(self)
        self.stalled = set()
        self._specification = Specification(specs) if specs else None
        self._failures = []

        application = web.Application(client_max_size=32 * 2**20)
        application.router.add_get("/gateway", self.gateway.serve)
        application.router.add_get("/attachments/{channel_id}/{file_id}/{name}", self.files.serve)
        for method, path, action, handler in OPERATIONS:
            application.router.add_route(
                method, f"/api/v10{path}", partial(self._serve, path, action, handler)
            )
        application.router.add_route("*", "/{anything:.*}", self._serve_unknown)
        self.server = LoopbackServer(application)

    def __enter__(self):
        self.server.start()
        self.gateway_url = f"{self.server.url.replace('http', 'ws')}/gateway"
        self.environment = {
            "UPSTANDER_DISCORD_TOKEN": self.token,
            "UPSTANDER_DISCORD_API_URL": self.server.url,
            "UPSTANDER_DISCORD_GATEWAY_URL": self.gateway_url,
        }
        return self

    def __exit__(self, *error):
        self.gateway.drop()
        self.server.stop()
        assert not self.violations, "\n".join(self.violations)

    def community(self, name):
        server = Server(self, name)
        self.servers[server.id] = server
        server.add_bot()
        return server

    def direct(self, person):
        """The private channel between a person and the bot."""
        if person.direct is None:
            person.direct = Room(self, None, "", owner=person)
            person.direct.shown = person.inbox
        return person.direct

    def wait_connected(self):
        # A moment in which to notice that an earlier process has gone.
        self.server.call(asyncio.sleep, 0.05)
        eventually(lambda: self.gateway.connected, "the bot to connect to Discord")

    def fail(self, action, status, times=1, retry_after=0.2):
        self._failures += [(action, status, retry_after)] * times

    async def _serve(self, path, action, handler, request):
        self.requests[handler.__name__] += 1
        body, uploads = await _read(request)
        if failure := next((each for each in self._failures if each[0] in (action, "any")), None):
            self._failures.remove(failure)
            return _failed(*failure[1:])
        try:
            if "token}" not in path and request.headers.get("Authorization") != f"Bot {self.token}":
                raise RefusalError(401, 0, "401: Unauthorized")
            if len(unquote(request.headers.get("X-Audit-Log-Reason", ""))) > 512:
                raise InvalidError("a reason over 512")
            if self._specification:
                self._specification.check(request.method, path, request.query, body)
            call = SimpleNamespace(**request.match_info, body=body, uploads=uploads, query=request.query)
            return respond(handler(self, call), headers=_ALLOWANCE | self.windows.get(action, {}))
        except RefusalError as refusal:
            if isinstance(refusal, InvalidError):
                self.violations.append(f"{request.method} {path}: {refusal}")
            if refusal.status == 403:
                self.forbidden.append(handler.__name__)
            return respond(refusal.body, refusal.status)
        except Exception:
            self.violations.append(traceback.format_exc())
            raise

    async def _serve_unknown(self, request):
        self.violations.append(f"{request.method} {request.path}: the stand-in has no such operation")
        return respond({"code": 0, "message": "404: Not Found"}, 404)


async def _read(request):
    if request.content_type == "multipart/form-data":
        form = await request.post()
        files = [part for part in form.values() if isinstance(part, web.FileField)]
        return json.loads(form["payload_json"]), {part.filename: part.file.read() for part in files}
    return json.loads(await request.read() or "{}"), {}


def _failed(status, retry_after):
    if status != 429:
        return web.Response(status=status, text="upstream error")
    body = {"message": "You are being rate limited.", "retry_after": retry_after, "global": False}
    return respond(body, status, {"Via": "1.1 stand-in", "Retry-After": str(int(retry_after) + 1)})

"""The gateway: sessions, shards, intents, and the replay of what a resuming session missed."""

import asyncio
import json
import zlib
from collections import deque

from aiohttp import web

from tests.fakes.discord.wire import snowflake

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, REQUEST_MEMBERS, INVALID_SESSION, HELLO, ACK = 0, 1, 2, 6, 8, 9, 10, 11
GUILDS, MEMBERS, MODERATION, MESSAGES, CONTENT = 1, 1 << 1, 1 << 2, 1 << 9, 1 << 15
REACTIONS, AUTOMOD = 1 << 10, 1 << 21
REPLAYED = 5000


class Session:
    def __init__(self, identity):
        self.id, self.intents = snowflake(), identity["intents"]
        self.shard = identity.get("shard") or [0, 1]
        self.sequence, self.sent = 0, deque(maxlen=REPLAYED)
        self.socket = self.outgoing = None

    def holds(self, server_id):
        """What concerns no server goes to the first shard."""
        return (int(server_id or 0) >> 22) % self.shard[1] == self.shard[0]

    def dispatch(self, event, data):
        self.sequence += 1
        frame = f'{{"op":{DISPATCH},"t":"{event}","s":{self.sequence},"d":{data}}}'
        self.sent.append((self.sequence, frame))
        if self.outgoing:
            self.outgoing.put_nowait(frame)


class Gateway:
    def __init__(self, fake):
        self.fake, self.sessions = fake, {}
        self.identified = self.resumed = 0
        self.privileged = CONTENT | MEMBERS
        """The privileged intents that are switched on in the developer portal."""
        self.close_code = None
        """Set to answer every new session with this code."""

    @property
    def connected(self):
        return [session for session in list(self.sessions.values()) if session.socket is not None]

    def send(self, server_id, event, data, intent=GUILDS):
        self.fake.server.soon(self._dispatch, server_id, event, json.dumps(data), intent)

    def drop(self, *, resumable=True, code=4000, meanwhile=lambda: None):
        """Cut every connection, and call `meanwhile` before the bot can be back."""

        async def cut():
            sockets = [session.socket for session in self.connected]
            for session in self.sessions.values():
                session.socket = session.outgoing = None
            if not resumable:
                self.sessions.clear()
            result = meanwhile()
            await asyncio.gather(*(socket.close(code=code) for socket in sockets))
            return result

        return self.fake.server.call(cut)

    async def serve(self, request):
        socket, outgoing = web.WebSocketResponse(compress=False, timeout=1), asyncio.Queue()
        await socket.prepare(request)
        writer = asyncio.create_task(_write(socket, outgoing, request.query.get("compress")))
        outgoing.put_nowait(json.dumps({"op": HELLO, "d": {"heartbeat_interval": 41250}}))
        session = None
        try:
            async for frame in socket:
                message = json.loads(frame.data)
                op, data = message["op"], message["d"]
                if op == HEARTBEAT:
                    outgoing.put_nowait(json.dumps({"op": ACK}))
                elif op in (IDENTIFY, RESUME) and (code := self._objection(data)):
                    await socket.close(code=code)
                elif op in (IDENTIFY, RESUME):
                    session = (self._identify if op == IDENTIFY else self._resume)(data, outgoing)
                    if session:
                        session.socket, session.outgoing = socket, outgoing
                elif op == REQUEST_MEMBERS:
                    self._send_members(session, data)
        finally:
            writer.cancel()
            if session and session.socket is socket:
                session.socket = session.outgoing = None
        return socket

    def _dispatch(self, server_id, event, data, intent):
        for session in self.sessions.values():
            if session.holds(server_id) and session.intents & intent == intent:
                session.dispatch(event, data)

    def _objection(self, data):
        if data["token"] != self.fake.token:
            return 4004
        if data.get("intents", 0) & (CONTENT | MEMBERS) & ~self.privileged:
            return 4014
        return self.close_code

    def _identify(self, data, outgoing):
        self.identified += 1
        session, fake = Session(data), self.fake
        self.sessions = {
            key: old for key, old in self.sessions.items() if old.socket or old.shard != session.shard
        }
        self.sessions[session.id], session.outgoing = session, outgoing
        servers = [each for each in list(fake.servers.values()) if each.has_bot and session.holds(each.id)]
        ready = {
            "user": fake.bot.user,
            "session_id": session.id,
            "resume_gateway_url": fake.gateway_url,
            "shard": session.shard,
            "guilds": [{"id": server.id, "unavailable": True} for server in servers],
        }
        session.dispatch("READY", json.dumps(ready))
        for server in servers:
            session.dispatch("GUILD_CREATE", json.dumps(server.in_full() | {"unavailable": False}))
        return session

    def _resume(self, data, outgoing):
        session = self.sessions.get(data["session_id"])
        if session is None or session.sequence - data["seq"] > REPLAYED:
            outgoing.put_nowait(json.dumps({"op": INVALID_SESSION, "d": False}))
            return None
        self.resumed += 1
        for sequence, frame in session.sent:
            if sequence > data["seq"]:
                outgoing.put_nowait(frame)
        session.outgoing = outgoing
        session.dispatch("RESUMED", "{}")
        return session

    def _send_members(self, session, data):
        server = self.fake.servers[str(data["guild_id"])]
        ids = [each for each in map(str, data.get("user_ids") or list(server.ranks)) if each in server.ranks]
        members = [server.membership(self.fake.users[each]) for each in ids]
        chunk = {"guild_id": server.id, "members": members, "chunk_index": 0, "chunk_count": 1}
        session.dispatch("GUILD_MEMBERS_CHUNK", json.dumps(chunk | {"nonce": data.get("nonce")}))


async def _write(socket, outgoing, compression):
    stream = zlib.compressobj(1) if compression == "zlib-stream" else None
    try:
        while True:
            frame = await outgoing.get()
            if stream:
                await socket.send_bytes(stream.compress(frame.encode()) + stream.flush(zlib.Z_SYNC_FLUSH))
            else:
                await socket.send_str(frame)
    except ConnectionError:
        return

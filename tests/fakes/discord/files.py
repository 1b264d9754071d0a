"""The file host. Addresses are signed, and a file goes when its message does."""

import asyncio

from aiohttp import web

from tests.fakes.discord.wire import snowflake


class FileHost:
    def __init__(self, fake):
        self.fake, self._files, self._posts = fake, {}, {}
        self.redirects = {}
        """A file's id, to the address that a request for it is sent on to."""
        self.fetched = []

    def attach(self, room, data):
        file_id = snowflake()
        self._files[file_id] = data
        url = f"{self.fake.server.url}/attachments/{room.id}/{file_id}/image.png?ex=7fffffff&hm={file_id}"
        described = {"filename": "image.png", "content_type": "image/png", "size": len(data)}
        return {"id": file_id, "url": url, "proxy_url": url} | described

    def belong_to(self, post, body):
        for each in (body, *(snapshot["message"] for snapshot in body.get("message_snapshots", ()))):
            for attachment in each.get("attachments", ()):
                self._posts[attachment["id"]] = post

    async def serve(self, request):
        file_id = request.match_info["file_id"]
        self.fetched.append(file_id)
        if file_id in self.redirects:
            raise web.HTTPFound(self.redirects[file_id])
        while self._files.get(file_id) in self.fake.stalled:
            await asyncio.sleep(0.05)
        gone = file_id in self._posts and self._posts[file_id].removed
        if gone or file_id not in self._files or request.query.get("hm") != file_id:
            raise web.HTTPNotFound
        return web.Response(body=self._files[file_id])

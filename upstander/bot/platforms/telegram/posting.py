"""Sending and redrawing views.

A caption holds a quarter of what a message does, and a photo cannot be edited out of one. So a view's files
go first, each as a message, and its text replies to them. Its id is the text's, then ",id:checksum" a file.
"""

import io
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from cachetools import LRUCache
from PIL import Image
from telegram import InlineKeyboardMarkup, InputMediaPhoto, LinkPreviewOptions, ReplyParameters
from telegram.error import BadRequest

from upstander.bot.platforms.base import RefusedError
from upstander.bot.platforms.telegram import rights
from upstander.bot.platforms.telegram.actions import delete
from upstander.bot.platforms.telegram.addresses import Address, link_to
from upstander.bot.platforms.telegram.api import Client, Json
from upstander.bot.platforms.telegram.errors import NOT_STARTED, FloodError, ignoring, says
from upstander.bot.platforms.telegram.parse import Reader
from upstander.bot.platforms.telegram.render import Rendered, Span, draw, link_button, mention, written
from upstander.domain.message import Member
from upstander.domain.views.view import Button, File, View

UPLOAD_LIMIT = 50 * 10**6
REMEMBERED = 1000
# So that the bot does not answer a raid with a flood of its own.
MOST_POINTERS, POINTER_PERIOD = 5, 5 * 60
POINTER = " from the moderators. Only you can open it. Anyone can also appeal in a private chat with the bot."

_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class Poster:
    def __init__(self, client: Client, reader: Reader) -> None:
        self._client, self._reader = client, reader
        self._uploaded: LRUCache[str, int] = LRUCache(REMEMBERED)
        """The files of posts that are not finished, so that another try does not send them again."""
        self._pointed: LRUCache[str, list[float]] = LRUCache(REMEMBERED)
        self._silent_until: LRUCache[str, float] = LRUCache(REMEMBERED)

    async def post(self, address: Address, view: View, nonce: str) -> str:
        if any(len(file.data) > UPLOAD_LIMIT for file in view.files):
            raise RefusedError("The file is more than the 50 MB that Telegram lets a bot upload.")
        files: dict[str, int] = {}
        for file in view.files:
            checksum = _checksum(file)
            key = f"{address.chat}:{nonce}:{checksum}"
            files[checksum] = self._uploaded.get(key) or await self._upload(address, file)
            self._uploaded[key] = files[checksum]
            address = address._replace(reply_to=files[checksum])
        text = await self.send(address, draw(view))
        for checksum in files:
            self._uploaded.pop(f"{address.chat}:{nonce}:{checksum}", None)
        return ",".join([str(text), *(f"{message}:{checksum}" for checksum, message in files.items())])

    async def send(self, address: Address, rendered: Rendered) -> int:
        with self._paced(address):
            sent = await self._client.send_message(
                address.chat,
                rendered.text,
                entities=rendered.entities or None,
                reply_markup=rendered.markup,
                link_preview_options=_NO_PREVIEW,
                **_placing(address),
            )
        return sent.message_id

    async def point(self, address: Address, member: Member, button: Button) -> None:
        """Offer a link to a notice. It shows neither the reason nor their name, which may be the offence."""
        now, chat = time.monotonic(), str(address.chat)
        lately = [at for at in self._pointed.get(chat) or () if at > now - POINTER_PERIOD]
        if len(lately) >= MOST_POINTERS:
            raise RefusedError(f"{NOT_STARTED} They can still send it /appeal.")
        spans = (mention(member, "You have a message"), Span(POINTER))
        address = await self.seen_by(address, member)
        await self.send(address, written(spans, link_button(button.label, link_to(self._client, button))))
        self._pointed[chat] = [*lately, now]

    async def seen_by(self, address: Address, member: Member) -> Address:
        """Where to write to a member. Someone who comments without joining sees only the post's replies."""
        if thread := self._reader.threads.get((address.chat, member.id)):
            found = await rights.membership(self._client, address.chat, member.id)
            if found and not rights.is_present(found):
                return address._replace(reply_to=thread)
        return address

    async def edit(self, address: Address, posted: str, view: View) -> None:
        text, *files = posted.split(",")
        wanted = set(map(_checksum, view.files))
        for message, checksum in (file.split(":") for file in files):
            if checksum not in wanted:
                await self._take_down(address, int(message))
        rendered = draw(view)
        with self._paced(address), ignoring("not modified"):
            await self._client.edit_message_text(
                rendered.text,
                address.chat,
                int(text),
                entities=rendered.entities or None,
                reply_markup=rendered.markup if isinstance(rendered.markup, InlineKeyboardMarkup) else None,
                link_preview_options=_NO_PREVIEW,
            )

    async def _upload(self, address: Address, file: File) -> int:
        options = {"filename": file.name, "disable_notification": True, **_placing(address)}
        with self._paced(address):
            if file.inline:
                # Telegram is particular about a photo's shape and format, but takes anything as a document.
                with ignoring("photo_", "image_", "too big"):
                    return (await self._client.send_photo(address.chat, file.data, **options)).message_id
            return (await self._client.send_document(address.chat, file.data, **options)).message_id

    async def _take_down(self, address: Address, message: int) -> None:
        try:
            await delete(self._client, address.chat, message)
        except BadRequest:
            # After two days a bot cannot delete its message, but can still edit it.
            blank = io.BytesIO()
            Image.new("L", (320, 32), 128).save(blank, "PNG")
            with self._paced(address), ignoring("not modified", "to edit not found"):
                await self._client.edit_message_media(
                    InputMediaPhoto(blank.getvalue()), address.chat, message
                )

    @contextmanager
    def _paced(self, address: Address) -> Iterator[None]:
        """Once told to wait, write nothing more in that chat until then. Deletions do not come this way."""
        wait = (self._silent_until.get(str(address.chat)) or 0) - time.monotonic()
        if wait > 0:
            raise FloodError(wait)
        try:
            yield
        except FloodError as flood:
            self._silent_until[str(address.chat)] = time.monotonic() + flood.seconds
            raise
        except BadRequest as error:
            if address.chat > 0 and says(error, "chat not found", "peer_id_invalid"):
                raise RefusedError(NOT_STARTED) from None
            raise


def _placing(address: Address) -> Json:
    reply = address.reply_to and ReplyParameters(address.reply_to, allow_sending_without_reply=True)
    return {"message_thread_id": address.thread, "reply_parameters": reply or None}


def _checksum(file: File) -> str:
    return f"{zlib.crc32(file.data):x}"

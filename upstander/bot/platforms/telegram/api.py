"""python-telegram-bot's client, made quick under load and silent about tokens and content."""

import json
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, Self, cast
from urllib.parse import quote, urlencode

import aiohttp
import telegram
from telegram.error import NetworkError
from telegram.request import BaseRequest, RequestData

from upstander.bot.platforms.base import RefusedError
from upstander.bot.platforms.content import check_size, fetch
from upstander.bot.platforms.telegram.errors import FloodError, translated
from upstander.config.settings import Settings
from upstander.domain.message import Attachment
from upstander.errors import UpstanderError

type Json = dict[str, Any]

TELEGRAM = "https://api.telegram.org"
REQUEST_SECONDS = 20
UPLOAD_SECONDS = 120
# Left out, Telegram keeps whatever was asked for last, and its default lacks the last two.
UPDATE_KINDS = (
    "message",
    "edited_message",
    "callback_query",
    "my_chat_member",
    "chat_member",
    "message_reaction",
)


@dataclass(frozen=True, slots=True)
class Access:
    token: str = field(repr=False)
    api: str = field(repr=False)
    """The address of the methods, up to where the token goes."""
    files: str = field(repr=False)

    @classmethod
    def of(cls, settings: Settings) -> Self:
        if settings.telegram_token is None:
            raise UpstanderError("No Telegram token is set. Run `upstander init`.")
        root = settings.telegram_api_url or TELEGRAM
        return cls(settings.telegram_token.get_secret_value(), f"{root}/bot", f"{root}/file/bot")


class Transport(BaseRequest):
    """Makes requests with aiohttp. The library's httpx logs each address, token and all."""

    def __init__(self, session: aiohttp.ClientSession) -> None:
        self.session = session
        self.last_date = ("", 0.0)
        """The Date header of the last response, and when it came."""

    @property
    def read_timeout(self) -> float:
        return REQUEST_SECONDS

    async def initialize(self) -> None:
        """The session belongs to `connected`."""

    async def shutdown(self) -> None:
        """The session belongs to `connected`."""

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: object = None,
        write_timeout: object = None,
        connect_timeout: object = None,
        pool_timeout: object = None,
    ) -> tuple[int, bytes]:
        request_data = request_data or RequestData()
        usual = UPLOAD_SECONDS if request_data.contains_files else REQUEST_SECONDS
        timeout = aiohttp.ClientTimeout(total=read_timeout if isinstance(read_timeout, int) else usual)
        try:
            async with self.session.request(
                method, url, data=_form(request_data), timeout=timeout, allow_redirects=False
            ) as response:
                body = await response.read()
        except (aiohttp.ClientError, OSError) as error:
            raise NetworkError(type(error).__name__) from None
        self.last_date = (response.headers.get("Date", ""), time.time())
        if response.status == 429:
            raise FloodError(self.parse_json_payload(body).get("parameters", {}).get("retry_after", 1))
        if response.status >= 500:
            raise NetworkError(f"HTTP {response.status}")
        return response.status, body

    @staticmethod
    def parse_json_payload(payload: bytes) -> Json:
        """Parses an answer. The library would log the whole of one that it cannot parse."""
        try:
            return cast(Json, json.loads(payload.decode(errors="replace")))
        except ValueError:
            raise NetworkError("an answer that is not JSON") from None


class Client(telegram.Bot):
    # The library's debug lines hold the token and members' words. A host's own bot keeps its logger.
    _LOGGER = logging.Logger(__name__, logging.CRITICAL + 1)

    def __init__(self, access: Access, session: aiohttp.ClientSession) -> None:
        transport = Transport(session)
        super().__init__(access.token, access.api, access.files, transport, transport)

    def clock(self) -> float:
        """The time by Telegram's clock, which decides whether a restriction is too short to end."""
        date, came_at = cast(Transport, self.request).last_date
        return time.time() + (parsedate_to_datetime(date).timestamp() - came_at if date else 0)

    async def raw_updates(self, offset: int | None, wait: int) -> list[Any]:
        """Fetches updates unparsed, since the library drops a whole batch over one that it cannot read."""
        asked = {"offset": offset, "timeout": wait, "allowed_updates": UPDATE_KINDS}
        return list(await self._post("getUpdates", asked, read_timeout=wait + REQUEST_SECONDS))

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        check_size(attachment.size, limit)
        path = (await self._post("getFile", {"file_id": attachment.locator})).get("file_path", "")
        if {"", ".."} & set(path.split("/")):
            raise RefusedError(
                "The file is not on Telegram's file host. Run your Bot API server without --local."
            )
        session = cast(Transport, self.request).session
        return await fetch(session, f"{self.base_file_url}/{quote(path)}", limit, "Telegram")


@asynccontextmanager
async def connected(access: Access) -> AsyncIterator[Client]:
    """A client that has yet to sign in."""
    # With no limit on connections, a deletion never waits behind uploads or downloads.
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        yield Client(access, session)


async def sign_in(client: Client) -> None:
    with translated():
        await client.initialize()


def _form(request_data: RequestData) -> aiohttp.FormData | aiohttp.BytesPayload:
    if not request_data.contains_files:
        encoded = urlencode(request_data.json_parameters, errors="replace").encode()
        return aiohttp.BytesPayload(encoded, content_type="application/x-www-form-urlencoded")
    form = aiohttp.FormData(request_data.json_parameters)
    for name, (file_name, content, content_type) in request_data.multipart_data.items():
        form.add_field(name, content, filename=file_name, content_type=content_type)
    return form

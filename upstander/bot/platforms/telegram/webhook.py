"""The webhook. Telegram brings an update again until it gets a 2xx, so that waits until it is stored."""

import asyncio
import hmac
import json
import logging

from aiohttp import web

from upstander.bot.platforms.telegram.addresses import signature
from upstander.bot.platforms.telegram.api import UPDATE_KINDS, Client
from upstander.bot.platforms.telegram.errors import retry_forever
from upstander.bot.platforms.telegram.updates import NOTE_SECONDS, Updates
from upstander.config.settings import Settings
from upstander.errors import UpstanderError

log = logging.getLogger(__name__)

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
CONNECTIONS = 100


async def listen(client: Client, updates: Updates, receiving: asyncio.Event, settings: Settings) -> None:
    given = settings.telegram_webhook_secret
    # Never without one. Made from the token, it is the same in every process.
    secret = given.get_secret_value() if given else signature(client, "webhook")

    async def take(request: web.Request) -> web.Response:
        offered = request.headers.get(SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(offered, secret.encode()):
            return web.Response(status=403)
        try:
            update = json.loads((await request.read()).decode(errors="replace"))
        except ValueError:
            return web.Response(status=400)
        await updates.handle([update])
        return web.Response()

    application = web.Application()
    # A proxy may keep the public address's path or strip it.
    application.router.add_post("/{path:.*}", take)
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, *settings.telegram_webhook_address).start()
        except OSError as error:
            raise UpstanderError(
                f"The webhook cannot listen on {settings.telegram_webhook_listen}: {error.strerror}. "
                "Set telegram_webhook_listen to a free address."
            ) from None
        await retry_forever(
            lambda: client.set_webhook(
                settings.telegram_webhook_url or "",
                max_connections=CONNECTIONS,
                allowed_updates=UPDATE_KINDS,
                secret_token=secret,
            )
        )
        receiving.set()
        while True:
            # A quiet day is no gap in reading.
            await updates.handle([])
            await asyncio.sleep(NOTE_SECONDS)
    finally:
        await runner.cleanup()

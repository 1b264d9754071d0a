"""Upstander inside your own python-telegram-bot application: `attach(application)`."""

from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import suppress
from typing import Any

from telegram import Update
from telegram.ext import (
    Application,
    ApplicationHandlerStop,
    CommandHandler,
    ConversationHandler,
    InvalidCallbackData,
    TypeHandler,
)

from upstander.bot.platforms.telegram.adapter import Host, TelegramPlatform
from upstander.bot.platforms.telegram.api import Access
from upstander.config.settings import load_settings
from upstander.plugins.embedded import EmbeddedBot

__all__ = ["Plugin", "attach"]

type AnyApplication = Application[Any, Any, Any, Any, Any, Any]
type Hook = Callable[[AnyApplication], Coroutine[Any, Any, None]]

# A handler group of its own, ahead of the host's, so that none of theirs can keep a message from it.
GROUP = -1_000_000


def attach(application: AnyApplication) -> Plugin:
    """Moderate the groups that the application's bot is in. It starts and stops with `run_polling`."""
    return Plugin(application)


class Plugin:
    def __init__(self, application: AnyApplication) -> None:
        self._application, settings, bot = application, load_settings(), application.bot
        access = Access(
            bot.token, *(url.removesuffix(bot.token) for url in (bot.base_url, bot.base_file_url))
        )
        self._platform = TelegramPlatform(settings, Host(access, self._hosts_commands))
        self._embedded = EmbeddedBot(settings, self._platform, self._platform.listening)
        self._handler: TypeHandler[Update, Any, None] = TypeHandler(Update, self._take, block=True)
        self._post_init: Hook | None = application.post_init
        self._post_shutdown: Hook | None = application.post_shutdown
        application.add_handler(self._handler, GROUP)
        application.post_init, application.post_shutdown = self._after_init, self._after_shutdown

    async def start(self) -> None:
        """Starts Upstander, or raises what prevents that. The first update starts it, if nothing has."""
        await self._embedded.start()

    async def detach(self) -> None:
        """Stops Upstander once it has finished what came, and leaves the application as it was."""
        application = self._application
        application.remove_handler(self._handler, GROUP)
        if application.post_init == self._after_init:
            application.post_init = self._post_init
        if application.post_shutdown == self._after_shutdown:
            application.post_shutdown = self._post_shutdown
        await self._embedded.stop()

    async def _take(self, update: Update, context: object) -> None:
        if not self._platform.connected:
            try:
                await self.start()
            except Exception:
                # The host's error handlers hear of it once, and its bot goes on.
                await self.detach()
                raise
        raw = update.to_dict()
        # What `arbitrary_callback_data` makes of a button that the host did not send.
        with suppress(KeyError):
            if isinstance(data := raw["callback_query"]["data"], InvalidCallbackData):
                raw["callback_query"]["data"] = data.callback_data or ""
            elif not isinstance(data, str):
                return
        if await self._platform.take(raw):
            raise ApplicationHandlerStop

    async def _after_init(self, application: AnyApplication) -> None:
        if self._post_init:
            await self._post_init(application)
        await self.start()

    async def _after_shutdown(self, application: AnyApplication) -> None:
        await self.detach()
        if self._post_shutdown:
            await self._post_shutdown(application)

    def _hosts_commands(self) -> set[str]:
        return {name for group in self._application.handlers.values() for name in _commands(group)}


def _commands(handlers: Iterable[object]) -> Iterator[str]:
    for handler in handlers:
        if isinstance(handler, CommandHandler):
            yield from handler.commands
        elif isinstance(handler, ConversationHandler):
            for group in (handler.entry_points, handler.fallbacks, *handler.states.values()):
                yield from _commands(group)

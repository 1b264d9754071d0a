"""`upstander run`: the bot itself."""

from typing import TYPE_CHECKING

from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.bot.platform import Platform
    from upstander.config.settings import Settings


def run() -> None:
    """Run the bot on each platform that has a token, until it is stopped."""
    import asyncio

    from upstander.config.settings import load_settings
    from upstander.logs import configure_logging

    settings = load_settings()
    if not (settings.discord_token or settings.telegram_token):
        raise UpstanderError(
            "There is no bot token yet. Run `upstander init`, or set UPSTANDER_DISCORD_TOKEN or "
            "UPSTANDER_TELEGRAM_TOKEN. To see the bot work with no token, run `upstander demo`."
        )
    configure_logging(settings)
    asyncio.run(serve_until_stopped(settings, _platforms(settings)))


async def serve_until_stopped(
    settings: "Settings", platforms: "list[Platform]", judging: bool = True
) -> None:
    import asyncio
    import logging
    import signal

    from upstander.app import serving

    log, stopped, loop = logging.getLogger(__name__), asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopped.set))
    async with serving(settings, platforms, judging=judging) as bot:
        log.info("Upstander has started, with model %s.", bot.services.judge.classifier.version)
        waits = [asyncio.create_task(bot.failure()), asyncio.create_task(stopped.wait())]
        ended, running = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for task in running:
            task.cancel()
        log.info("Stopping.")
        for task in ended:
            task.result()


def _platforms(settings: "Settings") -> "list[Platform]":
    platforms: list[Platform] = []
    if settings.discord_token:
        from upstander.bot.discord.adapter import DiscordPlatform

        platforms.append(DiscordPlatform(settings))
    if settings.telegram_token:
        from upstander.bot.telegram.adapter import TelegramPlatform

        platforms.append(TelegramPlatform(settings))
    return platforms

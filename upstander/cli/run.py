"""`upstander run` and `upstander worker`: the bot itself."""

from typing import TYPE_CHECKING, Annotated

import typer

from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.bot.platforms.base import Platform
    from upstander.config.settings import Settings


def run(
    gateway: Annotated[
        bool, typer.Option("--gateway", help="In a cluster: leave the judging to `upstander worker`.")
    ] = False,
) -> None:
    """Run the bot until it is stopped. It serves each platform that has a token."""
    from upstander.config.settings import load_settings

    settings = load_settings()
    if not (settings.discord_token or settings.telegram_token):
        raise UpstanderError(
            "There is no bot token yet. Run `upstander init`, or set UPSTANDER_DISCORD_TOKEN or "
            "UPSTANDER_TELEGRAM_TOKEN. To see the bot work with no token, run `upstander demo`."
        )
    if gateway:
        _require_cluster(settings)
    _serve(settings, _platforms(settings), judging=not gateway)


def worker() -> None:
    """Judge the messages of a cluster, until it is stopped. A worker needs no token."""
    from upstander.config.settings import load_settings

    settings = load_settings()
    _require_cluster(settings)
    _serve(settings, [], judging=True)


def _require_cluster(settings: Settings) -> None:
    if not settings.nats_url:
        raise UpstanderError("For a cluster, set nats_url to the NATS server that its processes share.")


def _serve(settings: Settings, platforms: list[Platform], *, judging: bool) -> None:
    import asyncio

    from upstander.cli.service import serve_until_stopped
    from upstander.logs import configure_logging

    configure_logging(settings)
    asyncio.run(serve_until_stopped(settings, platforms, judging=judging))


def _platforms(settings: Settings) -> list[Platform]:
    platforms: list[Platform] = []
    if settings.discord_token:
        from upstander.bot.platforms.discord.adapter import DiscordPlatform

        platforms.append(DiscordPlatform(settings))
    if settings.telegram_token:
        from upstander.bot.platforms.telegram.adapter import TelegramPlatform

        platforms.append(TelegramPlatform(settings))
    return platforms

"""`upstander run` and `upstander worker`: the bot itself."""

from typing import TYPE_CHECKING, Annotated

import typer

from upstander.bot.platforms import PLATFORMS, configured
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
    if not (platforms := configured(settings)):
        variables = " or ".join(f"UPSTANDER_{platform.token_setting.upper()}" for platform in PLATFORMS)
        raise UpstanderError(
            f"There is no bot token yet. Run `upstander init`, or set {variables}. "
            "To see the bot work with no token, run `upstander demo`."
        )
    if gateway:
        _require_cluster(settings)
    _serve(settings, [platform.adapter(settings) for platform in platforms], judging=not gateway)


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

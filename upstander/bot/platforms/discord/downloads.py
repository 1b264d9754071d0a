"""Fetching pictures, from Discord's own file hosts only."""

import re
from urllib.parse import urlsplit

import aiohttp

from upstander.bot.platforms.base import RefusedError
from upstander.bot.platforms.content import check_size, fetch
from upstander.bot.platforms.discord.errors import translated
from upstander.domain.message import Attachment

_FILE_HOSTS = r"https://(cdn\.discordapp\.com|(media|images-ext-[0-9]+)\.discordapp\.net)/"


def is_discords(url: str, api_url: str | None) -> bool:
    proxy = urlsplit(api_url) if api_url else None
    return bool(re.match(_FILE_HOSTS, url) or (proxy and url.startswith(f"{proxy.scheme}://{proxy.netloc}/")))


async def download(
    session: aiohttp.ClientSession, attachment: Attachment, limit: int, api_url: str | None
) -> bytes:
    if not is_discords(attachment.locator, api_url):
        raise RefusedError("The file is not on one of Discord's own hosts.")
    check_size(attachment.size, limit)
    with translated():
        return await fetch(session, attachment.locator, limit, "Discord")

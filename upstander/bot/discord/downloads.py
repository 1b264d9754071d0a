"""Fetching pictures, from Discord's own file hosts only."""

import re
from urllib.parse import urlsplit

import aiohttp

from upstander.bot.discord.errors import translated
from upstander.bot.platform import RefusedError, TryLaterError
from upstander.domain.message import Attachment

TIMEOUT = aiohttp.ClientTimeout(total=30)

_FILE_HOSTS = r"https://(cdn\.discordapp\.com|(media|images-ext-[0-9]+)\.discordapp\.net)/"


def is_discords(url: str, api_url: str | None) -> bool:
    proxy = urlsplit(api_url) if api_url else None
    return bool(re.match(_FILE_HOSTS, url) or (proxy and url.startswith(f"{proxy.scheme}://{proxy.netloc}/")))


async def download(
    session: aiohttp.ClientSession, attachment: Attachment, limit: int, api_url: str | None
) -> bytes:
    too_large = RefusedError(f"The file is larger than the limit of {limit:,} bytes.")
    if not is_discords(attachment.locator, api_url):
        raise RefusedError("The file is not on one of Discord's own hosts.")
    if attachment.size > limit:
        raise too_large
    with translated():
        async with session.get(attachment.locator, allow_redirects=False, timeout=TIMEOUT) as response:
            if response.status == 429 or response.status >= 500:
                raise TryLaterError(f"Discord's file host is having trouble (HTTP {response.status}).")
            if response.status != 200:
                raise RefusedError(f"Discord no longer offers the file (HTTP {response.status}).")
            data = bytearray()
            async for chunk in response.content.iter_any():
                data += chunk
                if len(data) > limit:
                    raise too_large
    return bytes(data)

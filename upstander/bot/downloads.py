"""Fetching a file from an address that an adapter has found to be its platform's own."""

import aiohttp

from upstander.bot.platform import RefusedError, TryLaterError

TIMEOUT = aiohttp.ClientTimeout(total=30)


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise RefusedError(f"The file is larger than the limit of {limit:,} bytes.")


async def fetch(session: aiohttp.ClientSession, url: str, limit: int, platform: str) -> bytes:
    async with session.get(url, allow_redirects=False, timeout=TIMEOUT) as response:
        if response.status == 429 or response.status >= 500:
            raise TryLaterError(f"{platform}'s file host is having trouble (HTTP {response.status}).")
        if response.status != 200:
            raise RefusedError(f"{platform} no longer offers the file (HTTP {response.status}).")
        data = bytearray()
        async for chunk in response.content.iter_any():
            data += chunk
            check_size(len(data), limit)
    return bytes(data)

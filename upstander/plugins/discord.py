"""Upstander inside your own discord.py bot: `await bot.load_extension("upstander.plugins.discord")`."""

import asyncio

from discord.ext import commands

from upstander.app import serving
from upstander.bot.discord.adapter import DiscordPlatform
from upstander.config.settings import load_settings
from upstander.errors import UpstanderError

__all__ = ["setup"]


class Upstander(commands.Cog):
    def __init__(self, bot: commands.Bot | commands.AutoShardedBot) -> None:
        self._settings = load_settings()
        self._platform = DiscordPlatform(self._settings, host=bot)

    async def cog_load(self) -> None:
        """Returns once the commands are in the host's tree, so that the host can publish it next."""
        self._serving = asyncio.create_task(self._serve())
        listening = asyncio.create_task(self._platform.listening.wait())
        await asyncio.wait((self._serving, listening), return_when=asyncio.FIRST_COMPLETED)
        listening.cancel()
        if self._serving.done():
            self._serving.result()

    async def cog_unload(self) -> None:
        self._serving.cancel()
        await asyncio.wait((self._serving,))

    async def _serve(self) -> None:
        async with serving(self._settings, [self._platform]) as running:
            await running.failure()


async def setup(bot: commands.Bot | commands.AutoShardedBot) -> None:
    if not (bot.intents.guilds and bot.intents.guild_messages and bot.intents.message_content):
        raise UpstanderError(
            "Upstander cannot read messages. "
            "Give your bot the intents guilds, guild_messages and message_content."
        )
    await bot.add_cog(Upstander(bot))

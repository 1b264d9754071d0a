"""Upstander inside your own discord.py bot: `await bot.load_extension("upstander.plugins.discord")`."""

from discord.ext import commands

from upstander.bot.platforms.discord.adapter import DiscordPlatform
from upstander.config.settings import load_settings
from upstander.errors import UpstanderError
from upstander.plugins.embedded import EmbeddedBot

__all__ = ["setup"]


class Upstander(commands.Cog):
    def __init__(self, bot: commands.Bot | commands.AutoShardedBot) -> None:
        settings = load_settings()
        platform = DiscordPlatform(settings, host=bot)
        self._embedded = EmbeddedBot(settings, platform, platform.listening)

    async def cog_load(self) -> None:
        """Starts the bot, and returns once its commands are in the host's tree, ready to be published."""
        await self._embedded.start()

    async def cog_unload(self) -> None:
        await self._embedded.stop()


async def setup(bot: commands.Bot | commands.AutoShardedBot) -> None:
    if not (bot.intents.guilds and bot.intents.guild_messages and bot.intents.message_content):
        raise UpstanderError(
            "Upstander cannot read messages. "
            "Give your bot the intents guilds, guild_messages and message_content."
        )
    await bot.add_cog(Upstander(bot))

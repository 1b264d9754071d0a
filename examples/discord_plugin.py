"""A discord.py bot with a command of its own, and Upstander added to it.

Run it with your bot's token in DISCORD_TOKEN.
"""

import os

import discord
from discord.ext import commands


class ClubBot(commands.Bot):
    async def setup_hook(self):
        # Upstander goes last, so that it can keep clear of your commands' names.
        await self.load_extension("upstander.plugins.discord")
        await self.tree.sync()


intents = discord.Intents.default()
intents.message_content = True
bot = ClubBot("!", intents=intents)


@bot.tree.command(name="help", description="About this club")
async def about(interaction: discord.Interaction):
    await interaction.response.send_message("We play on Fridays at eight.", ephemeral=True)


if __name__ == "__main__":
    bot.run(os.environ["DISCORD_TOKEN"])

"""A loopback stand-in for Discord: its REST API, its gateway and its file host."""

from tests.fakes.discord.platform import DiscordStage

__all__ = ["DiscordStage"]

"""A loopback stand-in for Discord: its REST API, its gateway and its file host."""

from tests.stand_ins.discord.stage import DiscordStage

__all__ = ["DiscordStage"]

"""A loopback fake for Discord: its REST API, its gateway and its file host."""

from tests.fakes.discord.platform import FakeDiscord

__all__ = ["FakeDiscord"]

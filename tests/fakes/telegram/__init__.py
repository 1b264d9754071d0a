"""A loopback fake for Telegram: its Bot API, its delivery of updates and its file host."""

from tests.fakes.telegram.platform import FakeTelegram

__all__ = ["FakeTelegram"]

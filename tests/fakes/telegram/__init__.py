"""A loopback stand-in for Telegram: its Bot API, its delivery of updates and its file host."""

from tests.fakes.telegram.platform import TelegramStage

__all__ = ["TelegramStage"]

"""How chats, topics and messages are named. A channel's id is its chat's, or "chat/thread" for a topic."""

from typing import NamedTuple

PLATFORM = "telegram"
_SUPERGROUPS_BELOW = -(10**12)


class Address(NamedTuple):
    chat: int
    thread: int | None = None
    reply_to: int | None = None

    @classmethod
    def of(cls, channel: str) -> "Address":
        chat, _, thread = channel.partition("/")
        return cls(int(chat), int(thread) if thread else None)

    @property
    def channel(self) -> str:
        return f"{self.chat}/{self.thread}" if self.thread else str(self.chat)

    @property
    def in_supergroup(self) -> bool:
        return self.chat < _SUPERGROUPS_BELOW


def link(channel: str, message: str) -> str:
    """Messages of a basic group have no address."""
    if not channel or not (address := Address.of(channel)).in_supergroup:
        return ""
    steps = (_SUPERGROUPS_BELOW - address.chat, address.thread, message.partition(",")[0])
    path = "/".join(str(step) for step in steps if step)
    return f"https://t.me/c/{path}" if "/" in path else ""

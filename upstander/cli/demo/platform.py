"""A chat platform that lives in memory, for the bot to moderate as it would Discord or Telegram."""

import asyncio
from collections.abc import Collection, Sequence

from upstander.bot.platforms.base import Reception, Slowing
from upstander.domain.community import Standing
from upstander.domain.message import Attachment, Chat, Member, Message
from upstander.domain.views.view import Button, View


class DemoPlatform:
    name = "demo"
    slowing = Slowing("one message a minute", 600)
    links_by_code = False
    connected = True

    def __init__(self, admins: Collection[Member]) -> None:
        self._admins = {admin.id for admin in admins}
        self.files: dict[str, bytes] = {}
        self.posts: list[View] = []
        """Each as it was last drawn. A post's id is its place here."""
        self.removed: set[str] = set()

    async def run(self, reception: Reception) -> None:
        await asyncio.Future()

    def serves(self, chat: Chat) -> bool:
        return True

    def link(self, chat: Chat, channel: str, message: str) -> str:
        return ""

    async def standing(self, chat: Chat, member: Member) -> Standing:
        admin = member.id in self._admins
        return Standing(member, rank=admin, moderator=admin, admin=admin)

    async def problems(self, chat: Chat) -> list[str]:
        return []

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        return self.files[attachment.locator]

    async def before(self, chat: Chat, channel: str, message: str, count: int) -> list[Message]:
        return []

    async def post(self, channel: str, view: View, nonce: str) -> str:
        self.posts.append(view)
        return str(len(self.posts) - 1)

    async def edit(self, channel: str, message: str, view: View) -> None:
        self.posts[int(message)] = view

    async def remove(self, chat: Chat, channel: str, messages: Sequence[str], reason: str) -> None:
        self.removed.update(messages)

    # The rest always succeeds, and shows only in what the cards then say was done.

    async def check_desk(self, chat: Chat, desk: str) -> None: ...

    async def tell(
        self, chat: Chat, member: Member, view: View, pointer: tuple[str, Button] | None
    ) -> None: ...

    async def restraint(self, chat: Chat, member: Member) -> str:
        return ""

    async def time_out(self, chat: Chat, member: Member, until: float, reason: str) -> None: ...

    async def lift(self, chat: Chat, member: Member, until: float, restraint: str) -> bool:
        return True

    async def ban(self, chat: Chat, member: Member, reason: str) -> None: ...

    async def unban(self, chat: Chat, member: Member) -> None: ...

    async def pace(self, chat: Chat, channel: str) -> str:
        return ""

    async def slow(self, chat: Chat, channel: str) -> None: ...

    async def restore_pace(self, chat: Chat, channel: str, pace: str) -> None: ...

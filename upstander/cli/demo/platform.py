"""A chat platform that lives in memory, for the bot to moderate as it would Discord or Telegram."""

import asyncio
from collections.abc import Collection, Sequence

from upstander.bot.platforms.base import BotEvents, SlowMode
from upstander.domain.action import ActionKind
from upstander.domain.community import MemberRights
from upstander.domain.message import Attachment, Chat, Member, Message
from upstander.domain.views.view import Button, View


class DemoPlatform:
    name = "demo"
    slow_mode = SlowMode("one message a minute", 600)
    uses_mod_group = answers_in_public = resets_names = False
    connected = True

    def __init__(self, admins: Collection[Member]) -> None:
        self._admins = {admin.id for admin in admins}
        self.files: dict[str, bytes] = {}
        self.posts: list[View] = []
        """Each as it was last drawn. A post's id is its place here."""
        self.removed: set[str] = set()

    async def run(self, events: BotEvents) -> None:
        await asyncio.Future()

    def serves(self, chat: Chat) -> bool:
        return True

    def link(self, chat: Chat, channel: str, message: str) -> str:
        return ""

    async def member_rights(self, chat: Chat, member: Member) -> MemberRights:
        admin = member.id in self._admins
        return MemberRights(member, rank=admin, moderator=admin, admin=admin)

    async def problems(self, chat: Chat) -> list[str]:
        return []

    async def features_off(self, chat: Chat) -> dict[str, str]:
        return {}

    async def ping_problem(self, chat: Chat, mod_channel: str, on_call: str) -> str:
        return ""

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

    async def check_mod_channel(self, chat: Chat, mod_channel: str) -> None: ...

    async def require(self, chat: Chat, kind: ActionKind, member: Member | None, channel: str) -> None: ...

    async def reset_name(self, chat: Chat, member: Member, reason: str) -> None: ...

    async def send_notice(
        self, chat: Chat, member: Member, view: View, pointer: tuple[str, Button] | None
    ) -> None: ...

    async def restrictions(self, chat: Chat, member: Member) -> str:
        return ""

    async def time_out(self, chat: Chat, member: Member, until: float, reason: str) -> None: ...

    async def lift(self, chat: Chat, member: Member, until: float, restrictions: str) -> bool:
        return True

    async def ban(self, chat: Chat, member: Member, reason: str) -> None: ...

    async def unban(self, chat: Chat, member: Member) -> None: ...

    async def slow_mode_state(self, chat: Chat, channel: str) -> str:
        return ""

    async def slow(self, chat: Chat, channel: str) -> None: ...

    async def restore_slow_mode(self, chat: Chat, channel: str, slow_mode_state: str) -> None: ...

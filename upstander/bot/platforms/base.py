"""What the bot and a chat platform's adapter ask of each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from upstander.bot.routing.definition import Argument, Command, Invocation, Reply
from upstander.domain.action import ActionKind
from upstander.domain.community import MemberRights
from upstander.domain.message import Attachment, Channel, Chat, Member, Message
from upstander.domain.views.view import Button, View
from upstander.errors import UpstanderError

# In a busy chat, messages are gathered for this long. Most of what storing and judging cost is per batch.
GATHER_SECONDS = 0.015
ON_CALL_GONE = "Whoever is on call is not here any more. An admin can use /settings oncall."


class RefusedError(UpstanderError):
    """Trying again will not help. The message says why and how to fix it, and is shown to moderators."""


class GoneError(RefusedError):
    """The message to edit was deleted."""


class AbsentError(RefusedError):
    """The member has left, and the platform keeps their timeout out of reach until they come back."""


class TryLaterError(UpstanderError):
    """A rate limit, an outage or a network fault."""

    def __init__(self, cause: str, seconds: float = 0) -> None:
        super().__init__(cause)
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class SlowMode:
    """The nearest that a platform lets a bot come to slowing a channel."""

    description: str
    seconds: int


class BotEvents(Protocol):
    """The bot, as an adapter sees it. Calls that store something wait out a database that is unreachable."""

    @property
    def commands(self) -> Sequence[Command]: ...

    async def submit(self, messages: Sequence[Message]) -> None:
        """Store messages for judging. Handing one over twice is harmless."""

    def submit_nowait(self, message: Message) -> None:
        """Like `submit`, for a platform that cannot be made to wait."""

    async def store_held(self) -> None:
        """Store all that `submit_nowait` has been given."""

    async def invoke(self, invocation: Invocation) -> Reply:
        """Check the caller's rights and run a command. Every failure comes back as a reply."""

    def question(self, button: Button) -> Argument | None:
        """The text to ask the presser for, and pass as an option, before a button can be invoked."""

    async def suggest(self, invocation: Invocation, argument: Argument, typed: str) -> list[tuple[str, str]]:
        """Completions, as label and value, for a `Kind.CASE` or `Kind.DURATION` argument."""

    async def joined(self, chat: Chat, greet_in: Channel | None) -> None:
        """The bot is in this chat. It says how to set it up, the first time that a channel is given."""

    async def left(self, chat: Chat) -> None: ...

    async def moved(self, chat: Chat, new_id: str) -> None:
        """The chat has a new id, which is also the new id of its main channel."""

    async def released(self, chat: Chat, member: Member) -> None:
        """A person lifted this member's timeout on the platform itself."""

    async def missed(self, chat: Chat, since: float, until: float) -> None:
        """Messages of this period could not be read, and moderators should know."""

    async def reacted(self, message: Message, by: Member, emoji: str) -> None:
        """A member put one of `content.MOCKING` on a message, which need not have its parts."""

    async def deleted(self, chat: Chat, channel: str, message: str) -> bool:
        """A message was deleted, by anyone. Returns whether it has a case."""

    async def chats(self, platform: str) -> list[str]:
        """The ids of the communities that the bot is in, and of their mod channels."""

    async def get_value(self, key: str) -> str | None: ...

    async def set_value(self, key: str, value: str) -> None:
        """Keep a note across restarts, such as how far the adapter has read. Never content."""


class Platform(Protocol):
    """An adapter, as the bot sees it. A call fails only with `RefusedError` or `TryLaterError`."""

    name: str
    slow_mode: SlowMode
    uses_mod_group: bool
    """Cards go to a separate group, linked by a code, and not to a channel of the community."""
    answers_in_public: bool
    """An answer in a chat is seen by everyone there, and not by the caller alone."""
    resets_names: bool

    @property
    def connected(self) -> bool: ...

    async def run(self, events: BotEvents) -> None:
        """Connect, and keep reconnecting until cancelled. Raises `UpstanderError` for what only the
        operator can fix, such as a wrong token."""

    def serves(self, chat: Chat) -> bool:
        """Whether this process can act in the chat now: it is connected, and the chat is on its shards."""

    def link(self, chat: Chat, channel: str, message: str) -> str:
        """A message's URL; empty where there is none."""

    async def member_rights(self, chat: Chat, member: Member) -> MemberRights | None:
        """A member's rights at this moment; None for someone who is not in the chat."""

    async def problems(self, chat: Chat) -> list[str]:
        """What the bot lacks in order to moderate the chat, each with its remedy."""

    async def features_off(self, chat: Chat) -> dict[str, str]:
        """What moderating can do without, but is off for want of a permission; each with its remedy."""

    async def ping_problem(self, chat: Chat, mod_channel: str, on_call: str) -> str:
        """Why a card cannot ping this member or role, with the remedy; empty if it can."""

    async def require(self, chat: Chat, kind: ActionKind, member: Member | None, channel: str) -> None:
        """Refuse a ban, slow mode or reset of a name that would fail, before anyone is told of it."""

    async def check_mod_channel(self, chat: Chat, mod_channel: str) -> None:
        """Refuse, as the place for cards, a channel that ordinary members can read or the bot cannot use."""

    async def download(self, attachment: Attachment, limit: int) -> bytes:
        """Fetch a file from the platform's own hosts. Refuse one of more than `limit` bytes."""

    async def before(self, chat: Chat, channel: str, message: str, count: int) -> list[Message]:
        """The messages before one, oldest first; none on a platform that gives bots no history."""

    async def post(self, channel: str, view: View, nonce: str) -> str:
        """Send a view, and return an id for `edit`. A view too long for the platform is shortened."""

    async def edit(self, channel: str, message: str, view: View) -> None:
        """Redraw a posted view. Images that the new view lacks must go."""

    async def send_notice(
        self, chat: Chat, member: Member, view: View, pointer: tuple[str, Button] | None
    ) -> None:
        """Write to a member privately. Where they must open the chat first, `pointer` names a channel in
        which to offer them a link that presses the button there."""

    async def remove(self, chat: Chat, channel: str, messages: Sequence[str], reason: str) -> None:
        """Delete up to 100 messages. Those already gone count as deleted."""

    async def restrictions(self, chat: Chat, member: Member) -> str:
        """The member's present restrictions, in a form that `lift` can put back; empty for none."""

    async def time_out(self, chat: Chat, member: Member, until: float, reason: str) -> None:
        """Mute a member. Never for ever, however late it is tried, and never shortening a longer mute."""

    async def lift(self, chat: Chat, member: Member, until: float, restrictions: str) -> bool:
        """If the timeout in force is the one that ends at `until`, put `restrictions` back and return True.
        Likewise if that timeout has run out and the platform dropped `restrictions` with it."""

    async def ban(self, chat: Chat, member: Member, reason: str) -> None: ...

    async def unban(self, chat: Chat, member: Member) -> None: ...

    async def reset_name(self, chat: Chat, member: Member, reason: str) -> None:
        """Replace the name that `member` holds, unless they have changed it since."""

    async def slow_mode_state(self, chat: Chat, channel: str) -> str:
        """How freely members can post now, in a form that `restore_slow_mode` can put back."""

    async def slow(self, chat: Chat, channel: str) -> None: ...

    async def restore_slow_mode(self, chat: Chat, channel: str, slow_mode_state: str) -> None: ...

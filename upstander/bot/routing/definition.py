"""How a command is defined, once, for each adapter to offer in its platform's way."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

from upstander.domain.message import Channel, Chat, Member, Message, Role
from upstander.domain.views.view import View


class Permission(IntEnum):
    ANYONE = 0
    MODERATOR = 1
    ADMIN = 2


class Audience(Enum):
    """Who may see a command's answer."""

    EVERYONE = auto()
    MODERATORS = auto()
    CALLER = auto()


class Kind(Enum):
    TEXT = auto()
    """The rest of the line."""
    WORD = auto()
    NUMBER = auto()
    CASE = auto()
    DURATION = auto()
    MEMBER = auto()
    MEMBER_OR_ROLE = auto()
    CHANNEL = auto()


@dataclass(frozen=True, slots=True)
class Argument:
    name: str
    description: str
    kind: Kind
    required: bool = True
    choices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    """One word, or a group and a word, as in "settings ladder"."""
    summary: str
    permission: Permission
    handler: Callable[..., Awaitable[View]]
    arguments: tuple[Argument, ...] = ()
    example: str = ""
    audience: Audience = Audience.MODERATORS
    menu: str = ""
    """Set for a command about a message: its label in Discord's message menu. On Telegram it is a reply."""
    listed: bool = True
    """False for what only buttons run."""
    message_optional: bool = False
    """It has a `menu`, but can also be given about no message."""

    @property
    def needs_message(self) -> bool:
        return bool(self.menu) and not self.message_optional


@dataclass(frozen=True, slots=True)
class Invocation:
    """A typed command or a pressed button."""

    id: str
    """The same if the platform delivers it again, so that it is not carried out twice."""
    platform: str
    caller: Member
    line: str
    """The command's name without "/", then any arguments given in order."""
    options: Mapping[str, str | Member | Role | Channel] = field(default_factory=dict)
    """Arguments given by name."""
    chat: Chat | None = None
    """Where it was given; None in a private chat."""
    channel: Channel | None = None
    community: int | None = None
    """The community that a button names. Untrusted, like the rest."""
    subject: Message | None = None
    """The message that it replies to, or whose menu was used."""
    mentioned: Mapping[str, Member] = field(default_factory=dict)
    """Words of `line` that the platform knows to name a member."""


@dataclass(frozen=True, slots=True)
class Reply:
    view: View
    private: bool = False
    """Others in the place where the command was given must not see this, nor the command."""
    refused: bool = False
    """The caller has no right to the command."""

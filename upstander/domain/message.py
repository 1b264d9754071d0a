"""A chat message, as adapters hand it over and as the inbox queues it. Times are seconds since the epoch."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple


def _encodable(text: str) -> str:
    """Replaces half a surrogate pair, which JSON can carry but nothing here could store or send."""
    return text.encode(errors="replace").decode()


@dataclass(frozen=True, slots=True)
class Named:
    id: str
    name: str = ""

    def __post_init__(self) -> None:
        # PostgreSQL refuses a null character, and the names of places are stored as they are.
        if not self.name.isascii() or "\0" in self.name:
            object.__setattr__(self, "name", _encodable(self.name).replace("\0", ""))

    def __str__(self) -> str:
        return self.name or self.id


@dataclass(frozen=True, slots=True)
class Chat(Named):
    """A Discord server or a Telegram group."""

    platform: str = "local"


@dataclass(frozen=True, slots=True)
class Channel(Named):
    """A channel, thread or topic. Its id alone lets the adapter post there."""

    parent: str = ""
    """The channel whose settings a thread or topic inherits."""
    adult: bool = False
    """Age-restricted."""


@dataclass(frozen=True, slots=True)
class Role(Named):
    pass


class Sender(StrEnum):
    PERSON = "person"
    WEBHOOK = "relay"
    """A webhook: its messages can be removed, but there is nobody to sanction."""
    CHANNEL = "channel"
    """Someone's Telegram channel: it has its own history and can be banned, but not timed out."""
    COMMUNITY = "house"
    """The community itself, as an anonymous admin or its linked channel. Never judged."""


@dataclass(frozen=True, slots=True)
class Member(Named):
    kind: Sender = Sender.PERSON
    roles: tuple[str, ...] = ()


class Source(StrEnum):
    """Whose words a part of a message holds."""

    OWN = "own"
    """Typed by the author: text, caption, poll, file name."""
    FORWARD = "forward"
    COMMAND = "command"
    """Typed in the chat after a command such as /report, so often what was said to the author."""
    EMBED = "embed"
    """A link's preview."""
    QUOTE = "quote"
    """Another message of this chat, as the platform vouches. Not held against the one replying."""
    PICTURE = "picture"
    NAME = "name"
    """A nickname, thread title or topic name."""
    JOINED = "joined"
    """The author's last few short messages, as one text. Only their conversation can hold it against them."""


@dataclass(frozen=True, slots=True)
class Part:
    source: Source
    text: str

    def __post_init__(self) -> None:
        if not self.text.isascii():
            object.__setattr__(self, "text", _encodable(self.text))


@dataclass(frozen=True, slots=True)
class Attachment:
    """An image, an animation, a short video or a text file."""

    key: str
    """The same for as long as the file is: no signature, no expiry."""
    locator: str
    """What the adapter needs to download it."""
    size: int = 0
    text_of: Source | None = None
    """For a text file, whose words it holds."""


@dataclass(frozen=True, slots=True)
class Title:
    """The name of a thread or topic, and who gave it."""

    text: str
    author: Member

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", _encodable(self.text))


class Line(NamedTuple):
    """The start of an earlier message in the same channel."""

    id: str
    author: str
    name: str
    text: str
    at: float
    length: int
    """Of the whole text."""


@dataclass(frozen=True, slots=True)
class Message:
    chat: Chat
    channel: Channel
    id: str
    """Empty for a name event alone, such as a changed nickname or a new thread."""
    author: Member
    sent_at: float
    parts: tuple[Part, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    targets: tuple[Member, ...] = ()
    """The people it replies to or mentions, the one replied to first."""
    album: str = ""
    """Shared by messages that were posted as one."""
    title: Title | None = None
    edited: bool = False
    before: tuple[Line, ...] = ()
    """The messages just before it, for its card."""
    fragments: tuple[Line, ...] = ()
    """The author's short messages that it may continue."""
    repost_of: str = ""
    """The id of the member's message that a proxy bot repeats with it."""

    maybe_unchanged: bool = False
    """It came as an edit, on a platform where a reaction to a message comes as one too."""
    blocked: bool = False
    """The platform's own filter stopped it, so it was never posted and its id is made up."""

    @property
    def is_name_event(self) -> bool:
        """Whether it only tells of a name, such as a changed nickname or a new thread."""
        return not self.id

    @property
    def characters(self) -> int:
        return sum(len(part.text) for part in self.parts)


@dataclass(frozen=True, slots=True)
class ManualReport:
    """Someone asked for this message to be put before moderators, whatever its score."""

    by: Member
    reason: str = ""
    upheld: bool = False
    """A moderator flagged it, which decides the case at once."""


@dataclass(frozen=True, slots=True)
class QueuedMessage:
    message: Message
    received_at: float
    referral: ManualReport | None = None
    uploads: tuple[str, ...] = ()
    """The ids under which its downloaded pictures are stored."""
    unread: tuple[str, ...] = ()
    """A reason for each skipped file."""
    texts: tuple[Part, ...] = ()
    """The words of its downloaded text files."""
    follow_up: bool = False
    """Its words have gone ahead, and this brings its files."""
    set_back: float = 0.0
    """Its author is flooding the chat, so what others send in this many seconds goes before it."""

    def without_files(self) -> QueuedMessage:
        words = replace(self.message, attachments=())
        return QueuedMessage(words, self.received_at, self.referral, set_back=self.set_back)

"""What a story can do and see, the same on every platform.

A stage is a loopback fake for one platform. Its server runs in a thread of the test's process,
so stories are plain synchronous code.
"""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

PATIENCE_SECONDS = 60
# A scheduled job gives way to everything else on the machine, other tests included.
JOB_PATIENCE_SECONDS = 400


def eventually(condition, what="the condition", patience=PATIENCE_SECONDS):
    """Wait until `condition()` is truthy, and return it."""
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


@dataclass
class Shown:
    """Something that the bot posted or answered. It changes in place when the bot edits it."""

    id: str = ""
    text: str = ""
    """As a person reads it: markup resolved, title and links' addresses included."""
    buttons: dict[str, str] = field(default_factory=dict)
    """Label to code or address."""
    files: dict[str, bytes] = field(default_factory=dict)
    pings: list[str] = field(default_factory=list)
    """Who was notified: ids of members and roles, or "everyone"."""
    public: bool = False
    """Ordinary members of a moderated community can read it."""


class Post(ABC):
    """A member's message."""

    id: str
    removed: bool

    @abstractmethod
    def edit(self, text): ...

    @abstractmethod
    def touch(self):
        """A pin or a reaction, which arrives as an edit that changes no words."""

    @abstractmethod
    def react(self, person, emoji): ...


class Place(ABC):
    """A channel, thread, topic or moderators' group."""

    id: str
    shown: list[Shown]
    """What the bot has posted here, oldest first."""
    slowed: bool

    @abstractmethod
    def delete(self):
        """From now on the bot cannot post here."""


class Person(ABC):
    id: str
    name: str
    muted_until: float | None
    banned: bool
    inbox: list[Shown]
    """The bot's private messages to them."""
    accepts_private_messages: bool
    """True at first. False: closed DMs on Discord; never started the bot on Telegram."""

    @abstractmethod
    def say(self, text="", *, place=None, reply_to=None, mention=(), images=(), forwarded=False) -> Post:
        """Post in `place`, or the main channel. `images` are files' bytes; several make an album, whose
        `Post` is removed once all of it is. A reply carries the platform's quote of `reply_to`."""

    @abstractmethod
    def said_long_ago(self, text) -> Post:
        """A message of a year ago, which the bot has never seen."""

    @abstractmethod
    def poll(self, question, *answers) -> Post: ...

    @abstractmethod
    def command(self, name, *, on=None, place=None, community=None, **options) -> Shown:
        """Give a command, with its arguments by name and in their order, and wait for the answer wherever
        it comes. A `Person` or `Place` may be an argument. `on` is the post that it is about. `community`
        is where it is given, if not their own."""

    @abstractmethod
    def press(self, shown, label, *, answer=None) -> Shown:
        """Press the button whose label starts with `label`, type `answer` if asked, and wait for the reply.
        Anyone can press any button: the platform is not trusted to hide it."""

    @abstractmethod
    def rename(self, name): ...

    @abstractmethod
    def set_rank(self, rank): ...

    @abstractmethod
    def release(self):
        """A moderator lifts their timeout by hand, on the platform."""


class Community(ABC):
    id: str
    name: str
    general: Place
    owner: Person

    @abstractmethod
    def member(self, name, rank="member") -> Person:
        """Ranks, rising: "member", "moderator", "admin". The bot cannot restrict an admin."""

    @abstractmethod
    def thread(self, title, by) -> Place:
        """A thread of the main channel, or a topic."""

    @abstractmethod
    def set_up(self) -> Place:
        """The owner makes a private place for cards and runs `/setup` for it."""

    @abstractmethod
    def allow(self, *, remove=True, restrict=True):
        """Change the bot's permissions."""

    def allow_everything(self):
        """Grant the bot what its invitation does not ask for too."""
        self.allow()

    @abstractmethod
    def kick_bot(self): ...


class FakePlatform(ABC):
    """A context manager. On leaving, it fails if a request broke the platform's specification."""

    platform: str
    environment: dict[str, str]
    """The token and addresses that point `upstander run` here."""

    @abstractmethod
    def community(self, name) -> Community:
        """A new community, which the bot joins with the permissions that it asks for."""

    @abstractmethod
    def wait_connected(self):
        """Until a bot that has just started has connected and will get what is said next."""

    @abstractmethod
    def fail(self, action, status, times=1, retry_after=0.2):
        """Answer the next requests of a kind ("remove", "restrict", "post", "any") with a 429 or a 5xx."""

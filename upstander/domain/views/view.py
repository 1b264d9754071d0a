"""What the bot shows a person, for an adapter to draw. Every string is plain text, never markup."""

import re
from dataclasses import dataclass
from enum import StrEnum

from upstander.domain.message import Member, Role

# Telegram's callback data and deep links are the tightest: 64 bytes of letters, digits, "_" and "-".
BUTTON_CODE = re.compile(r"up-(?P<community>[0-9]{1,9})-(?P<words>[A-Za-z0-9_-]{1,50})")


class Tone(StrEnum):
    PLAIN = "plain"
    GOOD = "good"
    WARNING = "warning"
    DANGER = "danger"


@dataclass(frozen=True, slots=True)
class Fact:
    name: str
    value: str


@dataclass(frozen=True, slots=True)
class Quote:
    """A member's words, set apart so that no markup, link, command or mention in them can act."""

    heading: str
    text: str


@dataclass(frozen=True, slots=True)
class Link:
    label: str
    url: str


Block = str | Fact | Quote | Link


@dataclass(frozen=True, slots=True)
class Button:
    """Runs a command in a community. All it needs is in its code, so it outlives the process."""

    label: str
    community: int
    line: str
    """The command and its arguments, as in "abusive 12": letters, digits and "_" only."""
    tone: Tone = Tone.PLAIN
    new_row: bool = False
    """It starts a row, even if the last one has room."""

    @property
    def code(self) -> str:
        return f"up-{self.community}-{self.line.replace(' ', '-')}"

    @classmethod
    def from_code(cls, code: str) -> Button | None:
        found = BUTTON_CODE.fullmatch(code)
        return cls("", int(found["community"]), found["words"].replace("-", " ")) if found else None


@dataclass(frozen=True, slots=True)
class File:
    name: str
    data: bytes
    inline: bool = False
    """An image to show with the text, not a download."""
    adult: bool = False
    """From an age-restricted channel, so never posted in one that is not."""


@dataclass(frozen=True, slots=True)
class View:
    title: str = ""
    blocks: tuple[Block, ...] = ()
    buttons: tuple[Button, ...] = ()
    files: tuple[File, ...] = ()
    tone: Tone = Tone.PLAIN
    ping: Member | Role | None = None
    """The only mention that may notify anyone."""
    expires: bool = False
    """An answer that shows evidence, and must not stay in a chat's history."""


def say(*blocks: Block, buttons: tuple[Button, ...] = ()) -> View:
    return View(blocks=blocks, buttons=buttons)

"""Posts messages, gives commands and presses buttons on a running bot, and prints what comes of each."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from upstander.app import Bot
from upstander.bot.routing.definition import Invocation
from upstander.cli.demo.platform import DemoPlatform
from upstander.cli.output import DECISION_STYLES, console, draw_view, member_text
from upstander.config.thresholds import Decision
from upstander.config.units import DAY
from upstander.domain.message import Attachment, Channel, Chat, Member, Message, Part, Source
from upstander.domain.views.text import spell_length
from upstander.domain.views.view import View
from upstander.storage.store import Store

CHAT = Chat("1", "Raid Night", DemoPlatform.name)
GENERAL, MOD_CHANNEL = Channel("2", "general"), Channel("3", "moderators")


@dataclass(frozen=True, slots=True)
class Line:
    author: Member
    text: str
    to: Member | None = None
    picture: bytes = b""
    days_ago: int = 0


class Scene:
    def __init__(self, bot: Bot, platform: DemoPlatform, moderator: Member) -> None:
        self._bot, self._platform, self._moderator = bot, platform, moderator
        self._ids = map(str, count(1))
        self._shown = 0

    def heading(self, text: str) -> None:
        console.print()
        console.rule(Text(text, "bold"), align="left", style="dim")

    async def chat(self, *lines: Line) -> list[int]:
        """Posts and prints the messages, and returns the cards that they brought."""
        messages = [self._message(line) for line in lines]
        await self._bot.events.submit(messages)
        await self._bot.settled()
        verdicts = await self._bot.services.db.read(lambda store: _verdicts(store, messages))
        table = Table.grid(padding=(0, 1))
        table.add_column(width=12)
        table.add_column()
        for line, message, (score, decision) in zip(lines, messages, verdicts, strict=True):
            said = Text.assemble(
                member_text(f"{line.author}{f' to {line.to}' if line.to else ''}:", "bold"),
                " ",
                member_text(line.text),
                (" (with a picture)" if line.picture else "", "italic"),
                (f" ({spell_length(line.days_ago * DAY)} ago)" if line.days_ago else "", "italic"),
                (" (removed)" if message.id in self._platform.removed else "", "red"),
            )
            table.add_row(Text(f"{score:.2f} {decision}", DECISION_STYLES[decision]), said)
        console.print(table)
        return self._show_new_posts()

    async def decide(self, abusive: Sequence[Line], harmless: Sequence[Line]) -> None:
        """Posts messages unprinted. The moderator flags the abusive, and clears the others once reported."""
        flagged, reported = ([self._message(line) for line in lines] for lines in (abusive, harmless))
        await self._bot.events.submit([*flagged, *reported])
        await self._bot.settled()
        for message, other in zip(reported, flagged, strict=False):
            await self._invoke("report", subject=message, caller=other.author)
        while len(self._platform.posts) < self._shown + len(reported):
            await asyncio.sleep(0.05)
        for card in self._platform.posts[self._shown :]:
            button = next(one for one in card.buttons if one.line.split()[0] == "harmless")
            await self._invoke(button.line, button.community)
        for message in flagged:
            await self._invoke("flag", subject=message)
        await self._bot.settled()
        self._shown = len(self._platform.posts)

    async def command(self, line: str, *, show: bool = True) -> None:
        if show:
            self.narrate(f"types /{line}")
        await self._invoke(line)

    async def press(self, post: int, command: str) -> None:
        """Press a card's button if it has one, confirm if asked, and print what that adds to the card."""
        asking = before = self._platform.posts[post]
        pressed = []
        while button := next((one for one in asking.buttons if one.line.split()[0] == command), None):
            pressed.append(f"[{button.label}]")
            asking = await self._invoke(button.line, button.community)
        if pressed:
            self.narrate(f"presses {', then '.join(pressed)}")
            await self._bot.settled()
            after = self._platform.posts[post]
            news = tuple(block for block in after.blocks if block not in before.blocks)
            self.show(replace(after, blocks=news, buttons=()) if news else asking)

    async def next_post(self) -> View:
        """Wait for the answer of a job, which runs in a process of its own."""
        while len(self._platform.posts) == self._shown:
            await asyncio.sleep(0.05)
        return self._platform.posts[self._show_new_posts()[0]]

    def aside(self, text: str) -> None:
        console.print(Text(text, "cyan"))

    def narrate(self, kind: str) -> None:
        self.aside(f"{self._moderator}, a moderator, {kind}")

    def show(self, view: View) -> None:
        console.print(Padding(draw_view(view), (0, 0, 0, 2)))

    async def _invoke(
        self,
        line: str,
        community: int | None = None,
        subject: Message | None = None,
        caller: Member | None = None,
    ) -> View:
        invocation = Invocation(
            next(self._ids),
            CHAT.platform,
            caller or self._moderator,
            line,
            chat=CHAT,
            channel=GENERAL if subject else MOD_CHANNEL,
            community=community,
            subject=subject,
        )
        return (await self._bot.events.invoke(invocation)).view

    def _show_new_posts(self) -> list[int]:
        new = list(range(self._shown, len(self._platform.posts)))
        for post in new:
            self.show(self._platform.posts[post])
        self._shown += len(new)
        return new

    def _message(self, line: Line) -> Message:
        number = next(self._ids)
        self._platform.files[number] = line.picture
        return Message(
            CHAT,
            GENERAL,
            number,
            line.author,
            time.time() - line.days_ago * DAY,
            (Part(Source.OWN, line.text),),
            (Attachment(number, number),) if line.picture else (),
            (line.to,) if line.to else (),
        )


def _verdicts(store: Store, messages: list[Message]) -> list[tuple[float, Decision]]:
    community = store.communities.named(CHAT.id)
    return [store.verdicts.of_message(community.id, message)[-1] for message in messages]

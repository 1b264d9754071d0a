"""Typed commands, pressed buttons and answered questions, as invocations."""

import re
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial

from telegram import ForceReply

from upstander.bot.platforms.base import BotEvents, RefusedError, TryLaterError
from upstander.bot.platforms.telegram import rights
from upstander.bot.platforms.telegram.addresses import PLATFORM, Address, button_in, link_to
from upstander.bot.platforms.telegram.answers import HELD, Answers
from upstander.bot.platforms.telegram.api import Client, Json
from upstander.bot.platforms.telegram.content import entities_of, text_of, written_in
from upstander.bot.platforms.telegram.errors import translated
from upstander.bot.platforms.telegram.parse import (
    GROUPS,
    Reader,
    address_of,
    chat_of,
    person_of,
    replied_to,
    sender_of,
)
from upstander.bot.platforms.telegram.posting import Poster
from upstander.bot.platforms.telegram.render import Span, escape, written
from upstander.bot.routing.arguments import find_command
from upstander.bot.routing.definition import Argument, Command, Invocation, Kind, Permission
from upstander.domain.message import Member, Message, Part, Source
from upstander.domain.views.view import Button, Quote, say

type Delivery = Callable[[], Awaitable[object]]
type CommandTask = Callable[[], Awaitable[Delivery]]
"""Carries something out, and returns the sending of its answer, which may have to wait."""

PREFIX = "upstander_"
SKIP = "-"
CHECKED_USERNAMES = 3

_COMMAND = re.compile(r"/(?P<name>\w+)(?:@(?P<bot>\w+))?(?:\s+(?P<rest>.*))?", re.DOTALL | re.ASCII)


class Conversation:
    def __init__(
        self,
        client: Client,
        poster: Poster,
        reader: Reader,
        events: BotEvents,
        answers: Answers,
        hosts_commands: Callable[[], Collection[str]] | None,
    ) -> None:
        self._client, self._poster, self._reader, self._events = client, poster, reader, events
        self._hosts_commands = hosts_commands
        self._answers = answers

    def task_in(self, message: Json) -> CommandTask | None:
        """The task that a message asks of this bot, if any. A forwarded command is only words."""
        private = message["chat"]["type"] == "private"
        text = written_in(message)
        if not (private or text.startswith("/")) or (caller := sender_of(message)) is None:
            return None
        invocation = Invocation(f"{message['chat']['id']}:{message['message_id']}", PLATFORM, caller, "")
        address = address_of(message)
        mentioned: dict[str, Member] = {}
        typed = _COMMAND.fullmatch(text_of(message, partial(_as_one_word, mentioned)).strip())
        if typed and "forward_origin" not in message:
            name, rest = typed["name"].lower(), typed["rest"] or ""
            if (typed["bot"] or self._client.username).lower() != self._client.username.lower():
                return None
            if private and name == "start" and (command_task := self._opened(invocation, rest, address)):
                return command_task
            if private and name == "start" and self._hosts_commands is None:
                name, rest = "help", ""
            if name := self._ours(name):
                invocation = replace(invocation, line=f"{name} {rest}".strip(), mentioned=mentioned)
                return partial(self._typed, self._placed(invocation, message), address, message)
        if private and (asked := self._asked_in(message)):
            button, question = asked
            options = {question.name: text} if text and text != SKIP else {}
            return partial(self._typed, replace(_pressing(invocation, button), options=options), address)
        if private and self._hosts_commands is None:
            return partial(self._typed, replace(invocation, line="help"), address)
        return None

    def to_judge(self, message: Json, heard: list[Message]) -> list[Message]:
        """What to judge of a command. A text given to one is often someone else's words.

        That of a moderators' command, such as a word to block, is judged only if the caller is refused.
        """
        command = self._taking_text(message)
        if command is None:
            return list(map(_without_command, heard))
        if command.message_optional and not replied_to(message):
            # Such words go before moderators as a report, and must not also open a case against the reporter.
            return [_as_passed_on(one) if one.attachments else _wordless(one) for one in heard]
        return [
            _as_passed_on(one) if command.permission is Permission.ANYONE else _wordless(one) for one in heard
        ]

    def task_of(self, press: Json) -> CommandTask | None:
        button = Button.from_code(press.get("data", ""))
        if button is None:
            ignore = partial(self._answers.acknowledge, press["id"])
            return None if self._hosts_commands else partial(_at_once, ignore)
        invocation = _pressing(Invocation(str(press["id"]), PLATFORM, person_of(press["from"]), ""), button)
        message = press["message"]
        if message["chat"]["type"] not in GROUPS:
            address = Address(int(invocation.caller.id), None, message["message_id"])
            return partial(self._pressed, invocation, button, address)
        if self._events.question(button):
            # Questions are asked in the private chat, which this opens.
            link = link_to(self._client, button)
            return partial(_at_once, partial(self._answers.acknowledge, invocation.id, url=link))
        chat, channel = chat_of(message["chat"]), self._reader.channel_of(message)
        return partial(
            self._pressed, replace(invocation, chat=chat, channel=channel), button, address_of(message)
        )

    def _ours(self, name: str) -> str:
        """Our command of this name, if any. One whose name a host bot has taken needs the prefix."""
        if self._hosts_commands and name in self._hosts_commands():
            return ""
        name = name.removeprefix(PREFIX)
        listed = (command.name.split()[0] for command in self._events.commands if command.listed)
        return name if name in listed else ""

    def _taking_text(self, message: Json) -> Command | None:
        typed = _COMMAND.fullmatch(written_in(message))
        line = f"{self._ours(typed['name'].lower())} {typed['rest'] or ''}" if typed else ""
        found = find_command(self._events.commands, line)
        return found[0] if found and any(one.kind is Kind.TEXT for one in found[0].arguments) else None

    def _placed(self, invocation: Invocation, message: Json) -> Invocation:
        if message["chat"]["type"] == "private":
            return invocation
        original = replied_to(message)
        subject = self._reader.message_of(original) if original else None
        chat, channel = chat_of(message["chat"]), self._reader.channel_of(message)
        return replace(invocation, chat=chat, channel=channel, subject=subject)

    def _opened(self, invocation: Invocation, payload: str, address: Address) -> CommandTask | None:
        if payload.startswith(HELD):
            return partial(_at_once, partial(self._answers.hand_over, payload, invocation.caller, address))
        button, vouched = button_in(self._client, payload)
        if button is None:
            return None
        if question := self._events.question(button):
            return partial(_at_once, partial(self._ask, address, button, question))
        if vouched:
            return partial(self._typed, _pressing(invocation, button), address)
        # Otherwise a member could get a moderator to ban someone, by labelling the link as something else.
        warning = say(
            "That link was not made by this bot. Go on only if you meant to run this command:",
            Quote("", f"/{button.line}"),
            buttons=(replace(button, label="Run it"),),
        )
        return partial(_at_once, partial(self._answers.post, address, warning))

    async def _ask(self, address: Address, button: Button, question: Argument) -> None:
        """Asks a button's question. It links to the button, so that an answer counts after a restart."""
        skip = "" if question.required else f" Reply {SKIP} to leave it out."
        spans = (
            Span(question.name.capitalize(), "text_link", link_to(self._client, button)),
            Span(f"\n{escape(question.description)}\nType it as a reply to this message.{skip}"),
        )
        await self._answers.patiently(lambda: self._poster.send(address, written(spans, ForceReply())))

    def _asked_in(self, message: Json) -> tuple[Button, Argument] | None:
        prompt = message.get("reply_to_message", {})
        if prompt.get("from", {}).get("id") == self._client.id:
            for entity in entities_of(prompt):
                button, _ = button_in(self._client, entity.get("url", "").partition("?start=")[2])
                if button and (question := self._events.question(button)):
                    return button, question
        return None

    async def _typed(self, invocation: Invocation, address: Address, message: Json | None = None) -> Delivery:
        usernames = dict.fromkeys(word for word in invocation.line.split() if word.startswith("@"))
        owners = {word: await self._owner(word) for word in list(usernames)[:CHECKED_USERNAMES]}
        mentioned = {word: owner for word, owner in owners.items() if owner} | dict(invocation.mentioned)
        reply = await self._events.invoke(replace(invocation, mentioned=mentioned))
        unjudged = reply.refused and invocation.chat and message and self._taking_text(message)
        if unjudged and message and (read := self._reader.message_of(message)):
            await self._events.submit([_as_passed_on(read)])
        return partial(self._answers.to_command, invocation, reply, address)

    async def _pressed(self, invocation: Invocation, button: Button, address: Address) -> Delivery:
        if question := self._events.question(button):
            await self._answers.acknowledge(invocation.id)
            return partial(self._ask, address, button, question)
        return partial(self._answers.to_press, invocation, await self._events.invoke(invocation), address)

    async def _owner(self, username: str) -> Member | None:
        """A username's owner, checked with Telegram, since a username can change hands."""
        if known := self._reader.usernames.get(username.lower()):
            member, chat = known
            with suppress(RefusedError, TryLaterError), translated():
                found = await rights.membership(self._client, chat, member.id)
                if found and f"@{found.user.username}".lower() == username.lower():
                    return member
        return None


async def _at_once(delivery: Delivery) -> Delivery:
    return delivery


def _as_passed_on(message: Message) -> Message:
    """Marks a message's words as passed on, so that only a moderator can punish its writer for them."""
    parts = [Part(Source.COMMAND, part.text) if part.source is Source.OWN else part for part in message.parts]
    return replace(message, parts=tuple(parts), targets=())


def _without_command(message: Message) -> Message:
    """Drops a command's name, which is not the writer's own word: "/help" would soften what follows."""
    parts = (
        Part(part.source, typed["rest"] or "")
        if part.source is Source.OWN and (typed := _COMMAND.fullmatch(part.text))
        else part
        for part in message.parts
    )
    return replace(message, parts=tuple(part for part in parts if part.text))


def _wordless(message: Message) -> Message:
    return replace(message, parts=(), targets=())


def _pressing(invocation: Invocation, button: Button) -> Invocation:
    return replace(invocation, line=button.line, community=button.community)


def _as_one_word(mentioned: dict[str, Member], user: Json, words: str) -> str:
    word = "@" + "_".join(words.split())
    mentioned[word] = person_of(user)
    return word

"""From what was typed or pressed to a command and its arguments."""

import re
from collections.abc import Sequence
from typing import Any

from upstander.bot.routing.context import CommandError
from upstander.bot.routing.definition import Argument, Command, Invocation, Kind
from upstander.domain.message import Channel, Member, Message, Role
from upstander.domain.views.text import parse_duration

_ID = re.compile(r"-?[0-9]{1,20}")
# A shorter number begins a duration or a reason.
_SOMEONE = re.compile(r"@.*|-?[0-9]{6,}")
_CASE = re.compile(r"#?([0-9]{1,15})")
_NUMBER = re.compile(r"[0-9]{0,15}[.,]?[0-9]{1,6}")
_PEOPLE = (Kind.MEMBER, Kind.MEMBER_OR_ROLE)
_WANTED = {
    Kind.NUMBER: "a number",
    Kind.CASE: "a case's number",
    Kind.DURATION: "a time from 1m to 28d",
    Kind.MEMBER: "a mention or an id, unless you reply to their message",
    Kind.MEMBER_OR_ROLE: "a mention or an id, unless you reply to their message",
    Kind.CHANNEL: 'a channel, or "here"',
}


def find_command(commands: Sequence[Command], line: str) -> tuple[Command, str] | None:
    """Finds the command with the longest name that begins the line, and gives the rest of the line."""
    for length in (2, 1):
        words = line.split(maxsplit=length)
        name = " ".join(words[:length]).lower()
        for command in commands:
            if command.name == name:
                return command, "".join(words[length:])
    return None


def misused(command: Command, fault: str) -> CommandError:
    return CommandError(f"{fault} For example: {command.example or '/' + command.name}")


def read_arguments(command: Command, rest: str, invocation: Invocation, inside: bool) -> dict[str, Any]:
    """Parses a command's arguments. A reply and "here" count only `inside` the community itself."""
    subject, here = (invocation.subject, invocation.channel) if inside else (None, None)
    values = {}
    for argument in command.arguments:
        given: str | Member | Role | Channel | None = invocation.options.get(argument.name)
        if given is None:
            given, rest = _next(argument, rest, invocation, subject)
        if isinstance(given, str):
            given = given.strip()
        if given:
            values[argument.name] = _read(argument, given, here) if isinstance(given, str) else given
        if (given or argument.required) and values.get(argument.name) is None:
            choices = f"one of {', '.join(argument.choices)}" if argument.choices else ""
            wanted = choices or _WANTED.get(argument.kind)
            raise misused(command, f"Give the {argument.name}{f' as {wanted}' if wanted else ''}.")
    if rest.strip():
        raise misused(command, f"That is not how /{command.name} is used.")
    return values


def _next(
    argument: Argument, rest: str, invocation: Invocation, subject: Message | None
) -> tuple[str | Member, str]:
    if argument.kind is Kind.TEXT:
        return rest, ""
    word, after = [*rest.split(maxsplit=1), "", ""][:2]
    if argument.kind in _PEOPLE:
        if word in invocation.mentioned:
            return invocation.mentioned[word], after
        # An id, or a name that the platform could not resolve, must not fall on whoever was replied to.
        if subject and not _SOMEONE.fullmatch(word):
            return subject.author, rest
    if argument.kind is Kind.DURATION and after:
        unit, beyond = [*after.split(maxsplit=1), ""][:2]
        if parse_duration(f"{word} {unit}"):
            return f"{word} {unit}", beyond
    return word, after


def _read(argument: Argument, text: str, here: Channel | None) -> object:
    """Parses one argument, and gives None for what is not of its kind."""
    if argument.choices:
        return next((choice for choice in argument.choices if choice == text.lower()), None)
    match argument.kind:
        case Kind.NUMBER:
            return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
        case Kind.CASE:
            return int(found[1]) if (found := _CASE.fullmatch(text)) else None
        case Kind.DURATION:
            return parse_duration(text)
        case Kind.MEMBER | Kind.MEMBER_OR_ROLE:
            return Member(text) if _ID.fullmatch(text) else None
        case Kind.CHANNEL:
            return here if text.lower() == "here" else None
    return text.encode(errors="replace").decode()

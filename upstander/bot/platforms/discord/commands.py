"""The bot's commands as slash commands and message menus."""

import asyncio
import hashlib
import inspect
import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import discord
from discord import AppCommandOptionType as OptionType
from discord import app_commands

from upstander.bot.platforms.base import BotEvents
from upstander.bot.platforms.discord import target_message
from upstander.bot.platforms.discord.errors import translated
from upstander.bot.platforms.discord.interactions import DESCRIPTION_LIMIT, answer, invocation_of
from upstander.bot.platforms.discord.parse import member_of
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.domain.message import Channel, Member, Role
from upstander.domain.views.text import clip

log = logging.getLogger(__name__)

CHOICE_LIMIT = 25
SUGGESTION_SECONDS = 2
PREFIX = "upstander-"

type Tree = app_commands.CommandTree[Any]
Slash = app_commands.Command[Any, ..., None]
Entry = Slash | app_commands.Group | app_commands.ContextMenu

_MESSAGE = Argument("message", "A link to the message, or its id", Kind.WORD)
# All else is a string, which the bot reads as it does on every platform.
_OPTION_TYPES = {
    Kind.MEMBER: OptionType.user,
    Kind.MEMBER_OR_ROLE: OptionType.mentionable,
    Kind.CHANNEL: OptionType.channel,
}


@contextmanager
def offered(tree: Tree, events: BotEvents) -> Iterator[None]:
    """Put the commands in a tree for a while. One whose name a host bot has taken gets a prefix."""
    added: list[tuple[str, discord.AppCommandType]] = []
    try:
        for entry in _entries(events):
            kind = getattr(entry, "type", discord.AppCommandType.chat_input)
            if tree.get_command(entry.name, type=kind):
                entry.name = PREFIX + entry.name
            try:
                tree.add_command(entry)
            except app_commands.CommandLimitReached:
                log.warning("The command %s is left out: the bot has as many as Discord allows.", entry.name)
            else:
                added.append((entry.name, kind))
        yield
    finally:
        for name, kind in added:
            tree.remove_command(name, type=kind)


async def publish(tree: Tree, events: BotEvents) -> None:
    """Registers the commands if they have changed. Discord allows few writes a day."""
    entries = tree.get_commands()
    digest = hashlib.sha256(json.dumps([entry.to_dict(tree) for entry in entries]).encode()).hexdigest()
    key = f"discord:commands:{tree.client.application_id}"
    with translated():
        published = {command.name for command in await tree.fetch_commands()}
        if published != {entry.name for entry in entries} or await events.get_value(key) != digest:
            await tree.sync()
            await events.set_value(key, digest)


class _Option(app_commands.Transformer[Any]):
    def __init__(self, events: BotEvents, command: Command, argument: Argument) -> None:
        self.events, self.command, self.argument = events, command, argument

    @property
    def type(self) -> OptionType:
        return _OPTION_TYPES.get(self.argument.kind, OptionType.string)

    @property
    def choices(self) -> list[app_commands.Choice[Any]] | None:
        return [app_commands.Choice(name=choice, value=choice) for choice in self.argument.choices] or None

    async def transform(
        self, interaction: discord.Interaction, value: Any, /
    ) -> str | Member | Role | Channel:
        match value:
            case discord.Member() | discord.User():
                return member_of(value)
            case discord.Role():
                return Role(str(value.id), value.name)
            case app_commands.AppCommandThread():
                return Channel(str(value.id), value.name, str(value.parent_id))
            case app_commands.AppCommandChannel():
                return Channel(str(value.id), value.name)
        return str(value)


class _SuggestedOption(_Option):
    async def autocomplete(
        self, interaction: discord.Interaction, value: int | float | str, /
    ) -> list[app_commands.Choice[Any]]:
        asking = self.events.suggest(invocation_of(interaction, self.command.name), self.argument, str(value))
        try:
            found = await asyncio.wait_for(asking, SUGGESTION_SECONDS)
        except TimeoutError:
            return []
        return [
            app_commands.Choice(name=clip(label, DESCRIPTION_LIMIT), value=completion)
            for label, completion in found[:CHOICE_LIMIT]
        ]


def _entries(events: BotEvents) -> Iterator[Entry]:
    families: dict[str, list[Command]] = defaultdict(list)
    for command in events.commands:
        if command.listed:
            families[command.name.split()[0]].append(command)
            if command.menu:
                yield _placed(_menu(events, command), [command])
    for name, family in families.items():
        # Discord cannot run a group by itself.
        if children := [command for command in family if command.name != name]:
            group = app_commands.Group(name=name, description=name.capitalize())
            for child in children:
                group.add_command(_slash(events, child))
            yield _placed(group, children)
        else:
            yield _placed(_slash(events, family[0]), family)


def _placed(entry: Entry, commands: list[Command]) -> Entry:
    """Sets who sees a command. Moderators' stay in view, as their role may have none of Discord's rights."""
    permission = min(command.permission for command in commands)
    personal = permission is Permission.ANYONE and not any(command.needs_message for command in commands)
    personal &= not isinstance(entry, app_commands.ContextMenu)
    entry.allowed_contexts = app_commands.AppCommandContext(guild=True, dm_channel=personal)
    entry.allowed_installs = app_commands.AppInstallationType(guild=True)
    if permission is Permission.ADMIN:
        entry.default_permissions = discord.Permissions(manage_guild=True)
    return entry


def _menu(events: BotEvents, command: Command) -> app_commands.ContextMenu:
    async def run(interaction: discord.Interaction, message: discord.Message) -> None:
        invocation = invocation_of(interaction, command.name)
        await answer(interaction, events, invocation, partial(target_message.picked, message))

    return app_commands.ContextMenu(name=command.menu, callback=run)


def _slash(events: BotEvents, command: Command) -> Slash:
    async def run(interaction: discord.Interaction, **values: Any) -> None:
        link = values.pop(_MESSAGE.name) if command.menu else None
        subject = partial(target_message.linked, interaction, link) if link else None
        options = {name: value for name, value in values.items() if value is not None}
        invocation = replace(invocation_of(interaction, command.name), options=options)
        await answer(interaction, events, invocation, subject)

    # The library reads a command's options from its callback's signature.
    message = replace(_MESSAGE, required=command.needs_message)
    arguments = (message, *command.arguments) if command.menu else command.arguments
    parameters = [inspect.Parameter("interaction", inspect.Parameter.POSITIONAL_ONLY)]
    for argument in arguments:
        option = _SuggestedOption if argument.kind in (Kind.CASE, Kind.DURATION) else _Option
        parameters.append(
            inspect.Parameter(
                argument.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=inspect.Parameter.empty if argument.required else None,
                annotation=option(events, command, argument),
            )
        )
    run.__dict__["__signature__"] = inspect.Signature(parameters)
    app_commands.describe(**{each.name: clip(each.description, DESCRIPTION_LIMIT) for each in arguments})(run)
    summary = clip(command.summary, DESCRIPTION_LIMIT)
    slash: Slash = app_commands.Command(name=command.name.split()[-1], description=summary, callback=run)

    @slash.error
    async def explain(interaction: discord.Interaction, error: app_commands.AppCommandError) -> None:
        if isinstance(error, app_commands.CommandSignatureMismatch):
            # A client with an outdated definition left out an option. The bot answers with an example.
            await answer(interaction, events, invocation_of(interaction, command.name))
        else:
            log.error("The command /%s failed.", command.name, exc_info=error)

    return slash

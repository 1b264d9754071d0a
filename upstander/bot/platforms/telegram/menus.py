"""The lists that Telegram offers when someone types "/". They grant nothing: every command checks rights."""

from collections.abc import Sequence

from telegram import (
    Bot,
    BotCommand,
    BotCommandScopeAllChatAdministrators,
    BotCommandScopeAllGroupChats,
    BotCommandScopeAllPrivateChats,
)

from upstander.bot.routing.definition import Command, Permission
from upstander.domain.views.text import clip

DESCRIPTION_LIMIT = 256


async def publish(bot: Bot, commands: Sequence[Command]) -> None:
    listed = [command for command in commands if command.listed]
    scopes = (
        (
            BotCommandScopeAllGroupChats(),
            [command for command in listed if command.permission is Permission.ANYONE],
        ),
        (BotCommandScopeAllChatAdministrators(), listed),
        (BotCommandScopeAllPrivateChats(), [command for command in listed if not command.menu]),
    )
    for scope, offered in scopes:
        await bot.set_my_commands(_menu(offered), scope)


def _menu(commands: Sequence[Command]) -> list[BotCommand]:
    """The menu's entries. A name there has no spaces, so a group of commands is one entry."""
    groups: dict[str, list[Command]] = {}
    for command in commands:
        groups.setdefault(command.name.split()[0], []).append(command)
    return [BotCommand(name, clip(_description(group), DESCRIPTION_LIMIT)) for name, group in groups.items()]


def _description(group: list[Command]) -> str:
    if " " in group[0].name:
        return "Add one of: " + ", ".join(command.name.split()[-1] for command in group)
    return f"{group[0].summary} (as a reply)" if group[0].menu else group[0].summary

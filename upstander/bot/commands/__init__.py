"""Every command, defined once. To add one, put it in a module's `COMMANDS`, and the module here."""

from upstander.bot.commands import (
    browsing,
    deciding,
    guide,
    incidents,
    learning,
    members,
    privacy,
    rules,
    sanctioning,
    sensitivity,
    settings,
    setup,
    stats,
    teaching,
)

COMMANDS = (
    *guide.COMMANDS,
    *setup.COMMANDS,
    *browsing.COMMANDS,
    *deciding.COMMANDS,
    *incidents.COMMANDS,
    *sanctioning.COMMANDS,
    *teaching.COMMANDS,
    *learning.COMMANDS,
    *stats.COMMANDS,
    *members.COMMANDS,
    *privacy.COMMANDS,
    *settings.COMMANDS,
    *sensitivity.COMMANDS,
    *rules.COMMANDS,
)

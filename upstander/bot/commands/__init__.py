"""Every command, defined once. To add one, put it in a module's `COMMANDS`, and the module here."""

from upstander.bot.commands import (
    decisions,
    examples,
    help,
    incidents,
    learning,
    members,
    policy_settings,
    privacy,
    queue,
    sanctions,
    sensitivity,
    settings,
    setup,
    stats,
)

COMMANDS = (
    *help.COMMANDS,
    *setup.COMMANDS,
    *queue.COMMANDS,
    *decisions.COMMANDS,
    *incidents.COMMANDS,
    *sanctions.COMMANDS,
    *examples.COMMANDS,
    *learning.COMMANDS,
    *stats.COMMANDS,
    *members.COMMANDS,
    *privacy.COMMANDS,
    *settings.COMMANDS,
    *sensitivity.COMMANDS,
    *policy_settings.COMMANDS,
)

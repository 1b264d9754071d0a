"""The message that a command is about, picked from its menu or named by a link."""

import re

import discord

from upstander.bot.platforms.base import RefusedError
from upstander.bot.platforms.discord import permissions
from upstander.bot.platforms.discord.errors import Code, ignoring, translated
from upstander.bot.platforms.discord.parse import message_of
from upstander.domain.message import Message

_REFERENCE = re.compile(
    r"(?:(?:https://[a-z.]*discord(?:app)?\.com/channels/[0-9]+/)?(?P<channel>[0-9]{1,20})[/-])?"
    r"(?P<message>[0-9]{1,20})"
)
# One answer for what is missing and what is hidden, so that it gives nothing away.
_NOT_FOUND = (
    "No such message was found in a channel of this server that you can read. "
    "Hold or right-click the message, choose Copy Message Link, and paste that."
)


async def picked(message: discord.Message) -> Message:
    if subject := message_of(message):
        return subject
    raise RefusedError("That message comes from Discord or from a bot. Choose one that a member wrote.")


async def linked(interaction: discord.Interaction, reference: str) -> Message:
    found = _REFERENCE.fullmatch(reference.strip(" <>"))
    if found and interaction.guild and isinstance(interaction.user, discord.Member):
        here = found["channel"] in (None, str(interaction.channel_id))
        place = (
            interaction.channel if here else interaction.guild.get_channel_or_thread(int(found["channel"]))
        )
        if isinstance(place, discord.TextChannel | discord.channel.VocalGuildChannel | discord.Thread) and (
            here or _may_read(interaction.user, place)
        ):
            permissions.require(place, permissions.TO_READ)
            with translated(), ignoring(Code.UNKNOWN_MESSAGE):
                return await picked(await place.fetch_message(int(found["message"])))
    raise RefusedError(_NOT_FOUND)


def _may_read(member: discord.Member, place: permissions.Place) -> bool:
    held = place.permissions_for(member)
    private = isinstance(place, discord.Thread) and place.is_private()
    return held.view_channel and held.read_message_history and (held.manage_threads or not private)

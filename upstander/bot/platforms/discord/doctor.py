"""What `upstander init` and `upstander doctor` ask of Discord. Neither connects to the gateway."""

from collections.abc import Sequence

import discord

from upstander.bot.platforms import Diagnosis
from upstander.bot.platforms.discord import permissions
from upstander.bot.platforms.discord.connection import intent_remedy, signed_in
from upstander.bot.platforms.discord.errors import NOT_IN_SERVER, Code, ignoring, translated
from upstander.config.settings import Settings
from upstander.domain.message import Chat
from upstander.errors import UpstanderError


async def invite_link(settings: Settings) -> str:
    async with signed_in(settings) as client:
        return _invitation(client)


async def diagnose(settings: Settings, chats: Sequence[Chat]) -> list[Diagnosis]:
    try:
        async with signed_in(settings) as client:
            found = [Diagnosis("Discord token", True, f"It belongs to {client.user}.")]
            found += _application(client, settings)
            return found + [await _server(client, chat) for chat in chats]
    except UpstanderError as error:
        return [Diagnosis("Discord token", False, str(error))]


def _invitation(client: discord.Client) -> str:
    asked = discord.Permissions(**dict.fromkeys(permissions.INVITED, True))
    return discord.utils.oauth_url(client.application_id or 0, permissions=asked)


def _application(client: discord.Client, settings: Settings) -> list[Diagnosis]:
    flags = client.application_flags
    intents = {
        "Message Content Intent": flags.gateway_message_content or flags.gateway_message_content_limited
    }
    if settings.discord_members_intent:
        intents["Server Members Intent"] = flags.gateway_guild_members or flags.gateway_guild_members_limited
    found = [
        Diagnosis(f"Discord {name}", on, "It is on." if on else f"It is off. {intent_remedy(name)}")
        for name, on in intents.items()
    ]
    if client.application and client.application.interactions_endpoint_url:
        detail = (
            "Commands and buttons go to a web address, not to this bot. Clear Interactions Endpoint URL "
            "on the General Information page at https://discord.com/developers/applications."
        )
        found.append(Diagnosis("Discord commands", False, detail))
    return found


async def _server(client: discord.Client, chat: Chat) -> Diagnosis:
    problems = [f"{NOT_IN_SERVER} {_invitation(client)}"]
    try:
        with translated(), ignoring(Code.UNKNOWN_GUILD, Code.MISSING_ACCESS):
            guild = await client.fetch_guild(int(chat.id), with_counts=False)
            # What the gateway would have filled in.
            guild._add_member(await guild.fetch_member(client.user.id if client.user else 0))
            for channel in await guild.fetch_channels():
                guild._add_channel(channel)
            problems = permissions.problems_in(guild)
    except UpstanderError as error:
        problems = [str(error)]
    detail = " ".join(problems) or "The bot has the permissions that it needs."
    return Diagnosis(f"Discord server {chat}", not problems, detail)

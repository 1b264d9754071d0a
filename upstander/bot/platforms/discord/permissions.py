"""What the bot and members may do. It is checked before a request, since Discord bans for many refusals."""

import discord

from upstander.bot.platforms.base import RefusedError
from upstander.bot.platforms.discord.parse import member_of
from upstander.domain.community import MemberRights

Place = discord.abc.GuildChannel | discord.Thread

# As Discord's settings name them.
NAMES = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "embed_links": "Embed Links",
    "attach_files": "Attach Files",
    "read_message_history": "Read Message History",
    "manage_messages": "Manage Messages",
    "moderate_members": "Timeout Members (Moderate Members)",
    "ban_members": "Ban Members",
    "manage_channels": "Manage Channels",
    "manage_threads": "Manage Threads",
}
TO_READ = ("view_channel", "read_message_history")
TO_POST = ("view_channel", "send_messages", "embed_links")
TO_POST_CARDS = (*TO_POST, "attach_files")
TO_REMOVE = ("view_channel", "manage_messages")
LEAST = (
    *TO_POST_CARDS,
    "send_messages_in_threads",
    "read_message_history",
    "manage_messages",
    "moderate_members",
)

_CHANNELS_NAMED = 5


def lacking(where: Place | discord.Guild, needed: tuple[str, ...]) -> list[str]:
    if isinstance(where, discord.Guild):
        held = where.me.guild_permissions
    elif isinstance(where, discord.Thread) and where.parent is None:
        held = discord.Permissions.none()
    else:
        held = where.permissions_for(where.guild.me)
    if isinstance(where, discord.Thread):
        held.send_messages = held.send_messages_in_threads
    if "view_channel" in needed and not held.view_channel:
        return [NAMES["view_channel"]]
    return [NAMES[name] for name in needed if not getattr(held, name)]


def require(where: Place | discord.Guild, needed: tuple[str, ...]) -> None:
    if missing := lacking(where, needed):
        raise RefusedError(_remedy(missing, [] if isinstance(where, discord.Guild) else [where]))


def require_above(member: discord.Member) -> None:
    if member.id == member.guild.owner_id:
        raise RefusedError("Discord lets nobody sanction the server's owner.")
    if member.top_role >= member.guild.me.top_role:
        raise RefusedError(
            f"{member.display_name} has a role as high as the bot's, or higher. "
            "Drag the bot's role above theirs in Server Settings > Roles."
        )


def require_private(mod_channel: discord.TextChannel) -> None:
    """Roles let in by name are the admin's choice. One that sees every channel may be every member's."""
    for role in mod_channel.guild.roles:
        trusted = (
            role.is_bot_managed()
            or _moderates(role.permissions)
            or mod_channel.overwrites_for(role).view_channel
        )
        if mod_channel.permissions_for(role).view_channel and (role.is_default() or not trusted):
            raise RefusedError(
                f"Ordinary members ({role.name}) can read #{mod_channel.name}, and cards hold private "
                "matters. Make a private channel, add the bot and your moderators to it, and run /setup "
                "there."
            )


def rights_of(member: discord.Member) -> MemberRights:
    held = member.guild_permissions
    return MemberRights(
        member_of(member),
        rank=member.top_role.position,
        moderator=_moderates(held),
        admin=held.manage_guild,
        owner=member.id == member.guild.owner_id,
        may_ban=held.ban_members,
    )


def problems_in(guild: discord.Guild) -> list[str]:
    """A channel that is hidden from the bot is no problem: that is how a server keeps it out."""
    everywhere = lacking(guild, ("read_message_history", "manage_messages", "moderate_members"))
    found = [_remedy(everywhere, [])] if everywhere else []
    places: list[Place] = [*guild.text_channels, *guild.forums]
    watched = [place for place in places if not lacking(place, ("view_channel",))]
    if not watched:
        found.append(_remedy([NAMES["view_channel"]], []))
    for name in ("read_message_history", "manage_messages"):
        denied = [place for place in watched if lacking(place, (name,))]
        if denied and NAMES[name] not in everywhere:
            found.append(_remedy([NAMES[name]], denied))
    return found


def _moderates(held: discord.Permissions) -> bool:
    rights = (held.manage_messages, held.moderate_members, held.ban_members, held.manage_guild)
    return held.administrator or any(rights)


def _remedy(missing: list[str], places: list[Place]) -> str:
    what = f"the {' and '.join(missing)} permission{'s' if len(missing) > 1 else ''}"
    if not places:
        return f"The bot lacks {what}. Grant that to its role in Server Settings > Roles."
    names = ", ".join(f"#{place.name}" for place in places[:_CHANNELS_NAMED])
    more = f" and {len(places) - _CHANNELS_NAMED} more" if len(places) > _CHANNELS_NAMED else ""
    return (
        f"The bot lacks {what} in {names}{more}. "
        "Grant that to its role, in Server Settings > Roles or in Edit Channel > Permissions."
    )

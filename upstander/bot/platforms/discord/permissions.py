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
    "manage_nicknames": "Manage Nicknames",
    "mention_everyone": "Mention @everyone, @here and All Roles",
    "manage_guild": "Manage Server",
    "view_audit_log": "View Audit Log",
    "connect": "Connect",
}
TO_READ = ("view_channel", "read_message_history")
TO_POST = ("view_channel", "send_messages", "embed_links")
TO_POST_CARDS = (*TO_POST, "attach_files")
TO_REMOVE = ("view_channel", "manage_messages")
# What is off without each permission.
ESSENTIAL = {
    "read_message_history": "catching up after a gap",
    "manage_messages": "removing messages",
    "moderate_members": "timeouts",
}
OPTIONAL = {
    "ban_members": "Bans",
    "manage_nicknames": "Resetting nicknames",
    "manage_channels": "Slowing a channel",
    "manage_threads": "Reading private threads, and slowing a thread",
    "manage_guild": "Counting what AutoMod blocks",
    "view_audit_log": "Noticing that a timeout was lifted by hand",
}
# The other optional ones would let a stolen token wreck a server, or read what the bot has no need of.
INVITED = (
    *TO_POST_CARDS,
    *ESSENTIAL,
    "send_messages_in_threads",
    "ban_members",
    "manage_nicknames",
    "mention_everyone",
)

# Discord's name for any channel that the bot cannot view.
_HIDDEN = "___hidden___"
_CHANNELS_NAMED = 5


def lacking(where: Place | discord.Guild, needed: tuple[str, ...]) -> list[str]:
    """Names those of the permissions that the bot does not have in a place."""
    if isinstance(where, discord.channel.VocalGuildChannel) and "read_message_history" in needed:
        needed = (*needed, "connect")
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
    """Refuses a channel that ordinary members can read. A role let in by name is the admin's choice."""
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
        # Roles can share a position, and then rank by id.
        rank=member.guild.roles.index(member.top_role),
        moderator=_moderates(held),
        admin=held.manage_guild,
        owner=member.id == member.guild.owner_id,
        may_ban=held.ban_members,
    )


def problems_in(guild: discord.Guild) -> list[str]:
    """Lists what stops the bot from moderating. Hiding a channel is how a server keeps it out of one."""
    everywhere = lacking(guild, tuple(ESSENTIAL))
    off = " and ".join(feature for name, feature in ESSENTIAL.items() if NAMES[name] in everywhere)
    found = [f"Off: {off}. {_remedy(everywhere, [])}"] if everywhere else []
    places: list[Place] = [*guild.text_channels, *guild.forums]
    watched = [place for place in places if not lacking(place, ("view_channel",))]
    if not watched:
        found.append(_remedy([NAMES["view_channel"]], []))
    for name in ("read_message_history", "manage_messages"):
        denied = [place for place in watched if lacking(place, (name,))]
        if denied and NAMES[name] not in everywhere:
            found.append(f"Off in places: {ESSENTIAL[name]}. {_remedy([NAMES[name]], denied)}")
    return found


def features_off(guild: discord.Guild) -> dict[str, str]:
    off = {feature: f"needs {NAMES[name]}" for name, feature in OPTIONAL.items() if lacking(guild, (name,))}
    vocal: list[Place] = [*guild.voice_channels, *guild.stage_channels]
    if closed := [place for place in vocal if NAMES["connect"] in lacking(place, TO_READ)]:
        off["Catching up with voice channels' chat"] = f"needs Connect in {_listed(closed)}"
    return off


def ping_problem(guild: discord.Guild, place: Place | None, role: discord.Role) -> str:
    if role.mentionable or not (missing := lacking(place or guild, ("mention_everyone",))):
        return ""
    return (
        f"The role {role.name} is on call, but cannot be pinged. {_remedy(missing, [place] if place else [])}"
    )


def _moderates(held: discord.Permissions) -> bool:
    rights = (held.manage_messages, held.moderate_members, held.ban_members, held.manage_guild)
    return held.administrator or any(rights)


def _remedy(missing: list[str], places: list[Place]) -> str:
    what = f"the {' and '.join(missing)} permission{'s' if len(missing) > 1 else ''}"
    if not places:
        return f"The bot lacks {what}. Grant that to its role in Server Settings > Roles."
    return (
        f"The bot lacks {what} in {_listed(places)}. "
        "Grant that to its role, in Server Settings > Roles or in Edit Channel > Permissions."
    )


def _listed(places: list[Place]) -> str:
    names = (
        "a channel hidden from it" if place.name == _HIDDEN else f"#{place.name}"
        for place in places[:_CHANNELS_NAMED]
    )
    more = f" and {len(places) - _CHANNELS_NAMED} more" if len(places) > _CHANNELS_NAMED else ""
    return ", ".join(names) + more

"""/setup, which chooses the mod channel where cards go, and /mode."""

from dataclasses import replace

from upstander.bot.cases import notify
from upstander.bot.commands.help import mode_of
from upstander.bot.commands.policy import change_policy
from upstander.bot.context import CommunityTx
from upstander.bot.platforms.base import Platform
from upstander.bot.routing.context import CommandContext, CommandError, permission_of, rights_in
from upstander.bot.routing.definition import Argument, Audience, Command, Kind, Permission
from upstander.config.policy import Mode, Policy
from upstander.domain.community import Community
from upstander.domain.message import Member, Sender
from upstander.domain.views.view import Block, Button, Fact, Tone, View, say

WRITERS_CHECKED = 30


def greeting(platform: Platform) -> View:
    where = "here" if platform.uses_mod_group else "in a channel that only moderators can read"
    return View(
        "Upstander is here",
        (
            "It looks for bullying and shows it to moderators. It removes nothing until an admin says so.",
            f"To begin, an admin runs /setup {where}. Anyone can use /help and /privacy.",
        ),
    )


async def setup(ctx: CommandContext, code: str = "") -> View:
    if ctx.invocation.chat is None or ctx.invocation.channel is None:
        raise CommandError("Run /setup in the server or group that the bot is to moderate.")
    if not ctx.platform.uses_mod_group:
        return await _set_mod_channel(ctx, ctx.community, ctx.invocation.channel.id)
    if ctx.caller.member.kind is not Sender.PERSON:
        raise CommandError(
            "The same named admin must be in both groups. Stop posting anonymously, and run /setup again."
        )
    if code:
        return await _link(ctx, code)
    if not ctx.inside:
        return await _set_mod_channel(ctx, ctx.community, ctx.community.mod_channel)
    issued = await ctx.write(lambda tx: tx.store.tickets.issue_code(_holder(ctx), tx.community.id, tx.now))
    steps = (
        "Cards go to a separate, private group for moderators. Make one, add this bot to it, and send "
        "this there within ten minutes. It works once, and only for you."
    )
    blocks = (steps, f"/setup {issued}", *await _problems(ctx, ctx.community))
    return View(f"Where should cards about {ctx.community.chat} go?", blocks)


async def mode(ctx: CommandContext, mode: str = "") -> View:
    if not mode:
        return say(
            Fact("Mode", mode_of(ctx.community.policy)), "To change it: /mode review or /mode enforce."
        )
    await change_policy(
        ctx, f"Mode: {mode}.", lambda policy: policy.changed(mode=Mode(mode), enforcing_since=ctx.now)
    )
    problems = await _problems(ctx, ctx.community) if mode == Mode.ENFORCE else []
    return say(Fact("The mode is now", mode_of(ctx.community.policy.changed(mode=Mode(mode)))), *problems)


async def _link(ctx: CommandContext, code: str) -> View:
    """Makes this chat the mod channel of the community that the code was issued in."""
    here, caller = ctx.invocation.chat, ctx.caller.member
    assert here

    def find(tx: CommunityTx) -> Community | None:
        return tx.store.communities.get(tx.store.tickets.peek(code, _holder(ctx), int, tx.now) or 0)

    community = await ctx.read(find)
    if (
        community is None
        or permission_of(await rights_in(community, ctx.platform, caller)) < Permission.ADMIN
    ):
        raise CommandError(
            "That code is not yours, was used, or has lapsed. Run /setup in the group for a new one."
        )
    if community.chat.id == here.id:
        raise CommandError(
            "Members would read the cards here. Send the code in a separate, private group for moderators."
        )
    if ctx.inside and (ctx.community.mod_channel or ctx.community.policy != Policy()):
        raise CommandError(
            "The bot moderates this group, so members would read the cards. Use a private group."
        )
    if permission_of(await ctx.platform.member_rights(here, caller)) < Permission.ADMIN:
        raise CommandError("Only an admin of both groups can link them.")
    if ctx.inside and await _has_ordinary_members(ctx, community):
        raise CommandError(
            f"Someone who writes here is no moderator of {community.chat}, and would read its cards. "
            "Remove them from this group, or use a new one."
        )
    return await _set_mod_channel(ctx, community, here.id, code)


async def _has_ordinary_members(ctx: CommandContext, community: Community) -> bool:
    """Whether a non-moderator is in this group, going by who has written, since a bot cannot list members."""
    authors = await ctx.read(lambda tx: tx.store.verdicts.authors(tx.community.id, WRITERS_CHECKED))
    for member in (Member(author) for author in authors if author.isdecimal()):
        moderates = permission_of(await rights_in(community, ctx.platform, member)) >= Permission.MODERATOR
        if not moderates and await ctx.member_rights(member):
            return True
    return False


async def _set_mod_channel(
    ctx: CommandContext, community: Community, mod_channel: str, code: str = ""
) -> View:
    def settle_in(tx: CommunityTx) -> None:
        store = tx.store
        if code and not store.tickets.redeem(code, _holder(ctx), int, tx.now):
            raise CommandError(
                "That code was used just now. Run /setup in the moderated group for a new one."
            )
        if code:
            store.communities.retire(community.chat.platform, mod_channel, tx.now)
        store.communities.update(
            community.id,
            mod_channel=mod_channel,
            mod_channel_problem="",
            setup_admin=ctx.caller.member.id,
            left_at=None,
        )
        tx = replace(tx, community=store.communities.lock(community.id) or community)
        ctx.record(tx, f"Cards go to {ctx.invocation.channel}.")
        notify.fill(tx)

    await ctx.platform.check_mod_channel(community.chat, mod_channel)
    await ctx.write(settle_in)
    problems, on_call = await _problems(ctx, community), community.policy.on_call
    ask = "nobody yet. Who should be pinged for threats, reports and members at risk? Press the button, "
    ask += "or name someone with /settings oncall."
    return View(
        f"Cards for {community.chat} will come here",
        (
            Fact("Mode", mode_of(community.policy)),
            *(problems or ["The bot has the permissions that it needs."]),
            Fact("On call", on_call.name or on_call.id if on_call else ask),
            "Try /check, and see /settings. /mode enforce lets the bot remove the clearest abuse.",
        ),
        () if on_call else (Button("Put me on call", community.id, "oncall_me", Tone.GOOD),),
        tone=Tone.WARNING if problems else Tone.GOOD,
    )


async def _problems(ctx: CommandContext, community: Community) -> list[Block]:
    return [Fact("To fix", problem) for problem in await ctx.platform.problems(community.chat)]


def _holder(ctx: CommandContext) -> str:
    return f"setup:{ctx.invocation.platform}:{ctx.caller.member.id}"


COMMANDS = (
    Command(
        "setup",
        "Choose the private place where cards go, and check the bot's permissions",
        Permission.ADMIN,
        setup,
        (
            Argument(
                "code", "Only on Telegram: the code that links a moderators' group", Kind.WORD, required=False
            ),
        ),
        "/setup",
        Audience.EVERYONE,
    ),
    Command(
        "mode",
        "Cards only (review), or also remove the clearest abuse (enforce)",
        Permission.ADMIN,
        mode,
        (Argument("mode", "The new mode", Kind.WORD, required=False, choices=tuple(m.value for m in Mode)),),
        "/mode enforce",
        Audience.EVERYONE,
    ),
)

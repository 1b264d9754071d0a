"""/setup, which chooses the desk where cards go, and /mode."""

from dataclasses import replace

from upstander.bot.cases import notify
from upstander.bot.commands.help import mode_of
from upstander.bot.commands.policy import change_policy
from upstander.bot.context import Work
from upstander.bot.platforms.base import Platform
from upstander.bot.routing.context import Call, CommandError, right_of, standing_in
from upstander.bot.routing.definition import Argument, Audience, Command, Kind, Right
from upstander.config.policy import Mode, Policy
from upstander.domain.community import Community
from upstander.domain.message import Member, Sender
from upstander.domain.views.view import Block, Fact, Tone, View, say

WRITERS_CHECKED = 30


def greeting(platform: Platform) -> View:
    where = "here" if platform.links_by_code else "in a channel that only moderators can read"
    return View(
        "Upstander is here",
        (
            "It looks for bullying and shows it to moderators. It removes nothing until an admin says so.",
            f"To begin, an admin runs /setup {where}. Anyone can use /help and /privacy.",
        ),
    )


async def setup(call: Call, code: str = "") -> View:
    if call.invocation.chat is None or call.invocation.channel is None:
        raise CommandError("Run /setup in the server or group that the bot is to moderate.")
    if not call.platform.links_by_code:
        return await _set_desk(call, call.community, call.invocation.channel.id)
    if call.caller.member.kind is not Sender.PERSON:
        raise CommandError(
            "The same named admin must be in both groups. Stop posting anonymously, and run /setup again."
        )
    if code:
        return await _link(call, code)
    if not call.inside:
        return await _set_desk(call, call.community, call.community.desk)
    issued = await call.write(
        lambda work: work.store.tickets.issue(_holder(call), work.community.id, work.now)
    )
    steps = (
        "Cards go to a separate, private group for moderators. Make one, add this bot to it, and send "
        "this there within ten minutes. It works once, and only for you."
    )
    blocks = (steps, f"/setup {issued}", *await _problems(call, call.community))
    return View(f"Where should cards about {call.community.chat} go?", blocks)


async def mode(call: Call, mode: str = "") -> View:
    if not mode:
        return say(
            Fact("Mode", mode_of(call.community.policy)), "To change it: /mode review or /mode enforce."
        )
    await change_policy(
        call, f"Mode: {mode}.", lambda policy: policy.changed(mode=Mode(mode), enforcing_since=call.now)
    )
    problems = await _problems(call, call.community) if mode == Mode.ENFORCE else []
    return say(Fact("The mode is now", mode_of(call.community.policy.changed(mode=Mode(mode)))), *problems)


async def _link(call: Call, code: str) -> View:
    """This chat becomes the desk of the community that the code was issued in."""
    here, caller = call.invocation.chat, call.caller.member
    assert here

    def find(work: Work) -> Community | None:
        return work.store.communities.get(work.store.tickets.peek(code, _holder(call), int, work.now) or 0)

    community = await call.read(find)
    if community is None or right_of(await standing_in(community, call.platform, caller)) < Right.ADMIN:
        raise CommandError(
            "That code is not yours, was used, or has lapsed. Run /setup in the group for a new one."
        )
    if community.chat.id == here.id:
        raise CommandError(
            "Members would read the cards here. Send the code in a separate, private group for moderators."
        )
    if call.inside and (call.community.desk or call.community.policy != Policy()):
        raise CommandError(
            "The bot moderates this group, so members would read the cards. Use a private group."
        )
    if right_of(await call.platform.standing(here, caller)) < Right.ADMIN:
        raise CommandError("Only an admin of both groups can link them.")
    if call.inside and await _has_ordinary_members(call, community):
        raise CommandError(
            f"Someone who writes here is no moderator of {community.chat}, and would read its cards. "
            "Remove them from this group, or use a new one."
        )
    return await _set_desk(call, community, here.id, code)


async def _has_ordinary_members(call: Call, community: Community) -> bool:
    """A bot cannot list a group's members, so it goes by those it has heard there."""
    authors = await call.read(lambda work: work.store.verdicts.authors(work.community.id, WRITERS_CHECKED))
    for member in (Member(author) for author in authors if author.isdecimal()):
        moderates = right_of(await standing_in(community, call.platform, member)) >= Right.MODERATOR
        if not moderates and await call.standing(member):
            return True
    return False


async def _set_desk(call: Call, community: Community, desk: str, code: str = "") -> View:
    def settle_in(work: Work) -> None:
        store = work.store
        if code and not store.tickets.redeem(code, _holder(call), int, work.now):
            raise CommandError(
                "That code was used just now. Run /setup in the moderated group for a new one."
            )
        if code:
            store.communities.retire(community.chat.platform, desk, work.now)
        store.communities.update(
            community.id, desk=desk, desk_problem="", keeper=call.caller.member.id, left_at=None
        )
        work = replace(work, community=store.communities.lock(community.id) or community)
        call.record(work, f"Cards go to {call.invocation.channel}.")
        notify.fill(work)

    await call.platform.check_desk(community.chat, desk)
    await call.write(settle_in)
    problems = await _problems(call, community)
    return View(
        f"Cards for {community.chat} will come here",
        (
            Fact("Mode", mode_of(community.policy)),
            *(problems or ["The bot has the permissions that it needs."]),
            "Try /check, and see /settings. /mode enforce lets the bot remove the clearest abuse.",
        ),
        tone=Tone.WARNING if problems else Tone.GOOD,
    )


async def _problems(call: Call, community: Community) -> list[Block]:
    return [Fact("To mend", problem) for problem in await call.platform.problems(community.chat)]


def _holder(call: Call) -> str:
    return f"setup:{call.invocation.platform}:{call.caller.member.id}"


COMMANDS = (
    Command(
        "setup",
        "Choose the private place where cards go, and check the bot's permissions",
        Right.ADMIN,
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
        Right.ADMIN,
        mode,
        (Argument("mode", "The new mode", Kind.WORD, required=False, choices=tuple(m.value for m in Mode)),),
        "/mode enforce",
        Audience.EVERYONE,
    ),
)

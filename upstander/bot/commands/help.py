"""/help and /status."""

from upstander.bot.cards.format import sensitivity_of
from upstander.bot.context import CommunityTx
from upstander.bot.pipeline.inbox import PICTURES, TEXT, downloads
from upstander.bot.routing.context import CommandContext, permission_of
from upstander.bot.routing.definition import Audience, Command, Permission
from upstander.config.policy import Mode, Policy
from upstander.domain.community import day_in
from upstander.domain.retraining import Level, level_of
from upstander.domain.views.text import count, spell_duration
from upstander.domain.views.view import Block, Fact, Tone, View

MODES = {
    Mode.REVIEW: "review (moderators get cards, and the bot removes nothing by itself)",
    Mode.ENFORCE: "enforce (the clearest abuse is removed at once, and moderators get cards)",
}
LEVELS = {
    Level.SCORES: "scores (from decisions and your own examples, not from members' words)",
    Level.CONTENT: "content (from decisions, and the words and pictures of judged messages)",
}
TEACHING = (
    "Deciding a card, /flag, /label and /teach each give it a label. It learns from them all every week, "
    "or at once with /retrain, and /models says what it learnt."
)
NOBODY_ON_CALL = "Nobody is on call, so threats and concerns ping nobody. An admin can use /settings oncall."


def mode_of(policy: Policy) -> str:
    """Describes the mode, with the channels that have the other one."""
    others = [own.name or id for id, own in policy.channels.items() if own.mode not in (None, policy.mode)]
    exceptions = f", except in {', '.join(others)}: see /settings show" if others else ""
    return MODES[policy.mode] + exceptions


async def show_help(ctx: CommandContext) -> View:
    """Lists what the caller can do; outside any community, where no rights are known, everything."""
    permission = permission_of(ctx.caller) if ctx.community.id else Permission.ADMIN
    listed = [
        one for one in ctx.commands if one.listed and one.permission <= permission and " " not in one.name
    ]
    blocks: list[Block] = []
    for needed, heading in (
        (Permission.ANYONE, "For everyone"),
        (Permission.MODERATOR, "For moderators"),
        (Permission.ADMIN, "For admins"),
    ):
        if theirs := [f"/{one.name}: {one.summary}" for one in listed if one.permission is needed]:
            blocks += [Fact(heading, ""), *theirs]
    if permission >= Permission.MODERATOR:
        blocks.append(Fact("Teaching the bot", TEACHING))
    return View("Upstander helps moderators to stop bullying", tuple(blocks))


async def status(ctx: CommandContext) -> View:
    community, policy = ctx.community, ctx.community.policy
    problems = await ctx.platform.problems(community.chat)
    if not community.mod_channel:
        problems.append("Cards have nowhere to go yet. An admin can run /setup.")
    elif community.mod_channel_problem:
        problems.append(f"Cards cannot be posted. {community.mod_channel_problem}")

    if community.mod_channel and not policy.on_call:
        problems.append(NOBODY_ON_CALL)
    elif on_call := policy.on_call:
        problems += filter(
            None, [await ctx.platform.ping_problem(community.chat, community.mod_channel, on_call.id)]
        )
    off = [
        f"{feature}: {need}" for feature, need in (await ctx.platform.features_off(community.chat)).items()
    ]
    problems += _stalls(ctx)

    def figures(tx: CommunityTx) -> list[Block]:
        today, model = (
            tx.store.totals.since(community.id, day_in(policy, tx.now)),
            tx.store.models.get(community.model_id),
        )
        learnt = f"version {model.number} of this community's own" if model else "the base model alone"
        facts: list[Block] = [
            Fact("Sensitivity", sensitivity_of(policy.thresholds)),
            Fact("Today", f"{count(today['messages'], 'message')} checked, {today['flagged']:,} flagged"),
            Fact("Open cases", f"{tx.store.cases.queue_length(community.id):,}"),
            Fact("Model", f"{learnt}, with {count(tx.store.labels.count(community.id), 'label')} kept"),
        ]
        for name, number in (
            ("Judged by the quick scorer alone, under overload", today["hurried"]),
            ("Pictures that could not be judged", today["unread"]),
            ("Actions waiting", tx.store.outbox.pending(community.id)),
        ):
            facts += [Fact(name, f"{number:,}")] if number else []
        return facts

    more: list[Block] = (
        ["Ask in the moderators' group, or in private, for the figures."]
        if ctx.public
        else await ctx.read(figures)
    )
    return View(
        f"Upstander in {community.chat}",
        (
            Fact("Mode", mode_of(policy)),
            Fact("Learning", LEVELS[level_of(community, ctx.settings)]),
            *more,
            *(Fact("To fix", problem) for problem in problems),
            *([Fact("Off until the bot is granted more", "")] if off else []),
            *off,
        ),
        tone=Tone.WARNING if problems else Tone.GOOD,
    )


def _stalls(ctx: CommandContext) -> list[str]:
    stalled = ctx.services.watchdog.stalled()
    work = {TEXT: "message has been checked", PICTURES: "picture has been read"}
    work[downloads(ctx.platform.name)] = "picture has been downloaded"
    return [
        f"No {done} for {spell_duration(stalled[queue])}, though some are waiting. "
        "If this lasts, tell whoever runs the bot."
        for queue, done in work.items()
        if queue in stalled
    ]


COMMANDS = (
    Command("help", "List what you can do", Permission.ANYONE, show_help, audience=Audience.EVERYONE),
    Command(
        "status",
        "What the bot is doing, and what needs fixing",
        Permission.MODERATOR,
        status,
        audience=Audience.EVERYONE,
    ),
)

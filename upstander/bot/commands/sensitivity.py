"""How readily the bot flags, everywhere or in one channel."""

from upstander.bot.cards.format import sensitivity_of
from upstander.bot.commands.policy import STATE, change_policy, setting
from upstander.bot.context import CommunityTx
from upstander.bot.routing.arguments import misused
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.config.policy import LOWEST_THRESHOLD, ChannelPolicy, Mode, Policy
from upstander.config.thresholds import PRESETS, Thresholds
from upstander.config.units import WEEK
from upstander.domain.message import Channel
from upstander.domain.verdict import CATEGORIES
from upstander.domain.views.text import count
from upstander.domain.views.view import Fact, View, say

MOST_CHANNELS = 200
CHANNEL_RULES: dict[str, dict[str, object]] = {
    **{mode.value: {"mode": mode} for mode in Mode},
    **{name: {"thresholds": preset} for name, preset in PRESETS.items()},
    "exempt": {"exempt": True},
    "moderated": {"exempt": False},
    "reset": {"mode": None, "thresholds": None, "exempt": None},
}
REVIEW = Argument("review", "The score from which a message gets a card", Kind.NUMBER)
REMOVE = Argument("remove", "The score from which enforce mode removes it", Kind.NUMBER)


async def sensitivity(ctx: CommandContext, preset: str = "") -> View:
    if preset:
        return await _apply(ctx, PRESETS[preset])
    previews = [await _preview(ctx, thresholds) for thresholds in PRESETS.values()]
    return View(
        "What each preset would have caught in the last seven days",
        (*previews, Fact("In force", sensitivity_of(ctx.community.policy.thresholds))),
        tuple(ctx.button(name.title(), f"settings sensitivity {name}") for name in PRESETS),
    )


async def thresholds(ctx: CommandContext, review: float, remove: float) -> View:
    """Previews thresholds, since a slip of one digit could remove half of what members say."""
    wanted = _checked(review, remove)
    apply = ctx.button("Apply", f"thresholds {round(wanted.review * 1000)} {round(wanted.remove * 1000)}")
    previews = (
        await _preview(ctx, wanted),
        "In force now:",
        await _preview(ctx, ctx.community.policy.thresholds),
    )
    return View("What that would have caught in the last seven days", previews, (apply,))


async def apply_thresholds(ctx: CommandContext, review: float, remove: float) -> View:
    return await _apply(ctx, _checked(review / 1000, remove / 1000))


async def category(ctx: CommandContext, category: str, state: str) -> View:
    def switch(policy: Policy) -> Policy:
        off = policy.categories_off - {category} | ({category} if state == "off" else set())
        return policy.changed(categories_off=off)

    return await change_policy(ctx, f"Flagging of {category.replace('_', ' ')}: {state}.", switch)


async def channel(ctx: CommandContext, rule: str, channel: Channel | None = None) -> View:
    place = channel or (ctx.invocation.channel if ctx.inside else None)
    if place is None:
        raise CommandError("Give this command in the channel or topic that it is for.")

    def override(policy: Policy) -> Policy:
        own = policy.channels.get(place.id, ChannelPolicy()).model_copy(
            update={**CHANNEL_RULES[rule], "name": place.name}
        )
        channels = {
            id: kept
            for id, kept in (policy.channels | {place.id: own}).items()
            if kept != ChannelPolicy(name=kept.name)
        }
        if len(channels) > MOST_CHANNELS:
            raise CommandError(
                f"At most {MOST_CHANNELS} channels can have their own settings. Reset one first."
            )
        since = ctx.now if rule == Mode.ENFORCE else policy.enforcing_since
        return policy.changed(channels=channels, enforcing_since=since)

    advice = [] if rule == "reset" else ["/settings channel reset takes that back."]
    return await change_policy(ctx, f"In {place}, and its threads or topics: {rule}.", override, *advice)


def _checked(review: float, remove: float) -> Thresholds:
    if not LOWEST_THRESHOLD <= review <= remove <= 1:
        raise misused(_THRESHOLDS, f"Give two scores from {LOWEST_THRESHOLD} to 1, the lower one first.")
    return Thresholds(round(review, 3), round(remove, 3))


async def _apply(ctx: CommandContext, thresholds: Thresholds) -> View:
    changed = await change_policy(
        ctx,
        f"Sensitivity: {sensitivity_of(thresholds)}.",
        lambda policy: policy.changed(thresholds=thresholds),
    )
    return say(*changed.blocks, Fact("Over the last seven days", (await _preview(ctx, thresholds)).value))


async def _preview(ctx: CommandContext, thresholds: Thresholds) -> Fact:
    def caught(tx: CommunityTx) -> list[int]:
        scores = (thresholds.review, thresholds.remove)
        return [tx.store.verdicts.scoring(tx.community.id, score, tx.now - WEEK) for score in scores]

    flagged, removed = await ctx.read(caught)
    return Fact(
        sensitivity_of(thresholds), f"{count(flagged, 'message')} flagged, {removed:,} of them for removal"
    )


_THRESHOLDS = setting(
    "thresholds", "Preview exact thresholds, and apply them", thresholds, "0.4 0.95", REVIEW, REMOVE
)
COMMANDS = (
    setting(
        "sensitivity",
        "Choose a preset; with none, preview what each would have caught",
        sensitivity,
        "strict",
        Argument("preset", "The preset", Kind.WORD, required=False, choices=tuple(PRESETS)),
    ),
    _THRESHOLDS,
    Command(
        "thresholds",
        "Apply previewed thresholds",
        Permission.ADMIN,
        apply_thresholds,
        (REVIEW, REMOVE),
        listed=False,
    ),
    setting(
        "category",
        "Switch a kind of abuse on or off",
        category,
        "profanity on",
        Argument("category", "The kind", Kind.WORD, choices=CATEGORIES),
        STATE,
    ),
    setting(
        "channel",
        "Give a channel, with its threads, its own mode or sensitivity, or exempt it",
        channel,
        "exempt",
        Argument("rule", "What differs there", Kind.WORD, choices=tuple(CHANNEL_RULES)),
        Argument("channel", "The channel, if not this one", Kind.CHANNEL, required=False),
    ),
)

"""Trying the bot on a text, and teaching it: /check, /flag and /teach."""

from upstander.bot.cards.format import spoken
from upstander.bot.cases import authority
from upstander.bot.commands.cases import card_button
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.classifiers.text.normalise import text_digest
from upstander.config.policy import Mode
from upstander.config.thresholds import DEFAULT_THRESHOLDS, Decision
from upstander.domain.assessment import Basis
from upstander.domain.label import DISTRESS, Content, Label, Origin
from upstander.domain.message import ManualReport, QueuedMessage, Sender
from upstander.domain.verdict import ABUSE_CATEGORIES, is_serious
from upstander.domain.views.text import clip
from upstander.domain.views.view import Block, Fact, Quote, Tone, View, say

_LABELS = ("abusive", "ok", DISTRESS, *ABUSE_CATEGORIES)
LABEL = Argument(
    "label", "Abusive, ok, a writer in distress, or the kind of harm", Kind.WORD, choices=_LABELS
)
EXAMPLE = Argument("text", "A sentence of your own, not a member's", Kind.TEXT)


async def check(ctx: CommandContext, text: str) -> View:
    def score_text(tx: CommunityTx) -> View:
        scorer = ctx.services.scorer
        assessment = scorer.score_text(tx.store, tx.community, text)
        worst, thresholds = assessment.worst, assessment.rules.thresholds
        removal = (
            "be removed"
            if assessment.rules.mode is Mode.ENFORCE
            else "get a card, and be removed in enforce mode"
        )
        fate = {
            Decision.ALLOW: "be allowed",
            Decision.REVIEW: "get a card for review",
            Decision.REMOVE: removal,
        }
        blocks: list[Block] = [
            Quote("", clip(text, 300)),
            Fact("It would", fate[assessment.decision]),
            Fact(
                "Score",
                f"{worst.score:.2f} (review from {thresholds.review:g}, removal from {thresholds.remove:g})",
            ),
        ]
        if worst.basis is not Basis.MODEL:
            blocked = worst.basis is Basis.BLOCKED_WORD
            blocks.append(
                Fact("Why", "it holds a blocked word" if blocked else "a moderator has judged the same words")
            )
        elif assessment.decision is not Decision.ALLOW:
            blocks.append(Fact("Kind", spoken(worst.category)))
            if words := scorer.explainer(tx.store, tx.community)(text):
                blocks.append(Fact("Why", f"these words weighed most: {', '.join(words)}"))
        if assessment.at_risk:
            blocks.append("Moderators would be told that the writer may be at risk.")
        return say(*blocks)

    return await ctx.read(score_text)


async def flag(ctx: CommandContext, reason: str = "") -> View:
    assert ctx.subject
    if ctx.subject.author.kind is Sender.COMMUNITY:
        raise CommandError("That was posted in the name of the community itself. An admin can delete it.")
    authority.require_above(await ctx.moderator_over([ctx.subject.author]), ctx.subject.author)
    # Writing nothing still refuses a command that the platform delivers twice.
    await ctx.write(lambda tx: None)
    await ctx.services.intake.enqueue(
        [QueuedMessage(ctx.subject, ctx.now, ManualReport(ctx.caller.member, reason, upheld=True))]
    )
    return say(
        "The message is marked abusive: it will be removed, with a strike, and the bot learns from it. "
        "/undo takes that back."
    )


async def teach(ctx: CommandContext, label: str, text: str) -> View:
    return await ctx.write(lambda tx: _keep(ctx, tx, label, text))


async def example(ctx: CommandContext, case: int, text: str) -> View:
    code = await ctx.write(lambda tx: tx.store.tickets.issue_code(_holder(ctx), text, tx.now))
    buttons = (
        ctx.button("Abusive", f"keep {code} abusive", Tone.DANGER),
        ctx.button("Not abusive", f"keep {code} ok", Tone.GOOD),
        ctx.button("Distress", f"keep {code} {DISTRESS}"),
    )
    return say(Quote("Is your example abusive?", clip(text, 300)), buttons=buttons)


async def label_example(ctx: CommandContext, code: str, label: str) -> View:
    def keep(tx: CommunityTx) -> View:
        if (text := tx.store.tickets.redeem(code, _holder(ctx), str, tx.now)) is None:
            raise CommandError(
                "That example is someone else's, is labelled already, or has lapsed. Use /teach."
            )
        return _keep(ctx, tx, label, text)

    return await ctx.write(keep)


async def retract(ctx: CommandContext, label: int) -> View:
    retracted = await ctx.write(lambda tx: tx.store.labels.retract(tx.community.id, label, tx.now))
    return say(
        "The example is retracted, and the bot will unlearn it."
        if retracted
        else "That example is gone already."
    )


def _keep(ctx: CommandContext, tx: CommunityTx, label: str, text: str) -> View:
    [base] = ctx.services.scorer.classifier.classify([text])
    kind, abusive = "" if label in ("abusive", "ok") else label, label not in ("ok", DISTRESS)
    if not abusive and is_serious(base.categories):
        raise CommandError(
            f"The bot reads that as {spoken(base.category)}, and no example can clear a serious harm. "
            "Such a card can still be marked Not abusive."
        )
    if kind == DISTRESS and base.score >= DEFAULT_THRESHOLDS.review:
        raise CommandError(
            "The bot reads that as abuse. Write the distress alone, with nothing aimed at anyone."
        )
    digest, moderator = text_digest(tx.store, tx.community.id, text), ctx.caller.member.id
    written = Label(
        abusive, Origin.WRITTEN, tx.now, digest, content=Content(text, kind=kind), moderator=moderator
    )
    label_id = tx.store.labels.add(tx.community.id, written)
    if kind == DISTRESS:
        kept = "Kept as distress. After the next retraining, or /retrain, messages like it raise a concern."
    else:
        kept = (
            f"Kept as {spoken(kind) if kind else 'abusive' if abusive else 'not abusive'}. "
            "It counts at once for the same words, and for similar ones after the next retraining. "
            "About ten varied examples teach a new word."
        )
    return say(kept, buttons=(ctx.button("Retract", f"retract {label_id}"),))


def _holder(ctx: CommandContext) -> str:
    return f"example:{ctx.community.id}:{ctx.caller.member.id}"


COMMANDS = (
    Command(
        "check",
        "See what the bot would make of a text",
        Permission.MODERATOR,
        check,
        (Argument("text", "The text to judge", Kind.TEXT),),
        "/check nobody wants you here",
    ),
    Command(
        "flag",
        "Remove an abusive message that the bot missed, and teach it",
        Permission.MODERATOR,
        flag,
        (Argument("reason", "A note for the record", Kind.TEXT, required=False),),
        "/flag",
        menu="Flag as abusive",
    ),
    Command(
        "teach",
        "Teach the bot with an example of your own: abuse, harmless words or distress",
        Permission.MODERATOR,
        teach,
        (LABEL, EXAMPLE),
        "/teach abusive you total zorb",
    ),
    card_button("example", "Write an example of your own", example, EXAMPLE),
    Command(
        "keep",
        "Say whether an example is abusive",
        Permission.MODERATOR,
        label_example,
        (Argument("code", "The example", Kind.WORD), LABEL),
        listed=False,
    ),
    Command(
        "retract",
        "Retract an example",
        Permission.MODERATOR,
        retract,
        (Argument("label", "The label", Kind.CASE),),
        listed=False,
    ),
)

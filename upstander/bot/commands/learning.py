"""Retraining, versions, and labelling the messages that the bot was unsure of."""

from dataclasses import replace

from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Permission
from upstander.domain.label import Label, Origin
from upstander.domain.views.reports import model_name, versions_view
from upstander.domain.views.text import count
from upstander.domain.views.view import Link, Tone, View, say
from upstander.storage.queries.jobs import JobKind
from upstander.storage.queries.uncertain import Offer

_ANSWERS = ("abusive", "harmless", "skip")


async def retrain(ctx: CommandContext) -> View:
    if not ctx.community.mod_channel:
        raise CommandError("The result goes to the moderators' channel, and there is none yet. Run /setup.")
    if await ctx.write(lambda tx: tx.store.jobs.request(tx.community.id, JobKind.RETRAIN, tx.now)):
        return say("Retraining. The result will be in the moderators' channel in about a minute.")
    return say("A retraining is already waiting. Its result will be in the moderators' channel.")


async def models(ctx: CommandContext) -> View:
    history = await ctx.read(lambda tx: tx.store.models.history(tx.community.id))
    base_version = ctx.services.scorer.classifier.version
    view = versions_view(ctx.community, history, base_version)
    return replace(
        view, blocks=(*view.blocks, "/retrain fits a new version, and /rollback restores an old one.")
    )


async def rollback(ctx: CommandContext, version: float | None = None) -> View:
    wanted = None if version is None else _whole(version)

    def restore(tx: CommunityTx) -> int:
        number = tx.store.models.roll_back(tx.community.id, wanted)
        ctx.record(tx, f"Rolled back to {model_name(number)}")
        return number

    return say(
        f"The bot now uses {model_name(await ctx.write(restore))}. The labels stay, so undo any wrong "
        "decisions, or the next retraining may learn them again.",
        buttons=(ctx.button("Versions", "models"),),
    )


async def label(ctx: CommandContext) -> View:
    return _ask(ctx, await ctx.read(_waiting))


async def answer(ctx: CommandContext, message: float, verdict: str) -> View:
    offer_id = _whole(message)
    if verdict == "skip":
        waiting = await ctx.read(_waiting)
        ids = [offer.id for offer in waiting]
        return _ask(ctx, waiting[ids.index(offer_id) + 1 :] if offer_id in ids else waiting)

    def keep(tx: CommunityTx) -> tuple[int, list[Offer]]:
        if not (offer := tx.store.uncertain.get(tx.community.id, offer_id)):
            raise CommandError(
                "That message has been labelled, reported or edited since. /label shows the next."
            )
        kept = Label(
            verdict == "abusive",
            Origin.OFFERED,
            tx.now,
            offer.digest,
            scores=offer.scores,
            model_version=offer.model_version,
            author=offer.author,
            moderator=ctx.caller.member.id,
        )
        return tx.store.labels.add(tx.community.id, kept), _waiting(tx)

    label_id, waiting = await ctx.write(keep)
    noted = f"Noted as {verdict}." + " Nothing happens to its writer unless you flag it." * (
        verdict == "abusive"
    )
    view = _ask(ctx, waiting)
    undo = ctx.button("Undo the last", f"unlabel {label_id}")
    return replace(view, blocks=(noted, *view.blocks), buttons=(*view.buttons, undo))


async def unlabel(ctx: CommandContext, number: float) -> View:
    def revert(tx: CommunityTx) -> None:
        found = tx.store.labels.get(tx.community.id, _whole(number))
        if not found or found.origin is not Origin.OFFERED:
            raise CommandError("That answer has already been taken back.")
        tx.store.labels.retract(tx.community.id, found.id, tx.now)

    await ctx.write(revert)
    return say("That answer is taken back.", buttons=(ctx.button("Go on", "label"),))


def _waiting(tx: CommunityTx) -> list[Offer]:
    return tx.store.uncertain.waiting(tx.community, tx.now)


def _ask(ctx: CommandContext, waiting: list[Offer]) -> View:
    if not waiting:
        return say("There is nothing more to label this week. Thank you.")
    offer = waiting[0]
    if not (url := ctx.platform.link(ctx.community.chat, offer.channel, offer.message)):
        return say(
            "Messages in this group have no links, so the bot cannot show them. /teach works anywhere."
        )
    tones = (Tone.DANGER, Tone.GOOD, Tone.PLAIN)
    return View(
        "Is this message abusive?",
        (
            f"The bot let it pass, but was unsure. {count(len(waiting), 'message')} to go.",
            Link("Open the message", url),
        ),
        tuple(
            ctx.button(word.capitalize(), f"answer {offer.id} {word}", tone)
            for word, tone in zip(_ANSWERS, tones, strict=True)
        ),
    )


def _whole(number: float) -> int:
    if not 0 <= number < 2**62 or number != int(number):
        raise CommandError("Give a whole number, as in /rollback 2.")
    return int(number)


COMMANDS = (
    Command("retrain", "Learn from the moderators' decisions now", Permission.MODERATOR, retrain),
    Command("models", "List the versions of this community's model", Permission.MODERATOR, models),
    Command(
        "rollback",
        "Go back to an earlier version of the model",
        Permission.ADMIN,
        rollback,
        (Argument("version", "Its number, or 0 for the base model alone", Kind.NUMBER, required=False),),
        example="/rollback 2",
    ),
    Command("label", "Label a few messages that the bot was unsure of", Permission.MODERATOR, label),
    Command(
        "answer",
        "Say whether an offered message is abusive",
        Permission.MODERATOR,
        answer,
        (
            Argument("message", "The offer's number", Kind.NUMBER),
            Argument("verdict", "What it is", Kind.WORD, choices=_ANSWERS),
        ),
        listed=False,
    ),
    Command(
        "unlabel",
        "Take back an answer about an offered message",
        Permission.MODERATOR,
        unlabel,
        (Argument("number", "The label's number", Kind.NUMBER),),
        listed=False,
    ),
)

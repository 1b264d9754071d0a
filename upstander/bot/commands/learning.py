"""Retraining, versions, and labelling the messages that the bot was unsure of."""

from dataclasses import replace

from upstander.bot.context import Work
from upstander.bot.routing.context import Call, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Right
from upstander.domain.label import Label, Origin
from upstander.domain.views.reports import model_name, versions_view
from upstander.domain.views.text import count
from upstander.domain.views.view import Link, Tone, View, say
from upstander.storage.queries.jobs import JobKind
from upstander.storage.queries.uncertain import Offer

_ANSWERS = ("abusive", "harmless", "skip")


async def retrain(call: Call) -> View:
    if not call.community.desk:
        raise CommandError("The result goes to the moderators' channel, and there is none yet. Run /setup.")
    if await call.write(lambda work: work.store.jobs.request(work.community.id, JobKind.RETRAIN, work.now)):
        return say("Retraining. The result will be in the moderators' channel in about a minute.")
    return say("A retraining is already waiting. Its result will be in the moderators' channel.")


async def models(call: Call) -> View:
    history = await call.read(lambda work: work.store.models.history(work.community.id))
    base_version = call.services.judge.classifier.version
    view = versions_view(call.community, history, base_version)
    return replace(
        view, blocks=(*view.blocks, "/retrain fits a new version, and /rollback restores an old one.")
    )


async def rollback(call: Call, version: float | None = None) -> View:
    wanted = None if version is None else _whole(version)

    def restore(work: Work) -> int:
        number = work.store.models.roll_back(work.community.id, wanted)
        call.record(work, f"Rolled back to {model_name(number)}")
        return number

    return say(
        f"The bot now uses {model_name(await call.write(restore))}. The labels stay, so undo any wrong "
        "decisions, or the next retraining may learn them again.",
        buttons=(call.button("Versions", "models"),),
    )


async def label(call: Call) -> View:
    return _ask(call, await call.read(_waiting))


async def answer(call: Call, message: float, verdict: str) -> View:
    offer_id = _whole(message)
    if verdict == "skip":
        waiting = await call.read(_waiting)
        ids = [offer.id for offer in waiting]
        return _ask(call, waiting[ids.index(offer_id) + 1 :] if offer_id in ids else waiting)

    def keep(work: Work) -> tuple[int, list[Offer]]:
        if not (offer := work.store.offers.get(work.community.id, offer_id)):
            raise CommandError(
                "That message has been labelled, reported or edited since. /label shows the next."
            )
        kept = Label(
            verdict == "abusive",
            Origin.OFFERED,
            work.now,
            offer.digest,
            scores=offer.scores,
            model_version=offer.model_version,
            author=offer.author,
            moderator=call.caller.member.id,
        )
        return work.store.labels.add(work.community.id, kept), _waiting(work)

    label_id, waiting = await call.write(keep)
    noted = f"Noted as {verdict}." + " Nothing happens to its writer unless you flag it." * (
        verdict == "abusive"
    )
    view = _ask(call, waiting)
    undo = call.button("Undo the last", f"unlabel {label_id}")
    return replace(view, blocks=(noted, *view.blocks), buttons=(*view.buttons, undo))


async def unlabel(call: Call, number: float) -> View:
    def take_back(work: Work) -> None:
        found = work.store.labels.get(work.community.id, _whole(number))
        if not found or found.origin is not Origin.OFFERED:
            raise CommandError("That answer has already been taken back.")
        work.store.labels.retract(work.community.id, found.id, work.now)

    await call.write(take_back)
    return say("That answer is taken back.", buttons=(call.button("Go on", "label"),))


def _waiting(work: Work) -> list[Offer]:
    return work.store.offers.waiting(work.community, work.now)


def _ask(call: Call, waiting: list[Offer]) -> View:
    if not waiting:
        return say("There is nothing more to label this week. Thank you.")
    offer = waiting[0]
    if not (url := call.platform.link(call.community.chat, offer.channel, offer.message)):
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
            call.button(word.capitalize(), f"answer {offer.id} {word}", tone)
            for word, tone in zip(_ANSWERS, tones, strict=True)
        ),
    )


def _whole(number: float) -> int:
    if not 0 <= number < 2**62 or number != int(number):
        raise CommandError("Give a whole number, as in /rollback 2.")
    return int(number)


COMMANDS = (
    Command("retrain", "Learn from the moderators' decisions now", Right.MODERATOR, retrain),
    Command("models", "List the versions of this community's model", Right.MODERATOR, models),
    Command(
        "rollback",
        "Go back to an earlier version of the model",
        Right.ADMIN,
        rollback,
        (Argument("version", "Its number, or 0 for the base model alone", Kind.NUMBER, required=False),),
        example="/rollback 2",
    ),
    Command("label", "Label a few messages that the bot was unsure of", Right.MODERATOR, label),
    Command(
        "answer",
        "Say whether an offered message is abusive",
        Right.MODERATOR,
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
        Right.MODERATOR,
        unlabel,
        (Argument("number", "The label's number", Kind.NUMBER),),
        listed=False,
    ),
)

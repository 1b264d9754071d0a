"""Trying the bot on a text, and teaching it: /check, /flag and /teach."""

from upstander.bot.cards.format import spoken
from upstander.bot.commands.cases import card_button
from upstander.bot.context import Work
from upstander.bot.routing.context import Call, CommandError
from upstander.bot.routing.definition import Argument, Command, Kind, Right
from upstander.classifiers.text.normalise import text_digest
from upstander.config.policy import Mode
from upstander.config.thresholds import Decision
from upstander.domain.assessment import Basis
from upstander.domain.label import Content, Label, Origin
from upstander.domain.message import Letter, Referral, Sender
from upstander.domain.views.text import clip
from upstander.domain.views.view import Block, Fact, Quote, Tone, View, say

LABEL = Argument("label", "Whether it is abusive", Kind.WORD, choices=("abusive", "ok"))
EXAMPLE = Argument("text", "A sentence of your own, not a member's", Kind.TEXT)


async def check(call: Call, text: str) -> View:
    def examine(work: Work) -> View:
        judge = call.services.judge
        judgement = judge.examine(work.store, work.community, text)
        worst, thresholds = judgement.worst, judgement.rules.thresholds
        removal = (
            "be removed"
            if judgement.rules.mode is Mode.ENFORCE
            else "get a card, and be removed in enforce mode"
        )
        fate = {
            Decision.ALLOW: "be allowed",
            Decision.REVIEW: "get a card for review",
            Decision.REMOVE: removal,
        }
        blocks: list[Block] = [
            Quote("", clip(text, 300)),
            Fact("It would", fate[judgement.decision]),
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
        elif judgement.decision is not Decision.ALLOW:
            blocks.append(Fact("Kind", spoken(worst.category)))
            if words := judge.explainer(work.store, work.community)(text):
                blocks.append(Fact("Why", f"these words weighed most: {', '.join(words)}"))
        if judgement.at_risk:
            blocks.append("Moderators would be told that the writer may be at risk.")
        return say(*blocks)

    return await call.read(examine)


async def flag(call: Call, reason: str = "") -> View:
    assert call.subject
    if call.subject.author.kind is Sender.HOUSE:
        raise CommandError("That was posted in the name of the community itself. An admin can delete it.")
    await call.require_above(call.subject.author)
    # Writing nothing still refuses a command that the platform delivers twice.
    await call.write(lambda work: None)
    await call.services.intake.enqueue(
        [Letter(call.subject, call.now, Referral(call.caller.member, reason, upheld=True))]
    )
    return say(
        "The message is marked abusive: it will be removed, with a strike, and the bot learns from it. "
        "/undo takes that back."
    )


async def teach(call: Call, label: str, text: str) -> View:
    return await call.write(lambda work: _keep(call, work, label, text))


async def example(call: Call, case: int, text: str) -> View:
    code = await call.write(lambda work: work.store.tickets.issue(_holder(call), text, work.now))
    buttons = (
        call.button("Abusive", f"keep {code} abusive", Tone.DANGER),
        call.button("Not abusive", f"keep {code} ok", Tone.GOOD),
    )
    return say(Quote("Is your example abusive?", clip(text, 300)), buttons=buttons)


async def label_example(call: Call, code: str, label: str) -> View:
    def keep(work: Work) -> View:
        if (text := work.store.tickets.redeem(code, _holder(call), str, work.now)) is None:
            raise CommandError(
                "That example is someone else's, is labelled already, or has lapsed. Use /teach."
            )
        return _keep(call, work, label, text)

    return await call.write(keep)


async def retract(call: Call, label: int) -> View:
    retracted = await call.write(lambda work: work.store.labels.retract(work.community.id, label, work.now))
    return say(
        "The example is retracted, and the bot will unlearn it."
        if retracted
        else "That example is gone already."
    )


def _keep(call: Call, work: Work, label: str, text: str) -> View:
    digest, moderator = text_digest(work.store, work.community.id, text), call.caller.member.id
    written = Label(
        label == "abusive",
        Origin.WRITTEN,
        work.now,
        digest,
        content=Content(text),
        moderator=moderator,
    )
    label_id = work.store.labels.add(work.community.id, written)
    return say(
        f"Kept as {'abusive' if written.abusive else 'not abusive'}. It counts at once for the same words, "
        "and for similar ones after the next retraining. About ten varied examples teach a new word.",
        buttons=(call.button("Retract", f"retract {label_id}"),),
    )


def _holder(call: Call) -> str:
    return f"example:{call.community.id}:{call.caller.member.id}"


COMMANDS = (
    Command(
        "check",
        "See what the bot would make of a text",
        Right.MODERATOR,
        check,
        (Argument("text", "The text to judge", Kind.TEXT),),
        "/check nobody wants you here",
    ),
    Command(
        "flag",
        "Remove an abusive message that the bot missed, and teach it",
        Right.MODERATOR,
        flag,
        (Argument("reason", "A note for the record", Kind.TEXT, required=False),),
        "/flag",
        menu="Flag as abusive",
    ),
    Command(
        "teach",
        "Give the bot an example of your own",
        Right.MODERATOR,
        teach,
        (LABEL, EXAMPLE),
        "/teach abusive you total zorb",
    ),
    card_button("example", "Write an example of your own", example, EXAMPLE),
    Command(
        "keep",
        "Say whether an example is abusive",
        Right.MODERATOR,
        label_example,
        (Argument("code", "The example", Kind.WORD), LABEL),
        listed=False,
    ),
    Command(
        "retract",
        "Retract an example",
        Right.MODERATOR,
        retract,
        (Argument("label", "The label", Kind.CASE),),
        listed=False,
    ),
)

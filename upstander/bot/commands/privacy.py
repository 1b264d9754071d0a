"""What is kept, a member's own record, and erasing it."""

from upstander.bot.cards.format import gist, topic, when
from upstander.bot.context import CommunityTx
from upstander.bot.routing.context import CommandContext, CommandError
from upstander.bot.routing.definition import Audience, Command, Permission
from upstander.config.units import DAY, HOUR
from upstander.domain.case import CaseKind, Purpose, reports_in
from upstander.domain.conversation.turns import MEMORY
from upstander.domain.views.text import count, spell_length
from upstander.domain.views.view import Block, Fact, Link, Quote, Tone, View, say

CASES_SHOWN = 10
MOST_ERASURES = 3
WAITS = "The evidence in any open case against you is kept until that is decided, and erased then."


async def privacy(ctx: CommandContext) -> View:
    settings = ctx.settings
    history_days = max(settings.label_days, settings.evidence_days)
    learnt = (
        f"with the message for {count(settings.label_days, 'day')}, to train this community's own model"
        if ctx.invocation.platform in settings.train_on_content
        else "as scores and a hash, without your words or pictures"
    )
    blocks: list[Block] = [
        "This bot checks messages and pictures for bullying on its operator's own machine, and sends "
        "them nowhere else. Whatever content it keeps is encrypted.",
        Fact(
            "Every message",
            f"its score and who posted it, without the content, for {count(settings.verdict_days, 'day')}",
        ),
        Fact(
            "To see who is being bullied",
            f"the names of recent writers and the tone of their messages, for {spell_length(MEMORY)}; "
            f"the content of a hostile one for {spell_length(min(MEMORY, settings.evidence_days * DAY))}",
        ),
        Fact(
            "A flagged or reported message",
            f"its content, with the few messages before it, for {count(settings.evidence_days, 'day')}",
        ),
        Fact(
            "Cases and strikes",
            f"who, when and the outcome, for {count(history_days, 'day')}",
        ),
        Fact("Moderators' notes on a member", f"for {count(history_days, 'day')}"),
        Fact("A moderator's decision", learnt),
        "/record shows what is kept about you, and /forget erases your content.",
    ]
    if settings.privacy_url:
        blocks.append(Link("The full privacy notice", settings.privacy_url))
    return View("What this bot keeps", tuple(blocks))


async def record(ctx: CommandContext) -> View:
    def draw(tx: CommunityTx) -> View:
        store, here, member = tx.store, tx.community.id, ctx.caller.member
        strikes = store.strikes.live(here, member.id, tx.now)
        ends = ", ".join(f"until {when(tx.policy, end)}" for end in strikes.values())
        blocks: list[Block] = [
            Fact("Live strikes", f"{len(strikes)} ({ends})" if strikes else "none"),
            Fact("Pieces of your content kept as evidence", str(store.evidence.kept_of(here, member.id))),
            Fact("Labels made from your messages", str(store.labels.count(here, member.id))),
        ]
        for case in store.cases.of_member(here, member.id, CASES_SHOWN, notes=False):
            # That someone reported a message would often give away who.
            if case.kind is not CaseKind.REPORT or member.id in store.strikes.struck(case):
                about = "message" if case.kind is CaseKind.REPORT else topic(case)
                heading = f"{when(tx.policy, case.opened_at)}: {about}, {case.outcome}"
                own = [
                    p
                    for p in store.evidence.of(case)
                    if p.author.id == member.id and p.purpose in (Purpose.ACCUSING, Purpose.NOTE)
                ]
                blocks.append(Quote(heading, gist(own[0])) if own else heading)
        for case in store.cases.reported_by(here, member.id, CASES_SHOWN):
            made = next(
                one.at for one in reports_in(case, store.evidence.of(case)) if one.author.id == member.id
            )
            state = (
                "waiting for a moderator"
                if case.is_open
                else "dealt with"
                if case.parties.moderator
                else "expired"
            )
            blocks.append(Fact(f"Your report of {when(tx.policy, made)}", state))
        return View(
            f"Your record in {tx.community.chat}",
            tuple(blocks),
            (ctx.button("Erase my content", "forget"),),
        )

    return await ctx.read(draw)


async def forget(ctx: CommandContext) -> View:
    return say(
        "This erases your words, pictures and name from the cases, cards and labels of "
        f"{ctx.community.chat}, and from what the bot has learnt there. It cannot be undone.",
        f"{WAITS} Live strikes, the fact that there was a case, and a hash of any picture that moderators "
        "found abusive remain.",
        buttons=(ctx.button("Erase my content", "erase", Tone.DANGER),),
    )


async def erase(ctx: CommandContext) -> View:
    def run(tx: CommunityTx) -> View:
        erasure, here, member = tx.store.erasure, tx.community.id, ctx.caller.member.id
        # Each erasure redraws cards, which could otherwise be made to crowd out new ones.
        if not tx.store.tickets.at_most(MOST_ERASURES, f"erase:{here}:{member}", tx.now, HOUR):
            raise CommandError(
                "You have had your content erased several times just now. Try again in an hour."
            )
        erased = erasure.forget(here, member, tx.now)
        # That someone reported a message would often give away who.
        known = [case for case in erasure.awaiting(here, member) if case.kind is not CaseKind.REPORT]
        days = count(tx.settings.evidence_days, "day")
        waiting = f"That applies to {count(len(known), 'case')} now, for {days} at most." if known else ""
        return say(
            f"Erased: {count(erased, 'piece')} of your content. Live strikes remain until they expire.",
            f"{WAITS} {waiting}".strip(),
        )

    return await ctx.write(run)


COMMANDS = (
    Command(
        "privacy",
        "What the bot keeps, and for how long",
        Permission.ANYONE,
        privacy,
        audience=Audience.EVERYONE,
    ),
    Command("record", "See what is kept about you", Permission.ANYONE, record, audience=Audience.CALLER),
    Command("forget", "Have your content erased", Permission.ANYONE, forget, audience=Audience.CALLER),
    Command("erase", "Confirm the erasure", Permission.ANYONE, erase, audience=Audience.CALLER, listed=False),
)

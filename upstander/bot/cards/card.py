"""A case's card: who, where, the evidence, why, what was done, and what a moderator can do next."""

import asyncio
from collections.abc import Callable, Iterator, Sequence

from upstander.bot.cards.advice import next_steps
from upstander.bot.cards.buttons import card_buttons
from upstander.bot.cards.details import CaseDetails
from upstander.bot.cards.format import ERASED, gist, mod_note, quotes, spoken, topic, when, who, with_names
from upstander.bot.cards.outcomes import outcomes
from upstander.bot.cards.timeline import timeline
from upstander.bot.pipeline.wordlists import finder
from upstander.bot.platforms.base import Platform
from upstander.classifiers.text.normalise import normalise
from upstander.domain.action import SANCTIONABLE, ActionKind, GoneReason
from upstander.domain.assessment import Basis
from upstander.domain.case import CaseKind, Pattern, Purpose, State, accused, authors
from upstander.domain.label import BASE
from upstander.domain.message import Source
from upstander.domain.verdict import describe
from upstander.domain.views.text import count
from upstander.domain.views.view import Block, Fact, File, Link, Quote, Tone, View

NOTES_SHOWN = 3
REASONS_SHOWN = 3


async def draw_card(
    details: CaseDetails, platform: Platform, explain: Callable[[str], list[str]], *, may_ban: bool = True
) -> View:
    """Draws a case as it is now. Only here are the words that drove its score worked out."""
    about = details.appealed or details
    words = await asyncio.to_thread(_words_at_fault, about, explain)
    case, preview = details.case, about.pictures[:1]
    adult = bool(case.parties.channel and case.parties.channel.adult)
    substance = with_names(_substance(details, words), about.people)
    needs_someone = case.is_open or any(action.kind is not ActionKind.NOTICE for action in details.failed)
    return View(
        f"Case {case.id}: {topic(case)}" + ("" if case.is_open else f" ({case.outcome})"),
        (
            *_parties(details, platform),
            *substance,
            *_background(details),
            *next_steps(details),
            *outcomes(details),
            *_decision(details),
        ),
        card_buttons(details, may_ban=may_ban, resets_names=platform.resets_names),
        tuple(File("blurred.jpg", picture.preview, inline=True, adult=adult) for picture in preview),
        (Tone.DANGER if case.urgent else Tone.WARNING) if needs_someone else Tone.PLAIN,
    )


def _words_at_fault(details: CaseDetails, explain: Callable[[str], list[str]]) -> list[str]:
    worst = details.worst
    if details.case.kind in (CaseKind.INCIDENT, CaseKind.CONCERN) or worst.basis is Basis.REPEAT:
        return []
    if worst.basis is Basis.MODEL:
        return explain(worst.text)
    blocked = finder(details.community.policy.blocked_words).search(normalise(worst.text))
    return [blocked[0]] if blocked else []


def _parties(details: CaseDetails, platform: Platform) -> Iterator[Block]:
    """Names who and where. An appeal has the appellant, with the target and place of the appealed case."""
    about = details.appealed or details
    case, parties = about.case, about.case.parties
    if details.case.kind is CaseKind.INCIDENT:
        members = authors(accused(case, details.evidence))
        more = f" and {len(members) - 5} more" if members[5:] else ""
        yield Fact("Who", ", ".join(map(who, members[:5])) + more)
    elif details.case.parties.member.id:
        shows_strikes = details.strikes and case.kind is not CaseKind.CONCERN
        strikes = f", {count(details.strikes, 'live strike')}" if shows_strikes else ""
        yield Fact("Who", who(details.case.parties.member) + strikes)
    if parties.target and case.kind is not CaseKind.CONCERN and case.category != Pattern.EXCHANGE:
        yield Fact("Aimed at", who(parties.target))
    if parties.channel:
        place = ", ".join(dict.fromkeys(filter(None, (parties.channel.name, details.community.chat.name))))
        yield Fact("Where", f"{place}, {when(details.community.policy, case.opened_at)}")
        for item in about.items(Purpose.ACCUSING)[:1]:
            if item.statement and item.statement.posted_at:
                yield Fact("First posted", when(details.community.policy, item.statement.posted_at))
            if url := platform.link(details.community.chat, item.channel, item.message):
                yield Link("Go to the message" if item.message else "Go there", url)


def _substance(details: CaseDetails, words: Sequence[str]) -> Iterator[Block]:
    case = details.case
    if details.appealed:
        yield Fact("Appeals against", f"case {details.appealed.case.id}, {topic(details.appealed.case)}")
        yield from _substance(details.appealed, words)
        yield from (fact for fact in outcomes(details.appealed) if fact.name == "Done")
        if moderator := details.appealed.case.parties.moderator:
            yield Fact("Decided by", f"{moderator}. If you can, let another moderator hear the appeal.")
    elif case.kind is CaseKind.INCIDENT:
        yield from timeline(details)
    else:
        yield from _messages(details, words[0] if words else "")
        yield from _reasons(details, words) if case.accuses else ()
    yield from _notes(details)


def _messages(details: CaseDetails, strongest_word: str) -> Iterator[Block]:
    if context := [item for item in details.items(Purpose.CONTEXT) if item.statement]:
        yield Quote("Just before", "\n".join(f"{item.author}: {gist(item)}" for item in context))
    accusing = details.items(Purpose.ACCUSING)
    # The pieces of a sentence that was sent a word at a time have no findings. It is shown whole.
    accusing = [one for one in accusing if not one.statement or one.statement.findings] or accusing
    worst = max(accusing, key=lambda item: item.worst.score, default=None)
    shown = [item for item in accusing if item is worst or item in (accusing[0], accusing[-1])]
    blocks = [
        block
        for number, item in enumerate(shown)
        for block in quotes(item, edit=number > 0 and item.message == shown[0].message, around=strongest_word)
    ]
    yield from dict.fromkeys(blocks)
    if len(accusing) > len(shown):
        yield f"{len(accusing) - len(shown)} more versions or parts are not shown."


def _reasons(details: CaseDetails, words: Sequence[str]) -> Iterator[Block]:
    case, worst, review = details.case, details.worst, details.community.policy.thresholds.review
    yield Fact("Score", f"{case.score:.2f}" + (f", {spoken(case.category)}" if case.category else ""))
    if worst.basis is Basis.BLOCKED_WORD:
        yield Fact("Why", ": ".join(["it holds a word that this community blocks", *words]))
    elif worst.basis is Basis.REPEAT:
        thing, ruling = "picture" if worst.picture else "words", "abusive" if worst.score else "not abusive"
        yield Fact("Why", f"a moderator has marked the same {thing} as {ruling}")
    elif words or (worst.score and case.category):
        why = describe({**worst.categories, **worst.signals})[:REASONS_SHOWN]
        why += [f"these words weighed most: {', '.join(words)}"] if words else []
        yield Fact("Why", "; ".join(why) or f"the {'picture' if worst.picture else 'message'} as a whole")
    base = worst.scores.get(BASE, 1.0)
    by_policy = case.category == "profanity" and "profanity" not in details.community.policy.categories_off
    if worst.basis is Basis.MODEL and base < review <= worst.score and not by_policy:
        yield Fact("Learnt here", f"the base model alone gives {base:.2f}")
    if case.is_open and case.kind is CaseKind.NAME:
        yield (
            "Abusive gives the member a strike, and asks them to change it."
            if case.parties.member.kind in SANCTIONABLE
            else "The bot cannot change it, and a webhook takes no strike. An admin can rename or delete it."
        )
    passed_on = worst.source in (Source.FORWARD, Source.COMMAND, Source.EMBED, Source.PICTURE)
    if case.is_open and (passed_on or worst.reports_abuse):
        yield "These may not be the member's own words: they could be showing what was done to them."


def _notes(details: CaseDetails) -> Iterator[Block]:
    """Shows reports, or an appeal's or a sanction's reason. The target's own report comes first."""
    case, target = details.case, details.case.parties.target
    notes = sorted(details.items(Purpose.NOTE), key=lambda item: not target or item.author.id != target.id)
    verb = {CaseKind.APPEAL: "Appeal from", CaseKind.SANCTION: "Reason from"}.get(case.kind, "Reported by")
    for item in notes[:NOTES_SHOWN]:
        # With no message to go by, moderators have to be able to write to the reporter.
        author = str(item.author) if case.parties.member.id else who(item.author)
        if not item.statement:
            yield Fact(verb, f"a member. {ERASED}")
        elif item.statement.parts:
            yield Quote(f"{verb} {author}", item.statement.parts[0].text)
        else:
            yield Fact(verb, author)
    if notes[NOTES_SHOWN:]:
        yield f"{count(len(notes) - NOTES_SHOWN, 'more member')} reported it."
    if case.is_open and case.kind is CaseKind.REPORT and not case.accuses:
        yield "There is no message to go by. Ask them in private, and use /warn, /timeout or /ban if need be."


def _background(details: CaseDetails) -> Iterator[Block]:
    """Shows what else bears on the case: other cases, and moderators' notes."""
    if details.targeting:
        yield details.targeting
    if details.waiting:
        member = details.case.parties.member
        yield f"{member} has {count(details.waiting, 'more open case')} with no card. See /queue."
    notes = [item for item in details.items(Purpose.MOD_NOTE) if item.statement]
    yield from (mod_note(details.community.policy, item) for item in notes[-NOTES_SHOWN:])
    if details.member_notes:
        yield f"History has {count(details.member_notes, 'note')} on {details.case.parties.member}."


def _decision(details: CaseDetails) -> Iterator[Block]:
    case = details.case
    if case.parent_id and case.kind is not CaseKind.APPEAL:
        yield Fact("Part of", f"an incident, case {case.parent_id}")
    if case.decided_at and not case.is_open:
        by_itself = (
            "when its evidence expired" if case.state is State.CLOSED else "as the action was taken back"
        )
        if any(one.memo == GoneReason.BLOCKED for one in details.done(ActionKind.GONE)):
            by_itself = "as it was blocked"
        by = f"by {case.parties.moderator}" if case.parties.moderator else by_itself
        yield Fact("Decided", f"{case.outcome}, {by}, {when(details.community.policy, case.decided_at)}")
    elif case.automatic:
        yield "The bot acted by itself. Please say whether it was right."
    if case.state is State.UPHELD and details.done(ActionKind.REPOST):
        yield "The bot reposted this while it was marked not abusive. Delete that copy by hand."

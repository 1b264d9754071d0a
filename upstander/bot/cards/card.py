"""A case's card: who, where, the evidence, why, what was done, and what a moderator can do next."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from upstander.bot.cards.details import CaseDetails
from upstander.bot.cards.format import ERASED, gist, quotes, spoken, topic, when, who, with_names
from upstander.bot.pipeline.wordlists import finder
from upstander.bot.platforms.base import Platform
from upstander.classifiers.text.normalise import normalise
from upstander.domain.action import Action, ActionKind, Outcome
from upstander.domain.assessment import Basis
from upstander.domain.case import CaseKind, Pattern, Purpose, State, accused, authors
from upstander.domain.community import local_time
from upstander.domain.label import BASE
from upstander.domain.message import Sender, Source
from upstander.domain.views.text import count, spell_length
from upstander.domain.views.view import Block, Button, Fact, File, Link, Quote, Tone, View

TIMELINE_LINES = 8
NOTES_SHOWN = 3
CONCERN_ADVICE = (
    "These words may mean that the member wants to hurt themselves. This is no offence, and nothing has been "
    "done to them. Someone they trust could reach out in private; findahelpline.com lists help by country."
)


async def draw_card(details: CaseDetails, platform: Platform, explain: Callable[[str], list[str]]) -> View:
    """The words that drove the score are worked out here, so only for cases that someone looks at."""
    about = details.appealed or details
    words = await asyncio.to_thread(_words_at_fault, about, explain)
    case, preview = details.case, about.pictures[:1]
    adult = bool(case.parties.channel and case.parties.channel.adult)
    substance = with_names(_substance(details, words), about.people)
    needs_someone = case.is_open or any(action.kind is not ActionKind.NOTICE for action in details.failed)
    return View(
        f"Case {case.id}: {topic(case)}" + ("" if case.is_open else f" ({case.outcome})"),
        (*_parties(details, platform), *substance, *outcomes(details), *_decision(details)),
        tuple(
            Button(label, case.community_id, f"{name} {case.id}", tone)
            for label, name, tone in _offers(details)
        ),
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
    """An appeal's card names the appellant, with the target and place of the case that is appealed."""
    about = details.appealed or details
    case, parties = about.case, about.case.parties
    if details.case.kind is CaseKind.INCIDENT:
        members = authors(accused(case, details.evidence))
        more = f" and {len(members) - 5} more" if members[5:] else ""
        yield Fact("Who", ", ".join(map(who, members[:5])) + more)
    else:
        shows_strikes = details.strikes and case.kind is not CaseKind.CONCERN
        strikes = f", {count(details.strikes, 'live strike')}" if shows_strikes else ""
        yield Fact("Who", who(details.case.parties.member) + strikes)
    if parties.target and case.kind is not CaseKind.CONCERN and case.category != Pattern.EXCHANGE:
        yield Fact("Aimed at", who(parties.target))
    if parties.channel:
        place = ", ".join(dict.fromkeys(filter(None, (parties.channel.name, details.community.chat.name))))
        yield Fact("Where", f"{place}, {when(details.community.policy, case.opened_at)}")
        for item in about.items(Purpose.ACCUSING)[:1]:
            if url := platform.link(details.community.chat, item.channel, item.message):
                yield Link("Go to the message" if item.message else "Go there", url)


def _substance(details: CaseDetails, words: Sequence[str]) -> Iterator[Block]:
    case = details.case
    if details.appealed:
        yield Fact("Appeals against", f"case {details.appealed.case.id}, {topic(details.appealed.case)}")
        yield from _substance(details.appealed, words)
        yield from (fact for fact in outcomes(details.appealed) if fact.name == "Done")
    elif case.kind is CaseKind.INCIDENT:
        yield from _timeline(details)
    elif case.kind is not CaseKind.SANCTION:
        yield from _messages(details, words[0] if words else "")
        yield from [CONCERN_ADVICE] if case.kind is CaseKind.CONCERN else _reasons(details, words)
    yield from _notes(details)


def _messages(details: CaseDetails, strongest_word: str) -> Iterator[Block]:
    if context := [item for item in details.items(Purpose.CONTEXT) if item.statement]:
        yield Quote("Just before", "\n".join(f"{item.author}: {gist(item)}" for item in context))
    accusing = details.items(Purpose.ACCUSING)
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
    elif words:
        yield Fact("Why", f"these words weighed most: {', '.join(words)}")
    elif worst.score and case.category:
        yield Fact("Why", "the picture as a whole" if worst.picture else "the message as a whole")
    base = worst.scores.get(BASE, 1.0)
    if worst.basis is Basis.MODEL and base < review <= worst.score and case.category != "profanity":
        yield Fact("Learnt here", f"the base model alone gives {base:.2f}")
    if case.is_open and case.kind is CaseKind.NAME:
        yield "The bot cannot change it. Abusive gives the member a strike, and asks them to."
    if case.is_open and worst.source in (Source.FORWARD, Source.COMMAND, Source.EMBED, Source.PICTURE):
        yield "These may not be the member's own words: they could be showing what was done to them."


def _timeline(details: CaseDetails) -> Iterator[Block]:
    case, items = details.case, details.items(Purpose.ACCUSING)
    target = case.parties.target
    by_author = Counter(item.author.id for item in items)
    answers = by_author.pop(target.id if target else "", 0)
    sent = count(by_author.total(), "hostile message")
    balance = f"{target} got {sent}, and sent {answers or 'none'} back"
    yield Fact(
        "Looks like",
        {
            Pattern.PILE_ON: f"a pile-on: {len(by_author)} members sent {target} {sent}",
            Pattern.HARASSMENT: f"one-sided harassment: {balance}",
            Pattern.EXCHANGE: f"an even exchange, perhaps banter: {balance}",
        }[Pattern(case.category)],
    )
    policy = details.community.policy
    lines = [f"{local_time(policy, item.at):%H:%M} {item.author}: {gist(item)}" for item in items]
    if len(lines) > TIMELINE_LINES:
        half = TIMELINE_LINES // 2
        lines[half:-half] = [f"… {len(lines) - TIMELINE_LINES} more …"]
    yield Quote("Timeline", "\n".join(lines))


def _notes(details: CaseDetails) -> Iterator[Block]:
    notes = details.items(Purpose.NOTE)
    verb = {CaseKind.APPEAL: "Appeal from", CaseKind.SANCTION: "Reason from"}.get(
        details.case.kind, "Reported by"
    )
    for item in notes[:NOTES_SHOWN]:
        if not item.statement:
            yield Fact(verb, f"a member. {ERASED}")
        elif item.statement.parts:
            yield Quote(f"{verb} {item.author}", item.statement.parts[0].text)
        else:
            yield Fact(verb, str(item.author))
    if notes[NOTES_SHOWN:]:
        yield f"{len(notes) - NOTES_SHOWN} more members reported it."


def _decision(details: CaseDetails) -> Iterator[Block]:
    case = details.case
    if case.parent_id and case.kind is not CaseKind.APPEAL:
        yield Fact("Part of", f"an incident, case {case.parent_id}")
    if case.decided_at and not case.is_open:
        by_itself = (
            "when its evidence expired" if case.state is State.CLOSED else "as the action was taken back"
        )
        by = f"by {case.parties.moderator}" if case.parties.moderator else by_itself
        yield Fact("Decided", f"{case.outcome}, {by}, {when(details.community.policy, case.decided_at)}")
    elif case.automatic:
        yield "The bot acted by itself. Please say whether it was right."
    if case.state is State.UPHELD and details.done(ActionKind.REPOST):
        yield "The bot reposted this while it was marked not abusive. Delete that copy by hand."


def _offers(details: CaseDetails) -> Iterator[tuple[str, str, Tone]]:
    """Each button's label, command and tone."""
    case, kind = details.case, details.case.kind
    if kind is CaseKind.INCIDENT and case.state is not State.OVERTURNED:
        if case.state is not State.UPHELD:
            yield "Remove all", "remove_all", Tone.DANGER
        yield "Time out all", "mute_all", Tone.DANGER
        yield "Slow the channel", "slow", Tone.PLAIN
    if not case.is_open:
        if details.restorable:
            yield "Repost the message", "repost", Tone.GOOD
        if not (kind in (CaseKind.SANCTION, CaseKind.APPEAL) and case.state is State.OVERTURNED):
            yield "Undo", "undo", Tone.PLAIN
    elif kind is CaseKind.APPEAL:
        yield "Grant the appeal", "grant", Tone.GOOD
        yield "Let it stand", "refuse", Tone.PLAIN
    elif kind is CaseKind.CONCERN:
        yield "Dealt with", "dismiss", Tone.GOOD
    elif kind is CaseKind.INCIDENT:
        yield "Not abusive", "harmless", Tone.GOOD
    else:
        removable = kind is not CaseKind.NAME and not details.done(ActionKind.REMOVE)
        yield "Abusive: remove" if removable else "Abusive", "abusive", Tone.DANGER
        yield "Not abusive", "harmless", Tone.GOOD
        if case.parties.member.kind is Sender.PERSON:
            yield "Time out", "mute", Tone.PLAIN
    if details.failed:
        yield "Try again", "retry", Tone.PLAIN
    if (details.appealed or details).pictures and kind is not CaseKind.CONCERN:
        yield "Show the picture", "original", Tone.PLAIN
    if kind not in (CaseKind.CONCERN, CaseKind.SANCTION):
        yield "Write an example", "example", Tone.PLAIN


# How each action reads when it is done, and after "Could not", "About to" or "Waiting to".
_VERBS = {
    ActionKind.REMOVE: ("removed", "remove"),
    ActionKind.TIME_OUT: ("timed out", "time out"),
    ActionKind.LIFT: ("lifted the timeout of", "lift the timeout of"),
    ActionKind.BAN: ("banned", "ban"),
    ActionKind.UNBAN: ("unbanned", "unban"),
    ActionKind.SLOW: ("slowed", "slow"),
    ActionKind.UNSLOW: ("stopped slowing", "stop slowing"),
    ActionKind.NOTICE: ("told", "tell"),
    ActionKind.REPOST: ("reposted", "repost"),
}
_FAILURES_SHOWN = 3


def outcomes(details: CaseDetails) -> Iterator[Fact]:
    alike: dict[tuple[Outcome, ActionKind, str], list[Action]] = defaultdict(list)
    for action in details.actions:
        alike[action.outcome, action.kind, action.problem].append(action)
    done, pending, waiting, failed = [], [], [], []
    for (outcome, kind, problem), actions in alike.items():
        did, do = (f"{verb} {_object(details, actions)}" for verb in _VERBS[kind])
        if outcome is Outcome.DONE:
            done.append(did)
        elif outcome is Outcome.FAILED:
            failed.append(Fact(f"Could not {do}", problem))
        elif problem:
            waiting.append(Fact(f"Waiting to {do}", problem))
        elif kind not in (ActionKind.NOTICE, ActionKind.UNSLOW):
            pending.append(do)
    if details.struck:
        done.append(f"gave {count(len(details.struck), 'strike')}")
    if done:
        yield Fact("Done", "; ".join(done))
    if pending:
        yield Fact("About to", "; ".join(pending))
    yield from waiting
    yield from failed[:_FAILURES_SHOWN]


def _object(details: CaseDetails, actions: list[Action]) -> str:
    last, several = actions[-1], len(actions) > 1
    if last.kind in (ActionKind.REMOVE, ActionKind.REPOST):
        return count(len(actions), "message") if several else "the message"
    whom = "the channel" if not last.member else count(len(actions), "member") if several else "the member"
    if last.kind is ActionKind.SLOW:
        return f"{whom} until {when(details.community.policy, last.until)}"
    if last.kind is ActionKind.TIME_OUT and len({round(one.until - one.created_at) for one in actions}) == 1:
        return f"{whom} for {spell_length(last.until - last.created_at)}"
    return whom

"""A card's buttons. Each is offered only if it can do something, and the usual two come first."""

from collections.abc import Iterator

from upstander.bot.cards.details import CaseDetails
from upstander.domain.action import SANCTIONABLE, ActionKind
from upstander.domain.case import CaseKind, State, accused, authors
from upstander.domain.message import Sender
from upstander.domain.views.view import Button, Tone

type Offer = tuple[str, str, Tone]
"""A label, a command and a tone."""

_NOT_ABUSIVE = "Not abusive", "harmless", Tone.GOOD
_CLOSE = "Close", "dismiss", Tone.PLAIN


def card_buttons(
    details: CaseDetails, *, may_ban: bool = True, resets_names: bool = False
) -> tuple[Button, ...]:
    """Lays out the buttons. A shared card offers Ban to all, and the right is checked when it is pressed."""
    case = details.case
    rows = (_verdicts(details), _lighter(details, resets_names), _heavier(details, may_ban), _tools(details))
    return tuple(
        Button(label, case.community_id, f"{command} {case.id}", tone, new_row=not place)
        for row in rows
        for place, (label, command, tone) in enumerate(row)
    )


def _verdicts(details: CaseDetails) -> Iterator[Offer]:
    case, kind = details.case, details.case.kind
    if kind is CaseKind.INCIDENT and case.state in (State.OPEN, State.CLOSED):
        yield "Remove all", "remove_all", Tone.DANGER
    if not case.is_open:
        if details.restorable:
            yield "Repost the message", "repost", Tone.GOOD
        if kind is CaseKind.NOTE:
            yield "Delete the note", "undo", Tone.PLAIN
        elif _can_undo(details):
            yield "Undo", "undo", Tone.PLAIN
    elif kind is CaseKind.APPEAL:
        yield "Grant the appeal", "grant", Tone.GOOD
        yield "Let it stand", "refuse", Tone.PLAIN
    elif kind is CaseKind.INCIDENT:
        yield _NOT_ABUSIVE
    elif not case.accuses:
        yield "Dealt with", "dismiss", Tone.GOOD
    else:
        if kind is not CaseKind.NAME or case.parties.member.kind in SANCTIONABLE:
            yield "Abusive: remove" if _removable(details) else "Abusive", "abusive", Tone.DANGER
        yield _NOT_ABUSIVE


def _lighter(details: CaseDetails, resets_names: bool) -> Iterator[Offer]:
    case = details.case
    if resets_names and case.is_about_a_nickname and not details.done(ActionKind.RESET_NAME):
        yield "Reset the nickname", "reset_name", Tone.PLAIN
    if case.kind is CaseKind.INCIDENT:
        slowed = any(one.until > details.now for one in details.done(ActionKind.SLOW))
        if case.state is not State.OVERTURNED and case.parties.channel and not slowed:
            yield "Slow the channel", "slow", Tone.PLAIN
    elif case.is_open and case.accuses and case.parties.member.kind in SANCTIONABLE:
        if _removable(details):
            yield "Remove, no strike", "no_strike", Tone.PLAIN
        elif details.struck:
            yield "No strike", "no_strike", Tone.PLAIN
    if case.is_open and case.accuses:
        yield _CLOSE


def _heavier(details: CaseDetails, may_ban: bool) -> Iterator[Offer]:
    case, incident = details.case, details.case.kind is CaseKind.INCIDENT
    if not case.accuses or case.state is State.OVERTURNED or (case.state is State.CLOSED and not incident):
        return
    members = [one for one in authors(accused(case, details.evidence)) if one.kind in SANCTIONABLE]
    if any(member.kind is Sender.PERSON for member in members):
        if incident:
            yield "Time out all", "mute_all", Tone.DANGER
        elif case.is_open:
            yield "Time out", "mute", Tone.PLAIN
    if may_ban and any(not details.bans(member) for member in members):
        yield "Ban all" if members[1:] else "Ban", "ban_from", Tone.DANGER


def _tools(details: CaseDetails) -> Iterator[Offer]:
    case = details.case
    if details.failed:
        yield "Try again", "retry", Tone.PLAIN
    if (details.appealed or details).pictures and case.kind is not CaseKind.CONCERN:
        yield "Show the picture", "original", Tone.PLAIN
    if case.kind is not CaseKind.NOTE:
        yield "Note", "annotate", Tone.PLAIN
    if case.parties.member.id:
        yield "History", "about", Tone.PLAIN
    if case.accuses or case.kind is CaseKind.APPEAL:
        yield "Write an example", "example", Tone.PLAIN


def _removable(details: CaseDetails) -> bool:
    return details.case.kind is not CaseKind.NAME and not (
        details.done(ActionKind.REMOVE) or details.done(ActionKind.GONE)
    )


def _can_undo(details: CaseDetails) -> bool:
    """Whether there is a moderator's decision to take back."""
    case = details.case
    taken_back = case.kind in (CaseKind.SANCTION, CaseKind.APPEAL) and case.state is State.OVERTURNED
    return case.parties.moderator is not None and not taken_back

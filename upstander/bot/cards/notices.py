"""What members are told. A notice never names a reporter or a moderator, and claims only what was done."""

from collections.abc import Iterator

from upstander.bot.cards.details import CaseDetails
from upstander.bot.cards.format import gist, spoken, topic, when, with_names
from upstander.bot.context import CommunityTx
from upstander.domain.action import Action, ActionKind, NoticeReason, Outcome
from upstander.domain.case import Case, CaseKind, Purpose, State
from upstander.domain.message import Chat, Member, Source
from upstander.domain.views.text import count
from upstander.domain.views.view import Block, Button, File, Quote, Tone, View

RESULT = "Result of my appeal"
_QUOTED = 3


def notice(tx: CommunityTx, details: CaseDetails, member: Member, notice_reason: NoticeReason) -> View | None:
    """Draws what a member is told of a case. None if nothing came of it for them."""
    title = f"From the moderators of {details.community.chat}"
    if notice_reason is NoticeReason.APPEAL_REFUSED:
        refused = "A moderator has read your appeal, and the decision stands. /record shows any live strikes."
        return View(title, (refused,))
    if notice_reason is NoticeReason.STRIKE_WITHDRAWN:
        withdrawn = "A moderator has taken back your strike, with any timeout that it brought."
        return View(title, (f"{withdrawn} The message stays removed.",), tone=Tone.GOOD)
    if notice_reason is NoticeReason.TAKEN_BACK:
        mistaken = details.case.state is State.OVERTURNED and details.case.kind is not CaseKind.SANCTION
        opening = "A moderator found that you did nothing wrong. Sorry for the mistake. " if mistaken else ""
        taken_back = (
            "The action against you has been taken back, with any strike, timeout or ban that it brought."
        )
        if ends := [timeout.until for timeout in _timeouts(tx, member, tx.now)]:
            taken_back += f" A timeout for something else goes on until {when(tx.policy, max(ends))}."
        if tx.store.outbox.in_force(tx.community.id, ActionKind.BAN, tx.now, member.id):
            taken_back += " A ban for something else still stands."
        return View(title, (opening + taken_back,), tone=Tone.GOOD)
    if not (penalties := list(_penalties(tx, details, member))):
        return None
    appeal = Button("Appeal", details.community.id, f"contest {details.case.id}")
    result = Button(RESULT, details.community.id, f"result {details.case.id}")
    closing = (details.community.policy.notice, "If this is a mistake, you can appeal once.")
    return View(
        title,
        (" ".join(penalties), *with_names(_grounds(details, member), details.people), *closing),
        (appeal, result) if details.bans(member) else (appeal,),
        tone=Tone.WARNING,
    )


def follow_up(chat: Chat, case: Case, reported: str) -> View:
    """Tells a reporter that their report was dealt with, but not what was done to whom."""
    if case.kind is CaseKind.CONCERN:
        outcome = "and knows that someone may need help. Thank you for looking out for them."
    elif case.state is State.UPHELD:
        outcome = "and acted on it. Thank you. If it goes on, report it again."
    elif case.state is State.OVERTURNED:
        outcome = "and took no action this time. If it goes on, or there is more to it, report it again."
    else:
        outcome = "and has dealt with it. If it goes on, report it again."
    return View(
        f"From the moderators of {chat}", (f"A moderator has read your report of {reported}, {outcome}",)
    )


def repost(details: CaseDetails, channel: str, originals: tuple[File, ...]) -> View:
    """Draws what was removed from one channel, and from no other, which may have other readers."""
    blocks = [
        Quote(str(item.author), part.text)
        for item in details.removed
        if item.statement and item.channel == channel
        for part in item.statement.parts
        if part.source is not Source.QUOTE
    ]
    return View(
        "Put back by the moderators",
        ("This was removed by mistake.", *with_names(blocks, details.people)),
        files=originals,
    )


def _penalties(tx: CommunityTx, details: CaseDetails, member: Member) -> Iterator[str]:
    if removed := [action for action in details.done(ActionKind.REMOVE) if action.concerns(member)]:
        yield f"{len(removed)} of your messages were removed." if removed[1:] else "Your message was removed."
    for timeout in details.done(ActionKind.TIME_OUT):
        if timeout.concerns(member):
            yield from _how_long(tx, member, timeout)
    if details.bans(member):
        yield "The moderators have decided to ban you."
    if member.id in details.struck:
        strikes = count(len(tx.store.strikes.live(tx.community.id, member.id, tx.now)), "strike")
        lasting = count(tx.policy.strike_days, "day")
        yield f"This is a warning: you have {strikes}, and each lasts {lasting}."


def _how_long(tx: CommunityTx, member: Member, timeout: Action) -> Iterator[str]:
    """Says when a timeout ends, unless it was lifted. None shortens another, so the latest end counts."""
    unlifted = _timeouts(tx, member, timeout.created_at)
    if timeout in unlifted:
        end = max(one.until for one in unlifted)
        yield f"You {'are' if end > tx.now else 'were'} timed out until {when(tx.policy, end)}."
        if timeout.memo:
            yield "An earlier restriction may last longer."


def _timeouts(tx: CommunityTx, member: Member, at: float) -> list[Action]:
    in_force = tx.store.outbox.in_force(tx.community.id, ActionKind.TIME_OUT, at, member.id)
    return [timeout for timeout in in_force if timeout.outcome is Outcome.DONE]


def _grounds(details: CaseDetails, member: Member) -> Iterator[Block]:
    case = details.case
    if case.kind is CaseKind.SANCTION:
        reasons = (item for item in details.items(Purpose.NOTE) if item.statement and item.statement.parts)
        yield from (Quote("The reason given", gist(item, 1000)) for item in reasons)
        return
    judge = "A moderator" if case.state is State.UPHELD else "The bot"
    kind = topic(case) if case.kind is CaseKind.INCIDENT else spoken(case.category)
    fault = f"abusive ({kind})" if kind else "abusive"
    yield f"{judge} judged this to be {fault}." + (" Please change it." if case.kind is CaseKind.NAME else "")
    theirs = [item for item in details.items(Purpose.ACCUSING) if item.author.id == member.id]
    for item in sorted(theirs, key=lambda item: -item.worst.score)[:_QUOTED]:
        if item.statement and item.worst.text:
            yield Quote("", gist(item, 300))

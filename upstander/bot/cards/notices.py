"""What members are told. A notice never names a reporter or a moderator, and claims only what was done."""

from collections.abc import Iterator

from upstander.bot.cards.details import Dossier
from upstander.bot.cards.format import gist, spoken, topic, when, with_names
from upstander.bot.context import Work
from upstander.domain.action import Action, Deed, Occasion, Outcome
from upstander.domain.case import CaseKind, Purpose, State
from upstander.domain.message import Member, Source
from upstander.domain.views.text import count
from upstander.domain.views.view import Block, Button, File, Quote, Tone, View

_QUOTED = 3


def notice(work: Work, dossier: Dossier, member: Member, occasion: Occasion) -> View | None:
    """None if nothing came of the case for this member."""
    title = f"From the moderators of {dossier.community.chat}"
    if occasion is Occasion.APPEAL_REFUSED:
        refused = "A moderator has read your appeal, and the decision stands. /record shows any live strikes."
        return View(title, (refused,))
    if occasion is Occasion.TAKEN_BACK:
        mistaken = dossier.case.state is State.OVERTURNED and dossier.case.kind is not CaseKind.SANCTION
        opening = "A moderator found that you did nothing wrong. Sorry for the mistake. " if mistaken else ""
        taken_back = (
            "The action against you has been taken back, with any strike, timeout or ban that it brought."
        )
        if ends := [timeout.until for timeout in _timeouts(work, member, work.now)]:
            taken_back += f" A timeout for something else goes on until {when(work.policy, max(ends))}."
        return View(title, (opening + taken_back,), tone=Tone.GOOD)
    if not (penalties := list(_penalties(work, dossier, member))):
        return None
    appeal = Button("Appeal", dossier.community.id, f"contest {dossier.case.id}")
    closing = (dossier.community.policy.notice, "If this is a mistake, you can appeal once.")
    return View(
        title,
        (" ".join(penalties), *with_names(_grounds(dossier, member), dossier.people), *closing),
        (appeal,),
        tone=Tone.WARNING,
    )


def repost(dossier: Dossier, channel: str, originals: tuple[File, ...]) -> View:
    """Only what was removed from this channel, since others may have other readers."""
    blocks = [
        Quote(str(piece.author), part.text)
        for piece in dossier.removed
        if piece.statement and piece.channel == channel
        for part in piece.statement.parts
        if part.source is not Source.QUOTE
    ]
    return View(
        "Put back by the moderators",
        ("This was removed by mistake.", *with_names(blocks, dossier.people)),
        files=originals,
    )


def _penalties(work: Work, dossier: Dossier, member: Member) -> Iterator[str]:
    if removed := [action for action in dossier.done(Deed.REMOVE) if action.concerns(member)]:
        yield f"{len(removed)} of your messages were removed." if removed[1:] else "Your message was removed."
    for timeout in dossier.done(Deed.TIME_OUT):
        if timeout.concerns(member):
            yield from _how_long(work, member, timeout)
    if any(action.deed is Deed.BAN and action.stands for action in dossier.actions):
        yield "The moderators have decided to ban you."
    if member.id in dossier.struck:
        strikes = count(len(work.store.strikes.live(work.community.id, member.id, work.now)), "strike")
        lasting = count(work.policy.strike_days, "day")
        yield f"This is a warning: you have {strikes}, and each lasts {lasting}."


def _how_long(work: Work, member: Member, timeout: Action) -> Iterator[str]:
    """No timeout shortens another, so the latest end counts. One that was lifted is not spoken of."""
    unlifted = _timeouts(work, member, timeout.created_at)
    if timeout in unlifted:
        end = max(one.until for one in unlifted)
        yield f"You {'are' if end > work.now else 'were'} timed out until {when(work.policy, end)}."
        if timeout.memo:
            yield "An earlier restriction may last longer."


def _timeouts(work: Work, member: Member, at: float) -> list[Action]:
    in_force = work.store.outbox.in_force(work.community.id, Deed.TIME_OUT, at, member.id)
    return [timeout for timeout in in_force if timeout.outcome is Outcome.DONE]


def _grounds(dossier: Dossier, member: Member) -> Iterator[Block]:
    case = dossier.case
    if case.kind is CaseKind.SANCTION:
        reasons = (
            piece for piece in dossier.pieces(Purpose.NOTE) if piece.statement and piece.statement.parts
        )
        yield from (Quote("The reason given", gist(piece, 1000)) for piece in reasons)
        return
    judge = "A moderator" if case.state is State.UPHELD else "The bot"
    kind = topic(case) if case.kind is CaseKind.INCIDENT else spoken(case.category)
    fault = f"abusive ({kind})" if kind else "abusive"
    yield f"{judge} judged this to be {fault}." + (" Please change it." if case.kind is CaseKind.NAME else "")
    theirs = [piece for piece in dossier.pieces(Purpose.EXHIBIT) if piece.author.id == member.id]
    for piece in sorted(theirs, key=lambda piece: -piece.worst.score)[:_QUOTED]:
        if piece.statement and piece.worst.text:
            yield Quote("", gist(piece, 300))

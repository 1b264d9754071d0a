"""What members are told. A notice never names a reporter or a moderator, and claims only what was done."""

from collections.abc import Iterator

from upstander.bot.cards.dossier import Dossier
from upstander.bot.cards.wording import gist, spoken, when, with_names
from upstander.domain.action import Deed, Occasion
from upstander.domain.case import CaseKind, Purpose, State
from upstander.domain.durations import count
from upstander.domain.message import Member, Source
from upstander.domain.view import Block, Button, File, Quote, Tone, View

_QUOTED = 3


def notice(dossier: Dossier, member: Member, occasion: Occasion, live_strikes: int) -> View | None:
    """None if nothing came of the case for this member."""
    title = f"From the moderators of {dossier.community.chat}"
    if occasion is Occasion.APPEAL_REFUSED:
        return View(title, ("A moderator has read your appeal, and the decision stands.",))
    if occasion is Occasion.TAKEN_BACK:
        mistaken = dossier.case.state is State.OVERTURNED and dossier.case.kind is not CaseKind.SANCTION
        opening = "A moderator found that you did nothing wrong. Sorry for the mistake. " if mistaken else ""
        taken_back = (
            "The action against you has been taken back, with any strike, timeout or ban that it brought."
        )
        return View(title, (opening + taken_back,), tone=Tone.GOOD)
    if not (penalties := list(_penalties(dossier, member, live_strikes))):
        return None
    appeal = Button("Appeal", dossier.community.id, f"contest {dossier.case.id}")
    closing = (dossier.community.policy.notice, "If this is a mistake, you can appeal once.")
    return View(
        title,
        (" ".join(penalties), *with_names(_grounds(dossier, member), dossier.people), *closing),
        (appeal,),
        tone=Tone.WARNING,
    )


def repost(dossier: Dossier, originals: tuple[File, ...]) -> View:
    blocks = [
        Quote(str(piece.author), part.text)
        for piece in dossier.removed
        if piece.statement
        for part in piece.statement.parts
        if part.source is not Source.QUOTE
    ]
    return View(
        "Put back by the moderators",
        ("This was removed by mistake.", *with_names(blocks, dossier.people)),
        files=originals,
    )


def _penalties(dossier: Dossier, member: Member, live_strikes: int) -> Iterator[str]:
    policy = dossier.community.policy
    if removed := [action for action in dossier.done(Deed.REMOVE) if action.concerns(member)]:
        yield f"{len(removed)} of your messages were removed." if removed[1:] else "Your message was removed."
    for timeout in dossier.done(Deed.TIME_OUT):
        if timeout.concerns(member):
            yield f"You are timed out until {when(policy, timeout.until)}."
    if any(action.deed is Deed.BAN and action.stands for action in dossier.actions):
        yield "The moderators have decided to ban you."
    if member.id in dossier.struck:
        lasting = count(policy.strike_days, "day")
        yield f"This is a warning: you have {count(live_strikes, 'strike')}, and each lasts {lasting}."


def _grounds(dossier: Dossier, member: Member) -> Iterator[Block]:
    case = dossier.case
    if case.kind is CaseKind.SANCTION:
        reasons = (
            piece for piece in dossier.pieces(Purpose.NOTE) if piece.statement and piece.statement.parts
        )
        yield from (Quote("The reason given", gist(piece, 1000)) for piece in reasons)
        return
    judge = "The bot" if case.is_open else "A moderator"
    fault = f"abusive ({spoken(case.category)})" if case.category else "abusive"
    yield f"{judge} judged this to be {fault}." + (" Please change it." if case.kind is CaseKind.NAME else "")
    theirs = [piece for piece in dossier.pieces(Purpose.EXHIBIT) if piece.author.id == member.id]
    for piece in sorted(theirs, key=lambda piece: -piece.worst.score)[:_QUOTED]:
        if piece.statement and piece.worst.text:
            yield Quote("", gist(piece, 300))

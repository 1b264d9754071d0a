"""Removals, strikes, timeouts and bans: ordering them once, and taking them back."""

from collections.abc import Sequence
from dataclasses import replace

from upstander.bot.context import Work
from upstander.config.units import DAY
from upstander.domain.action import Action, Deed, Occasion, Outcome
from upstander.domain.case import Case, CaseKind, Evidence, State
from upstander.domain.community import timeout_for
from upstander.domain.message import Member, Sender

# The `until` of a ban.
FOR_EVER = 1e12
# A notice says only what was done, so it gives the sanctions time to be carried out.
NOTICE_DELAY_SECONDS = 0.5
REVERSALS = {Deed.TIME_OUT: Deed.LIFT, Deed.BAN: Deed.UNBAN}
PENALTIES = (Deed.REMOVE, Deed.TIME_OUT, Deed.BAN)


def impose(work: Work, case: Case, pieces: Sequence[Evidence], *, strike: bool, timeout: int = 0) -> None:
    """Remove one member's messages, and tell them of whatever is new."""
    removed = remove(work, case, pieces)
    if penalise(work, case, pieces[0].author, strike=strike, timeout=timeout) or removed:
        tell(work, case, pieces[0].author, Occasion.SANCTIONED)


def penalise(work: Work, case: Case, member: Member, *, strike: bool, timeout: int = 0) -> bool:
    """A strike brings the ladder's timeout, or `timeout` if that is longer. True if anything is new."""
    struck = strike and _add_strike(work, case, member)
    if struck and member.kind is Sender.PERSON:
        strikes = len(work.store.strikes.live(work.community.id, member.id, work.now))
        timeout = max(timeout, timeout_for(work.policy, strikes))
    if timeout and member.kind is Sender.PERSON:
        return time_out(work, case, member, timeout) or struck
    return struck


def _add_strike(work: Work, case: Case, member: Member) -> bool:
    expires_at = work.now + work.policy.strike_days * DAY
    return member.kind in (Sender.PERSON, Sender.CHANNEL) and work.store.strikes.add(
        case, member.id, expires_at
    )


def remove(work: Work, case: Case, pieces: Sequence[Evidence]) -> bool:
    wanted = {(piece.channel, piece.message) for piece in pieces if piece.message}
    kind, _, album = case.key.partition(":")
    if kind == "album" and wanted:
        wanted |= {(pieces[0].channel, id) for id in work.store.verdicts.album(work.community.id, album)}
    wanted -= {(one.channel, one.message) for one in _standing(work, case, Deed.REMOVE)}
    for channel, message in sorted(wanted):
        work.order(Deed.REMOVE, case, pieces[0].author, channel=channel, message=message)
    return bool(wanted)


def time_out(work: Work, case: Case, member: Member, seconds: int) -> bool:
    """False if this case has already timed the member out for as long."""
    in_force = work.store.outbox.in_force(work.community.id, Deed.TIME_OUT, work.now, member.id)
    if any(one.case_id == case.id and one.until - one.created_at >= seconds - 1 for one in in_force):
        return False
    work.order(Deed.TIME_OUT, case, member, until=work.now + seconds)
    return True


def tell(work: Work, case: Case, member: Member, occasion: Occasion) -> None:
    """A notice that still waits is drawn when it is sent, so it speaks for both."""
    waiting = [one for one in _standing(work, case, Deed.TELL) if not one.attempts and one.memo == occasion]
    if member.kind is Sender.PERSON and not any(one.concerns(member) for one in waiting):
        work.order(Deed.TELL, case, member, memo=occasion, delay=NOTICE_DELAY_SECONDS)


def take_back(work: Work, case: Case, member: Member | None = None) -> list[Member]:
    """Undo what a case did, to everyone or to one member. Returns those who had felt any of it."""
    theirs = [one for one in work.store.outbox.of_case(case.id) if member is None or one.concerns(member)]
    struck = work.store.strikes.struck(case)
    work.store.strikes.revoke(case.id, member.id if member else None)
    reversed_already = {one.subject for one in theirs if one.deed in REVERSALS.values()}
    affected = {one.member.id: one.member for one in theirs if one.member and one.member.id in struck}
    for action in theirs:
        if action.deed is Deed.TELL and action.outcome is Outcome.PENDING:
            work.store.outbox.finish([action], Outcome.CANCELLED)
        outstanding = action.deed in PENALTIES and action.id not in reversed_already
        if outstanding and _reverse(work, case, action) and action.member:
            affected[action.member.id] = action.member
    _end_appeals(work, case, member)
    return list(affected.values())


def release(work: Work, member: Member) -> None:
    """A person lifted the member's timeout by hand, so no retry may put it back."""
    for action in work.store.outbox.in_force(work.community.id, Deed.TIME_OUT, work.now, member.id):
        if action.outcome is Outcome.PENDING:
            work.store.outbox.finish([action], Outcome.CANCELLED)
        else:
            lifted = Action(work.community.id, Deed.LIFT, work.now, action.case_id, member, subject=action.id)
            work.store.outbox.add(replace(lifted, outcome=Outcome.DONE))
        if action.case_id and (case := work.store.cases.get(work.community.id, action.case_id)):
            work.redraw(case)


def end_slowing(work: Work, case: Case) -> None:
    for slowing in _standing(work, case, Deed.SLOW):
        work.store.outbox.update([slowing], until=min(slowing.until, work.now))
    work.store.outbox.update(_standing(work, case, Deed.UNSLOW), due_at=work.now)


def earned_a_strike(work: Work, pieces: Sequence[Evidence]) -> bool:
    """A message can be in an incident and in a case of its own, and is punished in only one."""
    author, places = pieces[0].author.id, {(one.channel, one.message) for one in pieces if one.message}
    cases = work.store.cases.holding(work.community.id, author, places)
    return any(author in work.store.strikes.struck(case) for case in cases)


def _end_appeals(work: Work, case: Case, member: Member | None) -> None:
    """Nothing is left to appeal against, so nobody must be told later that it stands."""
    for child in work.store.cases.children(case):
        theirs = member is None or child.parties.member.id == member.id
        if child.kind is CaseKind.APPEAL and child.is_open and theirs:
            work.save(replace(child, state=State.OVERTURNED, decided_at=work.now))


def _reverse(work: Work, case: Case, action: Action) -> bool:
    """An action that has been tried may have worked, whatever was heard back."""
    if action.outcome in (Outcome.PENDING, Outcome.FAILED):
        work.store.outbox.finish([action], Outcome.CANCELLED)
    if not action.stands or not action.attempts:
        return False
    if action.deed in REVERSALS and action.until > work.now:
        work.order(REVERSALS[action.deed], case, action.member, subject=action.id)
    return True


def _standing(work: Work, case: Case, deed: Deed) -> list[Action]:
    return [action for action in work.store.outbox.of_case(case.id) if action.deed is deed and action.stands]

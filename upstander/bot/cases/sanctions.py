"""Removals, strikes, timeouts and bans: ordering them once, and taking them back."""

from collections.abc import Sequence
from dataclasses import replace

from upstander.bot.context import CommunityTx
from upstander.config.units import DAY
from upstander.domain.action import SANCTIONABLE, Action, ActionKind, GoneReason, NoticeReason, Outcome
from upstander.domain.case import Case, CaseKind, Evidence, State
from upstander.domain.community import timeout_for
from upstander.domain.message import Member, Sender

# The `until` of a ban.
FOR_EVER = 1e12
# A notice says only what was done, so it gives the sanctions time to be carried out.
NOTICE_DELAY_SECONDS = 0.5
REVERSALS = {ActionKind.TIME_OUT: ActionKind.LIFT, ActionKind.BAN: ActionKind.UNBAN}
PENALTIES = (ActionKind.REMOVE, ActionKind.TIME_OUT, ActionKind.BAN)


def impose(tx: CommunityTx, case: Case, items: Sequence[Evidence], *, strike: bool, timeout: int = 0) -> None:
    """Removes one member's messages, and tells them of whatever is new."""
    removed = remove(tx, case, items)
    if penalise(tx, case, items[0].author, strike=strike, timeout=timeout) or removed:
        send_notice(tx, case, items[0].author, NoticeReason.SANCTIONED)


def penalise(tx: CommunityTx, case: Case, member: Member, *, strike: bool, timeout: int = 0) -> bool:
    """Gives a strike with the ladder's timeout, or `timeout` if that is longer. True if anything is new."""
    struck = strike and _add_strike(tx, case, member)
    if struck and member.kind is Sender.PERSON:
        strikes = len(tx.store.strikes.live(tx.community.id, member.id, tx.now))
        timeout = max(timeout, timeout_for(tx.policy, strikes))
    if timeout and member.kind is Sender.PERSON:
        return time_out(tx, case, member, timeout) or struck
    return struck


def _add_strike(tx: CommunityTx, case: Case, member: Member) -> bool:
    expires_at = tx.now + tx.policy.strike_days * DAY
    return member.kind in SANCTIONABLE and tx.store.strikes.add(case, member.id, expires_at)


def remove(tx: CommunityTx, case: Case, items: Sequence[Evidence]) -> bool:
    """Orders the messages removed, with the rest of their album. False if that was ordered already."""
    wanted = {(item.channel, item.message) for item in items if item.message}
    kind, _, album = case.key.partition(":")
    if kind == "album" and wanted:
        wanted |= {(items[0].channel, id) for id in tx.store.verdicts.album(tx.community.id, album)}
    wanted -= {(one.channel, one.message) for one in _standing(tx, case, ActionKind.REMOVE)}
    wanted -= {(one.channel, one.message) for one in _standing(tx, case, ActionKind.GONE)}
    for channel, message in sorted(wanted):
        tx.enqueue(ActionKind.REMOVE, case, items[0].author, channel=channel, message=message)
    return bool(wanted)


def remove_recent(tx: CommunityTx, case: Case, member: Member) -> int:
    """Orders all that a member wrote in the last day removed. Returns how many messages that adds."""
    written = set(tx.store.verdicts.written_by(tx.community.id, member.id, tx.now - DAY))
    written -= {(one.channel, one.message) for one in _standing(tx, case, ActionKind.REMOVE)}
    for channel, message in sorted(written):
        tx.enqueue(ActionKind.REMOVE, case, member, channel=channel, message=message)
    return len(written)


def note_gone(tx: CommunityTx, case: Case, channel: str, message: str, reason: GoneReason) -> None:
    """Records that a case's message is not there, unless the bot itself removes it."""
    actions = [one for id in (case.id, case.parent_id) if id for one in tx.store.outbox.of_case(id)]
    accounted_for = (ActionKind.REMOVE, ActionKind.GONE)
    if not any(one.kind in accounted_for and one.stands and one.message == message for one in actions):
        gone = Action(tx.community.id, ActionKind.GONE, tx.now, case.id, None, channel, message, memo=reason)
        tx.store.outbox.add(replace(gone, outcome=Outcome.DONE))
        tx.redraw(case)


def time_out(tx: CommunityTx, case: Case, member: Member, seconds: int) -> bool:
    """Orders a timeout. False if this case has already timed the member out for as long."""
    in_force = tx.store.outbox.in_force(tx.community.id, ActionKind.TIME_OUT, tx.now, member.id)
    if any(one.case_id == case.id and one.until - one.created_at >= seconds - 1 for one in in_force):
        return False
    tx.enqueue(ActionKind.TIME_OUT, case, member, until=tx.now + seconds)
    return True


def ban(tx: CommunityTx, case: Case, member: Member) -> bool:
    """Orders a ban. False if this case has already banned the member."""
    in_force = tx.store.outbox.in_force(tx.community.id, ActionKind.BAN, tx.now, member.id)
    if any(one.case_id == case.id for one in in_force):
        return False
    tx.enqueue(ActionKind.BAN, case, member, until=FOR_EVER)
    return True


def withdraw_strike(tx: CommunityTx, case: Case, member: Member) -> None:
    """Takes back a case's strike and the timeout that came with it, and leaves its removal."""
    if not tx.store.strikes.revoke(case.id, member.id):
        return
    for timeout in tx.store.outbox.in_force(tx.community.id, ActionKind.TIME_OUT, tx.now, member.id):
        if timeout.case_id == case.id:
            _reverse(tx, case, timeout)
    send_notice(tx, case, member, NoticeReason.STRIKE_WITHDRAWN)


def send_notice(tx: CommunityTx, case: Case, member: Member, notice_reason: NoticeReason) -> None:
    """Orders a notice, unless one is waiting: that is drawn when it is sent, so it speaks for both."""
    waiting = [
        one
        for one in _standing(tx, case, ActionKind.NOTICE)
        if not one.attempts and one.memo == notice_reason
    ]
    if member.kind is Sender.PERSON and not any(one.concerns(member) for one in waiting):
        tx.enqueue(ActionKind.NOTICE, case, member, memo=notice_reason, delay=NOTICE_DELAY_SECONDS)


def revert(tx: CommunityTx, case: Case, member: Member | None = None) -> list[Member]:
    """Undoes what a case did, to everyone or to one member. Returns those who had felt any of it."""
    theirs = [one for one in tx.store.outbox.of_case(case.id) if member is None or one.concerns(member)]
    struck = tx.store.strikes.struck(case)
    tx.store.strikes.revoke(case.id, member.id if member else None)
    reversed_already = {one.subject for one in theirs if one.kind in REVERSALS.values()}
    affected = {one.member.id: one.member for one in theirs if one.member and one.member.id in struck}
    for action in theirs:
        if action.kind is ActionKind.NOTICE and action.outcome is Outcome.PENDING:
            tx.store.outbox.finish([action], Outcome.CANCELLED)
        outstanding = action.kind in PENALTIES and action.id not in reversed_already
        if outstanding and _reverse(tx, case, action) and action.member:
            affected[action.member.id] = action.member
    _end_appeals(tx, case, member)
    return list(affected.values())


def release(tx: CommunityTx, member: Member) -> None:
    """Records that a person lifted a member's timeout by hand, so that no retry puts it back."""
    for action in tx.store.outbox.in_force(tx.community.id, ActionKind.TIME_OUT, tx.now, member.id):
        if action.outcome is Outcome.PENDING:
            tx.store.outbox.finish([action], Outcome.CANCELLED)
        else:
            lifted = Action(
                tx.community.id, ActionKind.LIFT, tx.now, action.case_id, member, subject=action.id
            )
            tx.store.outbox.add(replace(lifted, outcome=Outcome.DONE))
        if action.case_id and (case := tx.store.cases.get(tx.community.id, action.case_id)):
            tx.redraw(case)


def end_slow_mode(tx: CommunityTx, case: Case) -> None:
    for slow_mode in _standing(tx, case, ActionKind.SLOW):
        tx.store.outbox.update([slow_mode], until=min(slow_mode.until, tx.now))
    tx.store.outbox.update(_standing(tx, case, ActionKind.UNSLOW), due_at=tx.now)


def earned_a_strike(tx: CommunityTx, items: Sequence[Evidence]) -> bool:
    """Whether any of these messages has brought a strike, in an incident or in a case of its own."""
    author, places = items[0].author.id, {(one.channel, one.message) for one in items if one.message}
    cases = tx.store.cases.holding(tx.community.id, author, places)
    return any(author in tx.store.strikes.struck(case) for case in cases)


def _end_appeals(tx: CommunityTx, case: Case, member: Member | None) -> None:
    """Grants the open appeals against a case, since nothing is left to appeal against."""
    for child in tx.store.cases.children(case):
        theirs = member is None or child.parties.member.id == member.id
        if child.kind is CaseKind.APPEAL and child.is_open and theirs:
            tx.save(replace(child, state=State.OVERTURNED, decided_at=tx.now))


def _reverse(tx: CommunityTx, case: Case, action: Action) -> bool:
    """Cancels or reverses an action. True if it was tried, and so may have worked, whatever was heard."""
    if action.outcome in (Outcome.PENDING, Outcome.FAILED):
        tx.store.outbox.finish([action], Outcome.CANCELLED)
    if not action.stands or not action.attempts:
        return False
    if action.kind in REVERSALS and action.until > tx.now:
        tx.enqueue(REVERSALS[action.kind], case, action.member, subject=action.id)
    return True


def _standing(tx: CommunityTx, case: Case, kind: ActionKind) -> list[Action]:
    return [action for action in tx.store.outbox.of_case(case.id) if action.kind is kind and action.stands]

"""Moderators' decisions on cases, undoing them, and going back to review mode when many overturn the bot."""

from collections.abc import Sequence
from dataclasses import replace

from upstander.bot.cards import announcements
from upstander.bot.cases import authority, incidents, labels, notify, sanctions
from upstander.bot.cases.authority import DecisionError, Moderator
from upstander.bot.context import CommunityTx
from upstander.config.policy import Mode
from upstander.domain.action import SANCTIONABLE, Action, ActionKind, NoticeReason, Outcome
from upstander.domain.case import Case, CaseKind, Evidence, State, authors
from upstander.domain.message import Member, Sender
from upstander.storage.queries.communities import Change

DISMISSED_AT_ONCE = 200


def uphold(
    tx: CommunityTx, case: Case, moderator: Moderator, timeout: int = 0, *, strike: bool = True
) -> Case:
    """Finds a case abusive, and removes its message. Without a `strike`, the bot's own is withdrawn too."""
    member = case.parties.member
    authority.require_above(moderator, member)
    if not strike:
        authority.require_impartial(tx, case, moderator)
    if timeout and member.kind is not Sender.PERSON:
        raise DecisionError(f"{member} is not a person, and cannot be timed out. Press Abusive instead.")
    case, items = resolve(tx, case, State.UPHELD, moderator), tx.store.evidence.accusing(case)
    if not strike:
        sanctions.withdraw_strike(tx, case, member)
    sanctions.impose(
        tx, case, items, strike=strike and not sanctions.earned_a_strike(tx, items), timeout=timeout
    )
    labels.label(tx, case, abusive=True)
    return conclude(tx, case)


def within_reach(items: Sequence[Evidence], moderator: Moderator) -> list[Evidence]:
    """Picks the messages of those whom the moderator outranks, and refuses if there are none."""
    if not (theirs := [item for item in items if moderator.may_act_on(item.author)]):
        raise DecisionError("There is nobody in this case whom you outrank. Ask someone who does.")
    return theirs


def uphold_incident(
    tx: CommunityTx, incident: Case, moderator: Moderator, items: Sequence[Evidence], timeout: int = 0
) -> Case:
    """Upholds an incident. This is allowed again after slow mode, or to add a timeout."""
    items = within_reach(items, moderator)
    if incident.state is State.CLOSED:
        incident = tx.store.cases.save(incident.reopened())
    if incident.state is not State.UPHELD or not timeout:
        incident = resolve(tx, incident, State.UPHELD, moderator)
    incidents.punish(tx, incident, items, timeout)
    incidents.resolve_children(tx, incident, items)
    tx.redraw(incident)
    return conclude(tx, incident)


def bannable(case: Case, items: Sequence[Evidence], moderator: Moderator) -> list[Member]:
    """Lists whom a ban from this case would fall on, and refuses if that is nobody."""
    authority.require_may_ban(moderator)
    if case.state is State.OVERTURNED:
        raise DecisionError(already_decided(case))
    members = [
        member
        for member in authors(within_reach(items, moderator))
        if member.kind in SANCTIONABLE and member.id != moderator.member.id
    ]
    if not members:
        raise DecisionError(f"There is nobody in case {case.id} whom you can ban.")
    return members


def ban(tx: CommunityTx, case: Case, moderator: Moderator, items: Sequence[Evidence]) -> list[Member]:
    """Upholds a case, unless that is done, and bans the writers of these messages."""
    members = bannable(case, items, moderator)
    if case.state is not State.UPHELD and case.kind is CaseKind.INCIDENT:
        case = uphold_incident(tx, case, moderator, items)
    elif case.state is not State.UPHELD:
        case = uphold(tx, case, moderator)
    for member in members:
        if sanctions.ban(tx, case, member):
            sanctions.send_notice(tx, case, member, NoticeReason.SANCTIONED)
    tx.redraw(case)
    return members


def slow(tx: CommunityTx, incident: Case, moderator: Moderator, seconds: int) -> None:
    """Slows an incident's channel. That closes the incident, unless the moderator is among the accused."""
    assert incident.parties.channel
    channel = incident.parties.channel.id
    if incident.state is State.OVERTURNED:
        raise DecisionError(already_decided(incident))
    if tx.store.outbox.in_force(tx.community.id, ActionKind.SLOW, tx.now, channel=channel):
        raise DecisionError("The channel is slowed already, and goes back to its pace by itself.")
    slowed = tx.enqueue(ActionKind.SLOW, incident, channel=channel, until=tx.now + seconds)
    tx.enqueue(ActionKind.UNSLOW, incident, channel=channel, subject=slowed, delay=seconds)
    if incident.is_open and authority.is_impartial(tx, incident, moderator):
        close(tx, incident, moderator)


def overturn(tx: CommunityTx, case: Case, moderator: Moderator) -> Case:
    """Finds a case not abusive: takes back whatever it brought, and says so to whoever felt it."""
    authority.require_impartial(tx, case, moderator)
    authority.require_may_revert(tx, case, moderator)
    case = resolve(tx, case, State.OVERTURNED, moderator)
    children = _resolve_children(tx, case)
    for cleared in (case, *children):
        for item in tx.store.evidence.accusing(cleared):
            tx.store.hostile.withdraw(tx.community.id, item)
        revert(tx, cleared)
    labels.label(tx, case, abusive=False)
    if any(cleared.automatic for cleared in (case, *children)):
        review_if_often_wrong(tx)
    return conclude(tx, case)


def close(tx: CommunityTx, case: Case, moderator: Moderator) -> Case:
    """Closes a case with no finding: nothing is learnt, and nothing is taken back."""
    authority.require_impartial(tx, case, moderator)
    case = resolve(tx, case, State.CLOSED, moderator)
    _resolve_children(tx, case)
    return conclude(tx, case)


def dismissible(tx: CommunityTx, moderator: Moderator, up_to: int | None = None) -> list[Case]:
    """Lists the lesser cases, up to a number, that a moderator may close in bulk."""
    return tx.store.cases.lesser(tx.community.id, up_to, moderator.member.id, DISMISSED_AT_ONCE)


def dismiss(tx: CommunityTx, cases: Sequence[Case], moderator: Moderator) -> list[Case]:
    """Closes several cases that are `dismissible`, as one decision."""
    closed = [resolve(tx, case, State.CLOSED, moderator) for case in cases]
    conclude(tx, closed[-1])
    return closed


def undo_dismissal(tx: CommunityTx, case: Case, moderator: Moderator) -> list[Case]:
    """Reopens every case that was closed in the same press as this one."""
    return [undo(tx, one, moderator) for one in tx.store.cases.closed_with(case)]


def undo(tx: CommunityTx, case: Case, moderator: Moderator) -> Case:
    """Takes back a decision with its label and its sanctions. The case is open again."""
    authority.require_impartial(tx, case, moderator)
    authority.require_may_revert(tx, case, moderator)
    if case.is_open:
        raise DecisionError(f"Case {case.id} is open, so there is no decision to undo. See /case {case.id}.")
    if case.kind is CaseKind.SANCTION and case.state is State.OVERTURNED:
        raise DecisionError(f"Case {case.id} has been taken back already. See /case {case.id}.")
    sanctions.end_slow_mode(tx, case)
    followers = [child for child in tx.store.cases.children(case) if child.decided_at == case.decided_at]
    for decided in (case, *(child for child in followers if child.kind is not CaseKind.APPEAL)):
        labels.retract(tx, decided)
        if decided.state is State.UPHELD:
            revert(tx, decided)
        if decided.kind is CaseKind.SANCTION:
            return tx.save(replace(decided, state=State.OVERTURNED))
        tx.save(decided.reopened())
    return case.reopened()


def retry(tx: CommunityTx, case: Case, moderator: Moderator, actions: Sequence[Action]) -> None:
    """Orders again those of a case's actions that failed."""
    if not (failed := [action for action in actions if action.outcome is Outcome.FAILED]):
        raise DecisionError(f"Nothing is left to try again. /case {case.id} shows what was done.")
    if any(action.kind in (ActionKind.BAN, ActionKind.UNBAN) for action in failed):
        authority.require_may_ban(moderator)
    tx.store.outbox.update(failed, outcome=Outcome.PENDING, problem="", attempts=0, due_at=tx.now)
    # While nothing had come of the case, there was nothing to tell.
    notified = {one.member for one in actions if one.kind is ActionKind.NOTICE}
    for action in failed:
        penalty = action.kind in sanctions.PENALTIES and action.case_id == case.id
        if penalty and action.member and action.member not in notified:
            sanctions.send_notice(tx, case, action.member, NoticeReason.SANCTIONED)
    tx.redraw(case, 1)


def revert(tx: CommunityTx, case: Case, member: Member | None = None) -> None:
    """Takes back a case's sanctions, and tells those who felt them."""
    for affected in sanctions.revert(tx, case, member):
        sanctions.send_notice(tx, case, affected, NoticeReason.TAKEN_BACK)
    tx.redraw(case)


def resolve(tx: CommunityTx, case: Case, state: State, moderator: Moderator) -> Case:
    """Records a decision. Of two moderators who decide at once, one wins, and the other is told."""
    parties = replace(case.parties, moderator=moderator.member)
    decided = replace(case, state=state, decided_at=tx.now, parties=parties)
    if not tx.store.cases.resolve(decided):
        raise DecisionError(already_decided(case))
    tx.redraw(decided, 0.1)
    return decided


def conclude(tx: CommunityTx, case: Case) -> Case:
    """Does what was waiting for a decision."""
    notify.tell_reporters(tx, case)
    notify.bring_forward(tx)
    tx.store.erasure.resume(tx.now, tx.community.id)
    return case


def already_decided(case: Case) -> str:
    who = f" by {case.parties.moderator}" if case.parties.moderator else ""
    return (
        f"Case {case.id} was already decided{who}: {case.outcome}. To change that, first use /undo {case.id}."
    )


def _resolve_children(tx: CommunityTx, case: Case) -> list[Case]:
    if case.kind is not CaseKind.INCIDENT:
        return []
    return incidents.resolve_children(tx, case, incidents.at_issue(tx, case))


RECENT_REMOVALS = 10
FEWEST_OVERTURNED = 4
THE_BOT = Member("", "Upstander")


def review_if_often_wrong(tx: CommunityTx) -> None:
    """Goes back to review mode if moderators have overturned most of the latest automatic removals."""
    policy = tx.policy
    enforcing = Mode.ENFORCE in (policy.mode, *(own.mode for own in policy.channels.values()))
    recent = tx.store.cases.automatic_removals(tx.community.id, policy.enforcing_since, RECENT_REMOVALS)
    overturned = recent.count(State.OVERTURNED)
    if not enforcing or overturned < FEWEST_OVERTURNED or 2 * overturned <= len(recent):
        return
    channels = {
        id: own.model_copy(update={"mode": None}) if own.mode is Mode.ENFORCE else own
        for id, own in policy.channels.items()
    }
    tx.store.communities.set_policy(tx.community.id, policy.changed(mode=Mode.REVIEW, channels=channels))
    why = f"moderators overturned {overturned} of the last {len(recent)} automatic removals"
    tx.store.communities.record(tx.community.id, Change(tx.now, THE_BOT, f"Mode: review, as {why}."))
    tx.announce(announcements.back_in_review(why))

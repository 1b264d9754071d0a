"""Moderators' decisions on cases, undoing them, and going back to review mode when many overturn the bot."""

from dataclasses import replace

from upstander.bot.cards import announcements
from upstander.bot.cases import incidents, labels, sanctions
from upstander.bot.context import CommunityTx
from upstander.config.policy import Mode
from upstander.domain.action import NoticeReason
from upstander.domain.case import Case, CaseKind, Evidence, State
from upstander.domain.message import Member
from upstander.errors import UpstanderError
from upstander.storage.queries.communities import Change


class DecisionError(UpstanderError):
    pass


def uphold(tx: CommunityTx, case: Case, moderator: Member, timeout: int = 0) -> Case:
    """Abusive: remove it, and give its author a strike."""
    case, items = resolve(tx, case, State.UPHELD, moderator), tx.store.evidence.accusing(case)
    sanctions.impose(tx, case, items, strike=not sanctions.earned_a_strike(tx, items), timeout=timeout)
    labels.label(tx, case, abusive=True)
    return case


def uphold_incident(
    tx: CommunityTx, incident: Case, moderator: Member, items: list[Evidence], timeout: int
) -> Case:
    """Uphold an incident. Allowed again after slow mode, or to add a timeout."""
    if incident.state is State.CLOSED:
        incident = tx.store.cases.save(incident.reopened())
    if incident.state is not State.UPHELD or not timeout:
        incident = resolve(tx, incident, State.UPHELD, moderator)
    incidents.punish(tx, incident, items, timeout)
    incidents.resolve_children(tx, incident, items)
    tx.redraw(incident)
    return incident


def overturn(tx: CommunityTx, case: Case, moderator: Member) -> Case:
    """Not abusive: take back whatever it brought, and say so to whoever felt it."""
    case = resolve(tx, case, State.OVERTURNED, moderator)
    children = _resolve_children(tx, case)
    for cleared in (case, *children):
        for item in tx.store.evidence.accusing(cleared):
            tx.store.hostile.withdraw(tx.community.id, item)
        revert(tx, cleared)
    labels.label(tx, case, abusive=False)
    if any(cleared.automatic for cleared in (case, *children)):
        review_if_often_wrong(tx)
    return case


def close(tx: CommunityTx, case: Case, moderator: Member) -> Case:
    """Dealt with or dismissed, with no finding: nothing is learnt, and nothing is taken back."""
    case = resolve(tx, case, State.CLOSED, moderator)
    _resolve_children(tx, case)
    return case


def undo(tx: CommunityTx, case: Case) -> Case:
    """Take back a decision with its label and its sanctions. The case is open again."""
    if case.is_open:
        raise DecisionError(f"Case {case.id} is open, so there is no decision to undo. See /case {case.id}.")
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


def revert(tx: CommunityTx, case: Case, member: Member | None = None) -> None:
    for affected in sanctions.revert(tx, case, member):
        sanctions.send_notice(tx, case, affected, NoticeReason.TAKEN_BACK)
    tx.redraw(case)


def resolve(tx: CommunityTx, case: Case, state: State, moderator: Member) -> Case:
    """Of two moderators who decide at once, one wins, and the other is told."""
    parties = replace(case.parties, moderator=moderator)
    decided = replace(case, state=state, decided_at=tx.now, parties=parties)
    if not tx.store.cases.resolve(decided):
        raise DecisionError(already_decided(case))
    tx.redraw(decided, 0.1)
    return decided


def already_decided(case: Case) -> str:
    who = f" by {case.parties.moderator}" if case.parties.moderator else ""
    return (
        f"Case {case.id} was already decided{who}: {case.outcome}. To change that, first use /undo {case.id}."
    )


def _resolve_children(tx: CommunityTx, case: Case) -> list[Case]:
    if case.kind is not CaseKind.INCIDENT:
        return []
    # A moderator's own messages are not theirs to clear.
    assert case.parties.moderator
    covered = [p for p in incidents.at_issue(tx, case) if p.author.id != case.parties.moderator.id]
    return incidents.resolve_children(tx, case, covered)


RECENT_REMOVALS = 10
FEWEST_OVERTURNED = 4
THE_BOT = Member("", "Upstander")


def review_if_often_wrong(tx: CommunityTx) -> None:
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

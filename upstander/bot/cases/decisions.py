"""Moderators' decisions on cases, undoing them, and going back to review mode when many overturn the bot."""

from dataclasses import replace

from upstander.bot.cards import announcements
from upstander.bot.cases import incidents, labels, sanctions
from upstander.bot.context import Work
from upstander.config.policy import Mode
from upstander.domain.action import Occasion
from upstander.domain.case import Case, CaseKind, Evidence, State
from upstander.domain.message import Member
from upstander.errors import UpstanderError
from upstander.storage.queries.communities import Change


class RulingError(UpstanderError):
    pass


def uphold(work: Work, case: Case, moderator: Member, timeout: int = 0) -> Case:
    """Abusive: remove it, and give its author a strike."""
    case, pieces = settle(work, case, State.UPHELD, moderator), work.store.evidence.exhibits(case)
    sanctions.impose(work, case, pieces, strike=not sanctions.earned_a_strike(work, pieces), timeout=timeout)
    labels.label(work, case, abusive=True)
    return case


def uphold_incident(
    work: Work, incident: Case, moderator: Member, pieces: list[Evidence], timeout: int
) -> Case:
    """It can follow a slowing, and a timeout can follow a removal."""
    if incident.state is State.CLOSED:
        incident = work.store.cases.save(incident.reopened())
    if incident.state is not State.UPHELD or not timeout:
        incident = settle(work, incident, State.UPHELD, moderator)
    incidents.punish(work, incident, pieces, timeout)
    incidents.settle_children(work, incident, pieces)
    work.redraw(incident)
    return incident


def overturn(work: Work, case: Case, moderator: Member) -> Case:
    """Not abusive: take back whatever it brought, and say so to whoever felt it."""
    case = settle(work, case, State.OVERTURNED, moderator)
    children = _settle_children(work, case)
    for cleared in (case, *children):
        for piece in work.store.evidence.exhibits(cleared):
            work.store.remarks.withdraw(work.community.id, piece)
        take_back(work, cleared)
    labels.label(work, case, abusive=False)
    if any(cleared.automatic for cleared in (case, *children)):
        review_if_often_wrong(work)
    return case


def close(work: Work, case: Case, moderator: Member) -> Case:
    """Dealt with or dismissed, with no finding: nothing is learnt, and nothing is taken back."""
    case = settle(work, case, State.CLOSED, moderator)
    _settle_children(work, case)
    return case


def undo(work: Work, case: Case) -> Case:
    """Take back a decision with its label and its sanctions. The case is open again."""
    if case.is_open:
        raise RulingError(f"Case {case.id} is open, so there is no decision to undo. See /case {case.id}.")
    sanctions.end_slowing(work, case)
    followers = [child for child in work.store.cases.children(case) if child.decided_at == case.decided_at]
    for decided in (case, *(child for child in followers if child.kind is not CaseKind.APPEAL)):
        labels.retract(work, decided)
        if decided.state is State.UPHELD:
            take_back(work, decided)
        if decided.kind is CaseKind.SANCTION:
            return work.save(replace(decided, state=State.OVERTURNED))
        work.save(decided.reopened())
    return case.reopened()


def take_back(work: Work, case: Case, member: Member | None = None) -> None:
    for affected in sanctions.take_back(work, case, member):
        sanctions.tell(work, case, affected, Occasion.TAKEN_BACK)
    work.redraw(case)


def settle(work: Work, case: Case, state: State, moderator: Member) -> Case:
    """Of two moderators who decide at once, one wins, and the other is told."""
    parties = replace(case.parties, moderator=moderator)
    decided = replace(case, state=state, decided_at=work.now, parties=parties)
    if not work.store.cases.settle(decided):
        raise RulingError(already_decided(case))
    work.redraw(decided, 0.1)
    return decided


def already_decided(case: Case) -> str:
    who = f" by {case.parties.moderator}" if case.parties.moderator else ""
    return (
        f"Case {case.id} was already decided{who}: {case.outcome}. To change that, first use /undo {case.id}."
    )


def _settle_children(work: Work, case: Case) -> list[Case]:
    if case.kind is not CaseKind.INCIDENT:
        return []
    # A moderator's own messages are not theirs to clear.
    assert case.parties.moderator
    covered = [p for p in incidents.at_issue(work, case) if p.author.id != case.parties.moderator.id]
    return incidents.settle_children(work, case, covered)


RECENT_REMOVALS = 10
FEWEST_OVERTURNED = 4
THE_BOT = Member("", "Upstander")


def review_if_often_wrong(work: Work) -> None:
    policy = work.policy
    enforcing = Mode.ENFORCE in (policy.mode, *(own.mode for own in policy.channels.values()))
    recent = work.store.cases.automatic_removals(work.community.id, policy.enforcing_since, RECENT_REMOVALS)
    overturned = recent.count(State.OVERTURNED)
    if not enforcing or overturned < FEWEST_OVERTURNED or 2 * overturned <= len(recent):
        return
    channels = {
        id: own.model_copy(update={"mode": None}) if own.mode is Mode.ENFORCE else own
        for id, own in policy.channels.items()
    }
    work.store.communities.set_policy(work.community.id, policy.changed(mode=Mode.REVIEW, channels=channels))
    why = f"moderators overturned {overturned} of the last {len(recent)} automatic removals"
    work.store.communities.record(work.community.id, Change(work.now, THE_BOT, f"Mode: review, as {why}."))
    work.announce(announcements.back_in_review(why))

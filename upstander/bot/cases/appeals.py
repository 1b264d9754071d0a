"""A sanctioned member's one appeal, and its hearing."""

from upstander.bot.cases import authority, decisions, labels, notify, sanctions
from upstander.bot.cases.authority import DecisionError, Moderator
from upstander.bot.cases.evidence import note
from upstander.bot.context import CommunityTx
from upstander.domain.action import ActionKind, NoticeReason
from upstander.domain.case import Case, CaseKind, Parties, State
from upstander.domain.message import Member


def is_sanctioned(tx: CommunityTx, case: Case, member: Member) -> bool:
    """Whether a case brought this member something that has not been taken back."""
    theirs = [action for action in tx.store.outbox.of_case(case.id) if action.concerns(member)]
    notices = [action.memo for action in theirs if action.kind is ActionKind.NOTICE]
    taken_back = case.state is State.OVERTURNED or notices[-1:] == [NoticeReason.TAKEN_BACK]
    penalised = any(action.kind in sanctions.PENALTIES and action.stands for action in theirs)
    return not taken_back and (penalised or member.id in tx.store.strikes.struck(case))


def latest_sanction(tx: CommunityTx, member: Member) -> Case | None:
    for case_id in tx.store.outbox.cases_against(tx.community.id, member.id):
        case = tx.store.cases.get(tx.community.id, case_id)
        if case and case.kind is not CaseKind.APPEAL and is_sanctioned(tx, case, member):
            return case
    return None


def appeal_of(tx: CommunityTx, case: Case, member: Member) -> Case | None:
    return tx.store.cases.with_key(tx.community.id, _key(case, member))


def lodge(tx: CommunityTx, case: Case, member: Member, reason: str) -> Case:
    if earlier := appeal_of(tx, case, member):
        answer = "It is waiting for a moderator." if earlier.is_open else f"It was {earlier.outcome}."
        raise DecisionError(f"You have already appealed against this, and can do so only once. {answer}")
    if not is_sanctioned(tx, case, member):
        raise DecisionError("There is nothing against you in that case, so there is nothing to appeal.")
    parties = Parties(member, case.parties.channel)
    appeal = Case(tx.community.id, CaseKind.APPEAL, _key(case, member), parties, tx.now, parent_id=case.id)
    appeal = tx.store.cases.add(appeal)
    tx.store.evidence.add(appeal, note(tx, member, reason))
    return notify.notify_moderators(tx, appeal)


def grant(tx: CommunityTx, appeal: Case, moderator: Moderator) -> Case:
    """Grants an appeal, which overturns its case. In an incident, only the appellant is cleared."""
    authority.require_impartial(tx, appeal, moderator)
    appeal = decisions.resolve(tx, appeal, State.OVERTURNED, moderator)
    if (case := appealed(tx, appeal)) and case.kind is CaseKind.INCIDENT:
        authority.require_may_revert(tx, case, moderator, appeal.parties.member)
        decisions.revert(tx, case, appeal.parties.member)
    elif case and case.state is not State.OVERTURNED:
        labels.retract(tx, case)
        decisions.overturn(tx, tx.store.cases.save(case.reopened()), moderator)
    return decisions.conclude(tx, appeal)


def refuse(tx: CommunityTx, appeal: Case, moderator: Moderator) -> Case:
    """Lets a sanction stand. That also upholds an automatic removal that nobody had looked at."""
    authority.require_impartial(tx, appeal, moderator)
    appeal = decisions.resolve(tx, appeal, State.UPHELD, moderator)
    if (case := appealed(tx, appeal)) and case.is_open and case.kind is not CaseKind.INCIDENT:
        case = decisions.resolve(tx, case, State.UPHELD, moderator)
        labels.label(tx, case, abusive=True)
        decisions.conclude(tx, case)
    sanctions.send_notice(tx, appeal, appeal.parties.member, NoticeReason.APPEAL_REFUSED)
    return decisions.conclude(tx, appeal)


def undo(tx: CommunityTx, appeal: Case, moderator: Moderator) -> Case:
    """Undoes the hearing of an appeal, with any decision on its case that came with it.

    A granted appeal is not heard again, as nothing would be left to stand. Its case is reopened instead.
    """
    case = appealed(tx, appeal)
    if appeal.state is State.OVERTURNED:
        if case and case.state is State.OVERTURNED and case.kind is not CaseKind.SANCTION:
            return decisions.undo(tx, case, moderator)
        raise DecisionError(
            "That appeal was granted, and what it took back cannot be put back. "
            "To sanction the member again, use /warn, /timeout or /ban."
        )
    if case and appeal.state is State.UPHELD and case.decided_at == appeal.decided_at:
        labels.retract(tx, case)
        tx.save(case.reopened())
    return decisions.undo(tx, appeal, moderator)


def appealed(tx: CommunityTx, appeal: Case) -> Case | None:
    return tx.store.cases.get(tx.community.id, appeal.parent_id or 0)


def _key(case: Case, member: Member) -> str:
    return f"appeal:{case.id}:{member.id}"

"""A sanctioned member's one appeal, and its hearing."""

from upstander.bot.cases import decisions, labels, notify, sanctions
from upstander.bot.cases.decisions import RulingError
from upstander.bot.cases.evidence import note
from upstander.bot.context import Work
from upstander.domain.action import Deed, Occasion
from upstander.domain.case import Case, CaseKind, Parties, State
from upstander.domain.message import Member


def is_sanctioned(work: Work, case: Case, member: Member) -> bool:
    """Whether a case brought this member something that has not been taken back."""
    theirs = [action for action in work.store.outbox.of_case(case.id) if action.concerns(member)]
    notices = [action.memo for action in theirs if action.deed is Deed.TELL]
    taken_back = case.state is State.OVERTURNED or notices[-1:] == [Occasion.TAKEN_BACK]
    penalised = any(action.deed in sanctions.PENALTIES and action.stands for action in theirs)
    return not taken_back and (penalised or member.id in work.store.strikes.struck(case))


def latest_sanction(work: Work, member: Member) -> Case | None:
    for case_id in work.store.outbox.cases_against(work.community.id, member.id):
        case = work.store.cases.get(work.community.id, case_id)
        if case and case.kind is not CaseKind.APPEAL and is_sanctioned(work, case, member):
            return case
    return None


def appeal_of(work: Work, case: Case, member: Member) -> Case | None:
    return work.store.cases.with_key(work.community.id, _key(case, member))


def lodge(work: Work, case: Case, member: Member, reason: str) -> Case:
    if earlier := appeal_of(work, case, member):
        answer = "It is waiting for a moderator." if earlier.is_open else f"It was {earlier.outcome}."
        raise RulingError(f"You have already appealed against this, and can do so only once. {answer}")
    if not is_sanctioned(work, case, member):
        raise RulingError("There is nothing against you in that case, so there is nothing to appeal.")
    parties = Parties(member, case.parties.channel)
    appeal = Case(
        work.community.id, CaseKind.APPEAL, _key(case, member), parties, work.now, parent_id=case.id
    )
    appeal = work.store.cases.add(appeal)
    work.store.evidence.add(appeal, note(work, member, reason))
    return notify.summon(work, appeal)


def grant(work: Work, appeal: Case, moderator: Member) -> Case:
    """In an incident, only the appellant is cleared."""
    appeal = decisions.settle(work, appeal, State.OVERTURNED, moderator)
    if (case := appealed(work, appeal)) is None or case.state is State.OVERTURNED:
        return appeal
    if case.kind is CaseKind.INCIDENT:
        decisions.take_back(work, case, appeal.parties.member)
    else:
        labels.retract(work, case)
        decisions.overturn(work, work.store.cases.save(case.reopened()), moderator)
    return appeal


def refuse(work: Work, appeal: Case, moderator: Member) -> Case:
    """Letting an automatic removal stand decides its case too."""
    appeal = decisions.settle(work, appeal, State.UPHELD, moderator)
    if (case := appealed(work, appeal)) and case.is_open and case.kind is not CaseKind.INCIDENT:
        labels.label(work, decisions.settle(work, case, State.UPHELD, moderator), abusive=True)
    sanctions.tell(work, appeal, appeal.parties.member, Occasion.APPEAL_REFUSED)
    return appeal


def undo(work: Work, appeal: Case) -> Case:
    """A ruling on the case that came with a refusal is undone with it.

    A granted appeal is not heard again, as nothing would be left to stand. Its case is reopened instead.
    """
    case = appealed(work, appeal)
    if appeal.state is State.OVERTURNED:
        if case and case.state is State.OVERTURNED and case.kind is not CaseKind.SANCTION:
            return decisions.undo(work, case)
        raise RulingError(
            "That appeal was granted, and what it took back cannot be put back. "
            "To sanction the member again, use /warn, /timeout or /ban."
        )
    if case and appeal.state is State.UPHELD and case.decided_at == appeal.decided_at:
        labels.retract(work, case)
        work.save(case.reopened())
    return decisions.undo(work, appeal)


def appealed(work: Work, appeal: Case) -> Case | None:
    return work.store.cases.get(work.community.id, appeal.parent_id or 0)


def _key(case: Case, member: Member) -> str:
    return f"appeal:{case.id}:{member.id}"

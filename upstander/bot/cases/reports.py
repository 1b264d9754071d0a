"""Messages that a member reported, or that a moderator flagged."""

from collections.abc import Sequence
from dataclasses import replace

from upstander.bot.cases import decisions, labels, notify, opening
from upstander.bot.cases.evidence import evidence_from, new_case, note
from upstander.bot.context import CommunityTx
from upstander.config.thresholds import Decision
from upstander.domain.assessment import Assessment
from upstander.domain.case import Case, CaseKind, Purpose, State
from upstander.domain.message import ManualReport

MOST_REPORTS = 20


def handle(tx: CommunityTx, assessment: Assessment, referral: ManualReport, uploads: Sequence[str]) -> None:
    if assessment.at_risk and assessment.decision is Decision.ALLOW and not referral.upheld:
        concern = opening.raise_concern(tx, assessment)
        if _add_report(tx, concern, referral):
            tx.redraw(concern)
        return

    key, item = opening.key_of(assessment.message), evidence_from(tx, assessment, as_of_now=True)
    known = tx.store.cases.with_key(tx.community.id, key)
    case = known or new_case(tx, CaseKind.REPORT, key, assessment)
    is_news = not known or opening.is_news(tx, case, item)
    if is_news:
        opening.keep(tx, case, item, uploads)
    reported = _add_report(tx, case, referral)

    if case.state is State.UPHELD:
        return
    if referral.upheld:
        if not is_news:
            labels.retract(tx, case)
        decisions.uphold(tx, tx.store.cases.save(case.reopened()), referral.by)
    elif case.is_open and (case.has_card or case.parent_id):
        tx.redraw(case)
    # What a moderator has found harmless is not put before them again, unless it has changed.
    elif is_news or (reported and case.state is not State.OVERTURNED):
        notify.notify_moderators(tx, replace(case.reopened(), parent_id=None))


def _add_report(tx: CommunityTx, case: Case, referral: ManualReport) -> bool:
    """False if this person has reported it before."""
    reports = [item for item in tx.store.evidence.of(case) if item.purpose is Purpose.NOTE]
    if len(reports) >= MOST_REPORTS or any(item.author.id == referral.by.id for item in reports):
        return False
    if referral.reason or not referral.upheld:
        tx.store.evidence.add(case, note(tx, referral.by, referral.reason))
    return True

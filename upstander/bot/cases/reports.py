"""Messages that a member reported, or that a moderator flagged."""

from collections.abc import Sequence
from dataclasses import replace

from upstander.bot.cases import decisions, labels, notify, opening
from upstander.bot.cases.evidence import exhibit, new_case, note
from upstander.bot.context import Work
from upstander.config.thresholds import Decision
from upstander.domain.assessment import Judgement
from upstander.domain.case import Case, CaseKind, Purpose, State
from upstander.domain.message import Referral

MOST_REPORTS = 20


def take_up(work: Work, judgement: Judgement, referral: Referral, uploads: Sequence[str]) -> None:
    if judgement.at_risk and judgement.decision is Decision.ALLOW and not referral.upheld:
        concern = opening.raise_concern(work, judgement)
        if _add_report(work, concern, referral):
            work.redraw(concern)
        return

    key, piece = opening.key_of(judgement.message), exhibit(work, judgement, as_of_now=True)
    known = work.store.cases.with_key(work.community.id, key)
    case = known or new_case(work, CaseKind.REPORT, key, judgement)
    is_news = not known or opening.is_news(work, case, piece)
    if is_news:
        opening.keep(work, case, piece, uploads)
    reported = _add_report(work, case, referral)

    if case.state is State.UPHELD:
        return
    if referral.upheld:
        if not is_news:
            labels.retract(work, case)
        decisions.uphold(work, work.store.cases.save(case.reopened()), referral.by)
    elif case.is_open and (case.has_card or case.parent_id):
        work.redraw(case)
    # What a moderator has found harmless is not put before them again, unless it has changed.
    elif is_news or (reported and case.state is not State.OVERTURNED):
        notify.summon(work, replace(case.reopened(), parent_id=None))


def _add_report(work: Work, case: Case, referral: Referral) -> bool:
    """False if this person has reported it before."""
    reports = [piece for piece in work.store.evidence.of(case) if piece.purpose is Purpose.NOTE]
    if len(reports) >= MOST_REPORTS or any(piece.author.id == referral.by.id for piece in reports):
        return False
    if referral.reason or not referral.upheld:
        work.store.evidence.add(case, note(work, referral.by, referral.reason))
    return True

"""Members' reports, with a message or without, and messages that a moderator flagged."""

from collections.abc import Sequence
from dataclasses import replace

from upstander.bot.cases import decisions, labels, notify, opening
from upstander.bot.cases.authority import DecisionError, Moderator
from upstander.bot.cases.evidence import evidence_from, new_case, note
from upstander.bot.context import CommunityTx
from upstander.config.thresholds import Decision
from upstander.config.units import MINUTE
from upstander.domain.assessment import Assessment
from upstander.domain.case import NOBODY, Case, CaseKind, Parties, State, reports_in
from upstander.domain.community import MemberRights
from upstander.domain.message import ManualReport, Member

MOST_REPORTS = 20
REPORTS, REPORT_PERIOD = 5, 10 * MINUTE
# The name of a reporter on a card that the accused may be able to read.
UNNAMED = "a member"


def admit(tx: CommunityTx, reporter: Member) -> None:
    """Counts a member's report, and refuses one too many."""
    if not tx.store.tickets.at_most(
        REPORTS, f"report:{tx.community.id}:{reporter.id}", tx.now, REPORT_PERIOD
    ):
        raise DecisionError(
            "You have made several reports just now, and the moderators will see those. "
            "Please wait ten minutes before the next."
        )


def without_message(tx: CommunityTx, key: str, reporter: Member, reason: str) -> Case:
    """Opens a case that holds only the reporter's account, and accuses nobody."""
    case = tx.store.cases.add(Case(tx.community.id, CaseKind.REPORT, key, Parties(NOBODY), tx.now))
    tx.store.evidence.add(case, note(tx, reporter, reason))
    return notify.notify_moderators(tx, case, reporter)


def handle(tx: CommunityTx, assessment: Assessment, referral: ManualReport, uploads: Sequence[str]) -> None:
    """Puts a reported message before moderators, or upholds a flagged one."""
    if assessment.at_risk and assessment.decision is Decision.ALLOW and not referral.upheld:
        concern = opening.raise_concern(tx, assessment)
        is_new_report = _add_report(tx, concern, referral)
        if is_new_report and not concern.is_open:
            notify.notify_moderators(tx, concern.reopened())
        elif is_new_report:
            tx.redraw(concern)
        # Words of despair shelter neither a picture nor what is said about someone else.
        if not (assessment.message.attachments or assessment.verdict.aimed):
            return

    key, item = opening.key_of(assessment.message), evidence_from(tx, assessment, as_of_now=True)
    known = tx.store.cases.with_key(tx.community.id, key)
    case = known or new_case(tx, CaseKind.REPORT, key, assessment)
    is_news = not known or opening.is_news(tx, case, item)
    if is_news:
        opening.keep(tx, case, item, uploads)
    first = not reports_in(case, tx.store.evidence.of(case))
    reported = _add_report(tx, case, referral)
    # What a moderator has found harmless comes back only with something that they did not know.
    heard_anew = reported and (case.state is not State.OVERTURNED or first or _is_target(case, referral.by))

    if case.state is not State.UPHELD and not is_news and (referral.upheld or heard_anew):
        labels.retract(tx, case)
    if case.state is State.UPHELD or not (case.is_open or referral.upheld or is_news or heard_anew):
        notify.tell_reporters(tx, case)
    elif referral.upheld:
        # /flag checked the moderator's rank before it queued the message.
        moderator = Moderator(MemberRights(referral.by), frozenset({case.parties.member.id}))
        decisions.uphold(tx, tx.store.cases.save(case.reopened()), moderator)
    elif case.is_open and (case.has_card or case.parent_id):
        tx.redraw(case)
        # The report goes on the card that speaks for the message, and an incident's may accuse a moderator.
        if incident := tx.store.cases.get(tx.community.id, case.parent_id or 0):
            case, first = incident, not reports_in(incident, tx.store.evidence.of(incident))
            reported = _add_report(tx, case, replace(referral, by=replace(referral.by, name=UNNAMED)))
            tx.redraw(case)
        if reported and first and case.has_card:
            notify.ping_for_report(tx, case, referral.by)
    elif is_news or reported:
        notify.notify_moderators(tx, replace(case.reopened(), parent_id=None), referral.by)


def _add_report(tx: CommunityTx, case: Case, referral: ManualReport) -> bool:
    """Adds a report to a case, unless this person has made one, or many have. Its target is always heard."""
    reports = reports_in(case, tx.store.evidence.of(case))
    full = len(reports) >= MOST_REPORTS and not _is_target(case, referral.by)
    if full or any(item.author.id == referral.by.id for item in reports):
        return False
    if referral.reason or not referral.upheld:
        tx.store.evidence.add(case, note(tx, referral.by, referral.reason))
    return True


def _is_target(case: Case, member: Member) -> bool:
    return case.parties.target is not None and case.parties.target.id == member.id

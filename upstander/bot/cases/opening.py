"""From an assessment to a case: one for a message, however often it is edited."""

from collections.abc import Sequence
from dataclasses import replace

from upstander.bot.cases import labels, notify, sanctions
from upstander.bot.cases.evidence import add_context, evidence_from, excerpt, from_line, new_case
from upstander.bot.context import CommunityTx
from upstander.config.thresholds import Decision
from upstander.domain.action import ActionKind
from upstander.domain.assessment import Assessment, worst_first
from upstander.domain.case import Case, CaseKind, Evidence, Purpose, State, message_key, severity_of
from upstander.domain.community import day_in
from upstander.domain.message import Message, Sender

# Edits and album parts kept for one message, and messages kept for one concern.
MOST_EVIDENCE = 20


def handle(tx: CommunityTx, assessment: Assessment) -> tuple[Case | None, bool]:
    """Opens or extends a message's own case. Returns it, and whether moderators have yet to hear of it."""
    message = assessment.message
    # An exemption spares a member from sanctions, and not from care.
    if assessment.at_risk and message.author.kind is not Sender.COMMUNITY and not message.repost_of:
        raise_concern(tx, assessment)
    if assessment.decision is not Decision.ALLOW:
        return _file(tx, assessment, assessment.uploads)
    if message.album and not message.edited:
        _join_album(tx, assessment, assessment.uploads)
    return None, False


def files_at_fault(assessment: Assessment) -> bool:
    """Whether a message's files call for anything, apart from its words."""
    if any(file.text_of for file in assessment.message.attachments):
        return True
    pictures = (finding for finding in assessment.findings if finding.picture)
    return any(assessment.decision_on(finding) is not Decision.ALLOW for finding in pictures)


def add_files(tx: CommunityTx, assessment: Assessment) -> None:
    """Puts the whole message in the place of its words alone, if a case was opened on those."""
    message = assessment.message
    if not (case := tx.store.cases.with_key(tx.community.id, key_of(message))):
        return
    item = evidence_from(tx, assessment)
    held = [one for one in tx.store.evidence.accusing(case) if one.message == message.id]
    words = next((one for one in held if _lacks_files_of(one, item)), None)
    if not words or not words.statement:
        return
    # The words keep their first scores, which this very case's label may have replaced since.
    first = {(one.source, one.text): one for one in words.statement.findings}
    findings = worst_first([first.get((f.source, f.text), f) for f in assessment.findings], assessment.rules)
    item = evidence_from(tx, replace(assessment, findings=findings))
    tx.store.evidence.remove(words)
    if not any(one.digest == item.digest for one in held if one is not words):
        tx.store.evidence.add(case, replace(item, at=words.at), assessment.uploads)
    # Whoever upheld a report had seen the pictures in the chat.
    if case.kind is CaseKind.REPORT and case.state is State.UPHELD and case.parties.moderator:
        labels.retract(tx, case)
        labels.label(tx, case, abusive=True)
    tx.redraw(case)


def _lacks_files_of(words: Evidence, whole: Evidence) -> bool:
    less, more = words.statement, whole.statement
    if not less or not more or less.unread or any(finding.picture for finding in less.findings):
        return False
    grown = more.unread or len(more.findings) > len(less.findings)
    return bool(grown) and more.parts[: len(less.parts)] == less.parts


def handle_name(tx: CommunityTx, assessment: Assessment) -> None:
    """A name is too short to be sure of, so it must score well over the threshold, and is never acted on."""
    thresholds, news = assessment.rules.thresholds, assessment.message
    if assessment.rules.exempt or assessment.worst.score < (thresholds.review + thresholds.remove) / 2:
        return
    item = evidence_from(tx, assessment)
    key = f"name:{news.author.id}:{item.digest}"
    if not tx.store.cases.with_key(tx.community.id, key):
        case = new_case(tx, CaseKind.NAME, key, assessment)
        tx.store.evidence.add(case, item)
        # A nickname is the same everywhere, and a title is in one place.
        parties = case.parties if news.title else replace(case.parties, channel=None)
        notify.notify_moderators(tx, replace(case, parties=parties))


def raise_concern(tx: CommunityTx, assessment: Assessment) -> Case:
    """One case for a member and a day, and never an offence."""
    message = assessment.message
    key = f"concern:{message.author.id}:{day_in(tx.policy, tx.now)}"
    known = tx.store.cases.with_key(tx.community.id, key)
    case = known or new_case(tx, CaseKind.CONCERN, key, assessment)
    if known and tx.store.evidence.holds(case, message.channel.id, message.id) and not message.edited:
        return case
    if len(tx.store.evidence.authors(case)) < MOST_EVIDENCE:
        tx.store.evidence.add(case, excerpt(tx, assessment))
    if not known:
        add_context(tx, case, message)
    return tx.save(case) if known and case.is_open else notify.notify_moderators(tx, case.reopened())


def key_of(message: Message) -> str:
    return message_key(message.channel.id, message.repost_of or message.id, message.album)


def is_news(tx: CommunityTx, case: Case, item: Evidence) -> bool:
    """False if the words at fault are those that the case holds, as when only a link's preview has come."""
    held = tx.store.evidence.accusing(case)
    return not any(one.digest == item.digest and one.message == item.message for one in held)


def keep(tx: CommunityTx, case: Case, item: Evidence, uploads: Sequence[str]) -> None:
    """Past the limit, only a version that is worse than all before it is kept."""
    if item.worst.score > case.score or len(tx.store.evidence.authors(case)) < MOST_EVIDENCE:
        tx.store.evidence.add(case, item, uploads)


def _file(tx: CommunityTx, assessment: Assessment, uploads: Sequence[str]) -> tuple[Case, bool]:
    """The message's case, and whether moderators have yet to hear of it."""
    item, key, worst = evidence_from(tx, assessment), key_of(assessment.message), assessment.worst
    known = tx.store.cases.with_key(tx.community.id, key) or _of_fragments(tx, assessment.message)
    if known is None:
        case, needs_attention = new_case(tx, CaseKind.MESSAGE, key, assessment), True
        tx.store.evidence.add(case, item, uploads)
    elif is_news(tx, known, item):
        keep(tx, known, item, uploads)
        worse = (severity_of(worst.category), worst.score) > (severity_of(known.category), known.score)
        case = (
            replace(known, score=max(known.score, worst.score), category=worst.category) if worse else known
        )
        dismissed = known.state in (State.OVERTURNED, State.CLOSED)
        case = replace(case.reopened(), parent_id=None) if dismissed else case
        needs_attention = dismissed or (case.is_open and case.severity > known.severity)
    else:
        return known, False

    for line in assessment.message.fragments:
        if not tx.store.evidence.holds(case, item.channel, line.id):
            tx.store.evidence.add(case, from_line(line, assessment.message, Purpose.ACCUSING))
    if assessment.removes and case.is_open:
        case = replace(case, automatic=True)
        sanctions.impose(tx, case, [item], strike=assessment.earns_strike)
    elif known and _is_being_removed(tx, case):
        sanctions.remove(tx, case, [item])
    return tx.save(case) if known or case.automatic else case, needs_attention


def _of_fragments(tx: CommunityTx, message: Message) -> Case | None:
    """The open case that the earlier words of a sentence sent in pieces have made already."""
    pieces = {(message.channel.id, line.id) for line in message.fragments}
    held = tx.store.cases.holding(tx.community.id, message.author.id, pieces) if pieces else []
    return next((case for case in held if case.kind is CaseKind.MESSAGE and case.is_open), None)


def _join_album(tx: CommunityTx, assessment: Assessment, uploads: Sequence[str]) -> None:
    """A harmless part shares the fate of the album that it was posted in."""
    if case := tx.store.cases.with_key(tx.community.id, key_of(assessment.message)):
        item = evidence_from(tx, assessment)
        keep(tx, case, item, uploads)
        if _is_being_removed(tx, case):
            sanctions.remove(tx, case, [item])
        tx.redraw(case)


def _is_being_removed(tx: CommunityTx, case: Case) -> bool:
    removals = [action for action in tx.store.outbox.of_case(case.id) if action.kind is ActionKind.REMOVE]
    return case.state is not State.OVERTURNED and any(action.stands for action in removals)

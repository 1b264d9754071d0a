"""Gathers the cases of a raid, or of one member's run of messages, under one card."""

from dataclasses import replace

from upstander.bot.cases import incidents, notify
from upstander.bot.cases.evidence import digest_of
from upstander.bot.context import CommunityTx
from upstander.domain.assessment import Assessment
from upstander.domain.case import Case, CaseKind, Parties, Pattern, Severity
from upstander.domain.conversation.floods import Flagged, RecentFlags, hashed_words

_RANKED = (Pattern.RUN, Pattern.SERIOUS_RUN, Pattern.RAID)


def gather(tx: CommunityTx, flags: RecentFlags, assessment: Assessment, case: Case) -> Case:
    """Notes a message's new case, and returns it with the raid or run that it is part of, if any."""
    worst, serious = assessment.worst, case.severity >= Severity.SERIOUS
    words = hashed_words(digest_of(tx, worst) if worst.picture and not worst.text else worst.text)
    at = min(assessment.message.sent_at, tx.now)
    target = case.parties.target.id if case.parties.target else ""
    flags.add(Flagged(case.id, case.parties.member.id, at, words, serious, target))
    while flood := flags.flood():
        pattern, members = flood
        parent_id, loose = max(one.parent for one in members), [one for one in members if not one.parent]
        wanted = {parent_id, *(one.case for one in loose)} - {0, case.id}
        known = {one.id: one for one in tx.store.cases.among(wanted) if _has_room(tx, one)}
        if gone := wanted - known.keys():
            flags.drop(gone)
            continue
        parent = known.pop(parent_id, None)
        parent = _extend(tx, parent, pattern, [*known.values(), case])
        flags.gather(loose, parent.id)
        return replace(case, parent_id=parent.id)
    return case


def _has_room(tx: CommunityTx, case: Case) -> bool:
    """Whether a parent can take another message, or a message's case can still be given a parent."""
    if case.kind is CaseKind.INCIDENT:
        return case.is_open and len(tx.store.evidence.authors(case)) < incidents.MOST_MESSAGES
    return case.is_open and not case.parent_id


def _extend(tx: CommunityTx, known: Case | None, pattern: Pattern, children: list[Case]) -> Case:
    last, score = children[-1], max(child.score for child in children)
    if known:
        category = max(Pattern(known.category), pattern, key=_RANKED.index)
        parent = replace(known, category=category, score=max(score, known.score))
    else:
        parties = Parties(last.parties.member, last.parties.channel)
        key = f"{pattern}:{last.id}:{tx.now}"
        parent = tx.store.cases.add(
            Case(tx.community.id, CaseKind.INCIDENT, key, parties, tx.now, score, pattern)
        )
    for child in children:
        for item in {one.message: one for one in tx.store.evidence.accusing(child)}.values():
            tx.store.evidence.add(
                parent, replace(item, statement=item.statement and item.statement.unquoted())
            )
        tx.save(replace(child, parent_id=parent.id))
    if known and parent.severity <= known.severity:
        return tx.save(parent, incidents.REDRAW_SECONDS)
    return notify.notify_moderators(tx, parent)

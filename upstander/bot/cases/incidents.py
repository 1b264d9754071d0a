"""Hostile messages gathered into incidents, and decisions on an incident as a whole."""

from collections.abc import Collection
from dataclasses import replace

from upstander.bot.cases import notify, sanctions
from upstander.bot.cases.evidence import excerpt
from upstander.bot.context import CommunityTx
from upstander.domain.assessment import Assessment
from upstander.domain.case import (
    Case,
    CaseKind,
    Evidence,
    Parties,
    Pattern,
    State,
    accused,
    authors,
    message_key,
)
from upstander.domain.community import aimed_at
from upstander.domain.incidents import MOST_TARGETS, WINDOW, find_pattern, pattern_of
from upstander.domain.message import Member

# A raid that goes on past this many messages makes another incident.
MOST_MESSAGES = 500
# While messages keep joining, the card is drawn again at most this often.
REDRAW_SECONDS = 3


def note(tx: CommunityTx, assessment: Assessment, case: Case | None) -> bool:
    """Count a hostile message towards a pattern. True if an incident now speaks for its case."""
    targets = aimed_at(assessment.message)
    if len(targets) > MOST_TARGETS:
        return False
    item = excerpt(tx, assessment)
    for target in targets:
        if _join(tx, item, target) or _raise(tx, assessment, item, target):
            break
    latest = case and tx.store.cases.get(tx.community.id, case.id)
    return bool(latest and latest.parent_id)


def _join(tx: CommunityTx, item: Evidence, target: Member) -> bool:
    """Add a message to an incident that is going on: one against its target, or one that it answers."""
    for incident in tx.store.cases.open_incidents(tx.community.id, [target.id, item.author.id]):
        assert incident.parties.target
        victim, writers = incident.parties.target.id, tx.store.evidence.authors(incident)
        answers = incident.parties.member.id == target.id and incident.category != Pattern.PILE_ON
        current = (
            abs(tx.store.evidence.last_added(incident) - item.at) < WINDOW and len(writers) < MOST_MESSAGES
        )
        if not current or not (victim == target.id or answers):
            continue
        if not tx.store.evidence.holds(incident, item.channel, item.message):
            tx.store.evidence.add(incident, item)
            writers.append(item.author.id)
        pattern, score = pattern_of(writers, victim), max(incident.score, item.worst.score)
        grown = replace(incident, category=pattern, score=score)
        _adopt(tx, grown, [item])
        if grown.urgent and not incident.urgent:
            notify.notify_moderators(tx, grown)
        else:
            tx.save(grown, REDRAW_SECONDS)
        return True
    return False


def _raise(tx: CommunityTx, assessment: Assessment, item: Evidence, target: Member) -> bool:
    store, community_id = tx.store, tx.community.id
    store.hostile.add(community_id, target.id, item)
    # Messages come out of order when a history is read one channel after another.
    recent = store.hostile.involving(community_id, target.id, item.at - WINDOW, item.at + WINDOW)
    if not (found := find_pattern(recent, item.author.id, target.id)):
        return False
    pattern, remarks = found
    items = store.hostile.take(remarks)
    # An edit of a message that an earlier incident began with must not take that incident's key.
    key = f"incident:{target.id}:{max(remark.id for remark in remarks)}"
    parties = Parties(item.author, assessment.message.channel, target)
    score = max(one.worst.score for one in items)
    incident = store.cases.add(Case(community_id, CaseKind.INCIDENT, key, parties, tx.now, score, pattern))
    for one in items:
        store.evidence.add(incident, one)
    _adopt(tx, incident, items)
    notify.notify_moderators(tx, incident)
    return True


def _adopt(tx: CommunityTx, incident: Case, items: list[Evidence]) -> None:
    """A threat keeps a card of its own, which an incident's title would not show."""
    for item in accused(incident, items):
        case = tx.store.cases.with_key(tx.community.id, message_key(item.channel, item.message))
        if case and case.is_open and not case.parent_id and (incident.urgent or not case.urgent):
            tx.save(replace(case, parent_id=incident.id))


def at_issue(tx: CommunityTx, incident: Case, up_to: int | None = None) -> list[Evidence]:
    """Its messages, up to an id, without those that a moderator has found harmless."""
    cleared = {child.key for child in tx.store.cases.children(incident) if child.state is State.OVERTURNED}
    return [
        item
        for item in accused(incident, tx.store.evidence.of(incident))
        if (up_to is None or item.id <= up_to) and message_key(item.channel, item.message) not in cleared
    ]


def punish(tx: CommunityTx, incident: Case, items: list[Evidence], timeout: int) -> None:
    """Remove the messages. Each author gets one strike, unless one of the messages has given them one."""
    for member in authors(items):
        theirs = [item for item in items if item.author.id == member.id]
        sanctions.impose(
            tx, incident, theirs, strike=not sanctions.earned_a_strike(tx, theirs), timeout=timeout
        )


def resolve_children(tx: CommunityTx, incident: Case, covered: Collection[Evidence]) -> list[Case]:
    """Its messages' own cases follow its decision. Those that the decision left out stand alone again."""
    keys, settled = {message_key(item.channel, item.message) for item in covered}, []
    for child in tx.store.cases.children(incident):
        if child.kind is CaseKind.APPEAL or child.state not in (State.OPEN, State.CLOSED):
            continue
        if child.key in keys:
            parties = replace(child.parties, moderator=incident.parties.moderator)
            decided = replace(child, state=incident.state, decided_at=incident.decided_at, parties=parties)
            settled.append(tx.save(decided))
        elif child.is_open:
            notify.notify_moderators(tx, replace(child, parent_id=None))
    return settled

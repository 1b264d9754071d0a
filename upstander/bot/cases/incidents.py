"""Hostile messages gathered into incidents, and rulings on an incident as a whole."""

from collections.abc import Collection
from dataclasses import replace

from upstander.bot.cases import notify, sanctions
from upstander.bot.cases.evidence import excerpt
from upstander.bot.context import Work
from upstander.domain.assessment import Judgement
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


def note(work: Work, judgement: Judgement, case: Case | None) -> bool:
    """Count a hostile message towards a pattern. True if an incident now speaks for its case."""
    targets = aimed_at(judgement.message)
    if len(targets) > MOST_TARGETS:
        return False
    piece = excerpt(work, judgement)
    for target in targets:
        if _join(work, piece, target) or _raise(work, judgement, piece, target):
            break
    latest = case and work.store.cases.get(work.community.id, case.id)
    return bool(latest and latest.parent_id)


def _join(work: Work, piece: Evidence, target: Member) -> bool:
    """Add a message to an incident that is going on: one against its target, or one that it answers."""
    for incident in work.store.cases.open_incidents(work.community.id, [target.id, piece.author.id]):
        assert incident.parties.target
        victim, writers = incident.parties.target.id, work.store.evidence.authors(incident)
        answers = incident.parties.member.id == target.id and incident.category != Pattern.PILE_ON
        current = (
            abs(work.store.evidence.last_added(incident) - piece.at) < WINDOW and len(writers) < MOST_MESSAGES
        )
        if not current or not (victim == target.id or answers):
            continue
        if not work.store.evidence.holds(incident, piece.channel, piece.message):
            work.store.evidence.add(incident, piece)
            writers.append(piece.author.id)
        pattern, score = pattern_of(writers, victim), max(incident.score, piece.worst.score)
        grown = replace(incident, category=pattern, score=score)
        _adopt(work, grown, [piece])
        if grown.urgent and not incident.urgent:
            notify.summon(work, grown)
        else:
            work.save(grown, REDRAW_SECONDS)
        return True
    return False


def _raise(work: Work, judgement: Judgement, piece: Evidence, target: Member) -> bool:
    store, community_id = work.store, work.community.id
    store.remarks.add(community_id, target.id, piece)
    # Messages come out of order when a history is read one channel after another.
    recent = store.remarks.involving(community_id, target.id, piece.at - WINDOW, piece.at + WINDOW)
    if not (found := find_pattern(recent, piece.author.id, target.id)):
        return False
    pattern, remarks = found
    pieces = store.remarks.take(remarks)
    # An edit of a message that an earlier incident began with must not take that incident's key.
    key = f"incident:{target.id}:{max(remark.id for remark in remarks)}"
    parties = Parties(piece.author, judgement.message.channel, target)
    score = max(one.worst.score for one in pieces)
    incident = store.cases.add(Case(community_id, CaseKind.INCIDENT, key, parties, work.now, score, pattern))
    for one in pieces:
        store.evidence.add(incident, one)
    _adopt(work, incident, pieces)
    notify.summon(work, incident)
    return True


def _adopt(work: Work, incident: Case, pieces: list[Evidence]) -> None:
    """A threat keeps a card of its own, which an incident's title would not show."""
    for piece in accused(incident, pieces):
        case = work.store.cases.with_key(work.community.id, message_key(piece.channel, piece.message))
        if case and case.is_open and not case.parent_id and (incident.urgent or not case.urgent):
            work.save(replace(case, parent_id=incident.id))


def at_issue(work: Work, incident: Case, up_to: int | None = None) -> list[Evidence]:
    """Its messages, up to an id, without those that a moderator has found harmless."""
    cleared = {child.key for child in work.store.cases.children(incident) if child.state is State.OVERTURNED}
    return [
        piece
        for piece in accused(incident, work.store.evidence.of(incident))
        if (up_to is None or piece.id <= up_to) and message_key(piece.channel, piece.message) not in cleared
    ]


def punish(work: Work, incident: Case, pieces: list[Evidence], timeout: int) -> None:
    """Remove the messages. Each author gets one strike, unless one of the messages has given them one."""
    for member in authors(pieces):
        theirs = [piece for piece in pieces if piece.author.id == member.id]
        sanctions.impose(
            work, incident, theirs, strike=not sanctions.earned_a_strike(work, theirs), timeout=timeout
        )


def settle_children(work: Work, incident: Case, covered: Collection[Evidence]) -> list[Case]:
    """Its messages' own cases follow its ruling. Those that the ruling left out stand alone again."""
    keys, settled = {message_key(piece.channel, piece.message) for piece in covered}, []
    for child in work.store.cases.children(incident):
        if child.kind is CaseKind.APPEAL or child.state not in (State.OPEN, State.CLOSED):
            continue
        if child.key in keys:
            parties = replace(child.parties, moderator=incident.parties.moderator)
            decided = replace(child, state=incident.state, decided_at=incident.decided_at, parties=parties)
            settled.append(work.save(decided))
        elif child.is_open:
            notify.summon(work, replace(child, parent_id=None))
    return settled

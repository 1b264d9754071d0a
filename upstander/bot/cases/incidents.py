"""Hostile messages gathered into incidents, and decisions on an incident as a whole."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from upstander.bot.cases import notify, sanctions
from upstander.bot.context import CommunityTx
from upstander.config.units import HOUR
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
from upstander.domain.conversation.patterns import joins, pattern_of
from upstander.domain.conversation.reading import Reading
from upstander.domain.conversation.turns import MEMORY, Stance, Turn
from upstander.domain.message import Channel, Member

# An incident that goes on past this many messages makes another.
MOST_MESSAGES = 500
# While messages keep joining, the card is drawn again at most this often.
REDRAW_SECONDS = 3
# After a pause this long, another message brings the incident before moderators again.
PAUSE = HOUR


def note(tx: CommunityTx, reading: Reading, target: Member, channel: Channel) -> bool:
    """Opens or extends the incident that a turn is part of. False if there is none."""
    turn = reading.turn
    hits_back = turn.stance is Stance.RETORT and not reading.bullying
    for incident in tx.store.cases.open_incidents(tx.community.id, [turn.author if hits_back else target.id]):
        writers, pause = tx.store.evidence.authors(incident), turn.at - tx.store.evidence.last_added(incident)
        if incident.category == Pattern.EXCHANGE or len(writers) >= MOST_MESSAGES or pause > MEMORY:
            continue
        if hits_back:
            turns = [turn] if turn.target in writers else []
        else:
            turns = [*reading.bullying] or [
                one for one in (*reading.claimed, turn) if joins(one, target.id, writers, pause)
            ]
        return bool(turns) and _extend(tx, incident, turns, writers, is_news=pause > PAUSE and not hits_back)
    if not reading.bullying:
        return False
    # A message that one incident began with can begin another, once it is edited.
    key = f"incident:{target.id}:{turn.message}:{tx.now}"
    parties = Parties(Member(""), channel, target)
    incident = tx.store.cases.add(Case(tx.community.id, CaseKind.INCIDENT, key, parties, tx.now))
    return _extend(tx, incident, reading.bullying, [], is_news=True)


def _extend(
    tx: CommunityTx, incident: Case, turns: Sequence[Turn], writers: list[str], is_news: bool
) -> bool:
    assert incident.parties.target
    items = tx.store.hostile.take(incident, turns[0].target, [turn.message for turn in turns])
    for item in items:
        tx.store.evidence.add(incident, item)
    pattern = pattern_of([*writers, *(item.author.id for item in items)], incident.parties.target.id)
    parties = incident.parties if writers else replace(incident.parties, member=items[-1].author)
    score = max([incident.score, *(item.worst.score for item in items)])
    grown = replace(incident, parties=parties, category=pattern, score=score)
    _adopt(tx, grown, items)
    if items and (is_news or grown.severity > incident.severity):
        notify.notify_moderators(tx, grown)
    else:
        tx.save(grown, REDRAW_SECONDS)
    return True


def _adopt(tx: CommunityTx, incident: Case, items: list[Evidence]) -> None:
    """Folds the messages' own cases into an incident. A more severe one keeps its own card."""
    for item in accused(incident, items):
        case = tx.store.cases.with_key(tx.community.id, message_key(item.channel, item.message))
        if case and case.is_open and not case.parent_id and case.severity <= incident.severity:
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
    # A message's own case also holds a proxy bot's repost of it, and the earlier pieces of its sentence.
    keys, removed = {message_key(one.channel, one.message) for one in items}, {one.message for one in items}
    for child in tx.store.cases.children(incident):
        if child.key in keys:
            rest = [one for one in tx.store.evidence.accusing(child) if one.message not in removed]
            sanctions.remove(tx, incident, rest)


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

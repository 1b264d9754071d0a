"""Cases: finding them, ordering the queue, and counting cards."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import batched
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, case, func, literal_column, select

from upstander.domain.case import (
    ACCUSATIONS,
    RAISED,
    REPORTABLE,
    Attention,
    Case,
    CaseKind,
    Parties,
    Purpose,
    Severity,
    State,
)
from upstander.domain.case import URGENT as URGENT_CATEGORIES
from upstander.domain.verdict import SERIOUS_CATEGORIES
from upstander.storage.queries.base import Queries
from upstander.storage.tables import cases, evidence

c, e = cases.c, evidence.c
_HERE = c.community_id == bindparam("community")
_BY_ID = select(cases).where(_HERE, c.id == bindparam("id"))
_BY_KEY = select(cases).where(_HERE, c.key == bindparam("key"))
_AMONG = select(cases).where(c.id.in_(bindparam("ids", expanding=True)))
_OPEN_INCIDENTS = (
    select(cases)
    .where(_HERE, c.state == State.OPEN, c.kind == CaseKind.INCIDENT)
    .where(c.target.in_(bindparam("people", expanding=True)))
    .order_by(c.id.desc())
)
_SAVE = cases.update().where(c.id == bindparam("case_id"))
# An incident speaks for its messages; an appeal is a case of its own.
STANDS_ALONE = c.parent_id.is_(None) | (c.kind == CaseKind.APPEAL)
# Spelt as its partial index is.
DECIDED = c.moderator != literal_column("''")
URGENT = (c.kind == CaseKind.CONCERN) | c.category.in_(URGENT_CATEGORIES)
_REPORTS = select(e.id).where(e.case_id == c.id, e.purpose == Purpose.NOTE)
# As `Case.severity`.
_SEVERITY = case(
    (URGENT, int(Severity.URGENT)),
    (c.category.in_(SERIOUS_CATEGORIES), int(Severity.SERIOUS)),
    (c.kind.in_(RAISED), int(Severity.RAISED)),
    else_=int(Severity.LESSER),
)
_MILD = _SEVERITY.in_([int(Severity.LESSER)])
_LESSER = _MILD & ~_REPORTS.exists()
# A concern has no score, and would be last among the urgent. A reported message ranks as a report does.
_RANK = case(
    (c.kind == CaseKind.CONCERN, Severity.URGENT + 1), (_SEVERITY > 0, _SEVERITY), (_LESSER, 0), else_=1
)
_CARDED = (_HERE, c.attention == Attention.CARD, c.opened_at >= bindparam("since"))
_CARDS = select(func.count()).select_from(cases).where(*_CARDED)
_OPEN_CARDS = _CARDS.where(c.state == State.OPEN, STANDS_ALONE)
_LESSER_CARDS = _CARDS.add_columns(func.count().filter(c.member == bindparam("member"))).where(_MILD)
_ALIKE = _OPEN_CARDS.where(*(c[name] == bindparam(name) for name in ("kind", "member", "target", "category")))
_REPORTED = _OPEN_CARDS.where(_REPORTS.exists()).add_columns(
    func.count().filter(_REPORTS.where(e.author == bindparam("reporter")).exists())
)
_UNPOSTED = _OPEN_CARDS.where(
    c.card_message == "", c.kind == bindparam("kind"), c.category == bindparam("category")
)


class PostedCard(NamedTuple):
    """Where a card is, with enough of its case to tell that what it shows has changed."""

    community_id: int
    case_id: int
    channel: str
    message: str
    state: str
    evidence: int


class Cases(Queries):
    def add(self, new: Case) -> Case:
        return replace(new, id=self._add(cases, **self._row(new)))

    def save(self, changed: Case) -> Case:
        self._change(_SAVE, case_id=changed.id, **self._row(changed))
        return changed

    def resolve(self, decided: Case) -> bool:
        """Saves a decision, unless the case has been decided already."""
        return bool(
            self._change(_SAVE.where(c.state == State.OPEN), case_id=decided.id, **self._row(decided))
        )

    def drop_cards(self, community_id: int, mod_channel: str) -> list[int]:
        """Stops keeping the cards in a mod channel up to date. Returns their cases."""
        theirs = cases.update().where(c.community_id == community_id, c.card_channel == mod_channel)
        return sorted(self._scalars(theirs.values(card_channel="", card_message="").returning(c.id)))

    def posted_cards(self) -> set[PostedCard]:
        """Lists the cards of every community that quote evidence."""
        held = (
            select(func.count())
            .where(e.case_id.in_([c.id, c.parent_id]), e.sealed.is_not(None))
            .scalar_subquery()
        )
        cards = select(c.community_id, c.id, c.card_channel, c.card_message, c.state, held)
        return {PostedCard(*row) for row in self._rows(cards.where(c.card_message != "", held > 0))}

    def get(self, community_id: int, case_id: int) -> Case | None:
        if case_id.bit_length() > 63:  # People type these, and no column holds such a number.
            return None
        return next(map(self._case, self._rows(_BY_ID, community=community_id, id=case_id)), None)

    def with_key(self, community_id: int, key: str) -> Case | None:
        return next(map(self._case, self._rows(_BY_KEY, community=community_id, key=key)), None)

    def among(self, ids: Collection[int]) -> list[Case]:
        return self._cases(_AMONG, ids=list(ids)) if ids else []

    def holding(self, community_id: int, author: str, messages: Collection[tuple[str, str]]) -> list[Case]:
        """Finds the cases about any of a member's messages, each given by its channel and its id."""
        theirs = select(e.case_id, e.channel, e.message).where(
            e.community_id == community_id, e.author == author
        )
        return self.among({row[0] for row in self._rows(theirs) if (row[1], row[2]) in messages})

    def children(self, parent: Case) -> list[Case]:
        return self._cases(select(cases).where(c.parent_id == parent.id).order_by(c.id))

    def queue(self, community_id: int, limit: int | None = None, offset: int = 0) -> list[Case]:
        """Lists the open cases, the most severe first. Among equals members take turns, by score."""
        return self._worst_first(_queued(community_id), limit, offset)

    def queue_length(self, community_id: int) -> int:
        return self._count(cases, *_queued(community_id))

    def open_incidents(self, community_id: int, people: Sequence[str]) -> list[Case]:
        """Lists the open incidents whose target is one of these people, the latest first."""
        return self._cases(_OPEN_INCIDENTS, community=community_id, people=people)

    def of_member(
        self, community_id: int, member: str, limit: int | None = None, *, notes: bool = True
    ) -> list[Case]:
        """Lists the cases about a member, with the incidents that they joined, the latest first."""
        wrote = _written_by(community_id, member, Purpose.ACCUSING)
        joined = select(c.id).where(c.id.in_(wrote), c.kind == CaseKind.INCIDENT, c.target != member)
        about = select(c.id).where(c.community_id == community_id, c.member == member)
        about = about if notes else about.where(c.kind != CaseKind.NOTE)
        return self._latest(c.id.in_(about.union(joined)), limit=limit)

    def aimed_at(self, community_id: int, member: str, limit: int) -> list[Case]:
        """Lists the cases about what was done to a member, unless it was harmless, the latest first."""
        theirs = c.community_id == community_id, c.target == member, c.kind.in_(ACCUSATIONS)
        return self._latest(*theirs, c.state != State.OVERTURNED, c.parent_id.is_(None), limit=limit)

    def reported_by(self, community_id: int, member: str, limit: int) -> list[Case]:
        """Lists the cases that hold a member's report, the latest first."""
        reported = c.id.in_(_written_by(community_id, member, Purpose.NOTE))
        return self._latest(reported, c.kind.in_(REPORTABLE), STANDS_ALONE, limit=limit)

    def notes_on(self, community_id: int, member: str, limit: int) -> list[Case]:
        """Lists moderators' notes on a member, the latest first."""
        theirs = c.community_id == community_id, c.member == member
        return self._latest(*theirs, c.kind == CaseKind.NOTE, limit=limit)

    def last_decided_by(self, community_id: int, moderator: str) -> Case | None:
        query = select(cases).where(c.community_id == community_id, c.moderator == moderator, STANDS_ALONE)
        return next(iter(self._cases(query.where(DECIDED).order_by(c.decided_at.desc()).limit(1))), None)

    def latest(self, community_id: int, limit: int) -> list[Case]:
        query = select(cases).where(c.community_id == community_id).order_by(c.opened_at.desc())
        return self._cases(query.limit(limit))

    def automatic_removals(self, community_id: int, since: float, limit: int) -> list[State]:
        """Tells what became of the latest automatic removals."""
        query = select(c.state).where(c.community_id == community_id, c.automatic, c.opened_at >= since)
        return [State(state) for state in self._scalars(query.order_by(c.opened_at.desc()).limit(limit))]

    def lesser_cards(self, like: Case, since: float) -> tuple[int, int]:
        """Counts the cards that lesser cases have got: in all, and about this case's member."""
        member = like.parties.member.id
        ((given, theirs),) = self._rows(
            _LESSER_CARDS, community=like.community_id, member=member, since=since
        )
        return given, theirs

    def open_cards_like(self, like: Case, since: float) -> int:
        """Counts the undecided cards with this case's kind, member, target and category."""
        parties = like.parties
        same = {"kind": like.kind, "category": like.category, "member": parties.member.id}
        same["target"] = parties.target.id if parties.target else ""
        return int(self._scalars(_ALIKE, community=like.community_id, since=since, **same)[0])

    def reported_cards(self, community_id: int, reporter: str, since: float) -> tuple[int, int]:
        """Counts the undecided cards that hold a report: in all, and by one member."""
        ((every, theirs),) = self._rows(_REPORTED, community=community_id, since=since, reporter=reporter)
        return every, theirs

    def unposted_like(self, like: Case, since: float) -> int:
        """Counts the cards with this case's kind and category that are yet to be posted."""
        same = {"kind": like.kind, "category": like.category}
        return int(self._scalars(_UNPOSTED, community=like.community_id, since=since, **same)[0])

    def without_cards(self, community_id: int, member: str) -> int:
        """Counts the open cases about a member that got no card."""
        waiting = (c.state == State.OPEN) & STANDS_ALONE & (c.attention == Attention.DIGEST)
        # Outside the WHERE clause, so that the index of members serves, and not that of the whole queue.
        theirs = select(func.count().filter(waiting)).where(
            c.community_id == community_id, c.member == member
        )
        return int(self._scalars(theirs)[0])

    def awaiting_digest(self, community_id: int, *, lesser: bool = True) -> list[Case]:
        """Lists the worst few open cases that got no card."""
        waiting = [*_queued(community_id), c.attention == Attention.DIGEST]
        return self._worst_first(waiting if lesser else [*waiting, ~_LESSER], 5)

    def lesser(self, community_id: int, up_to: int | None, moderator: str, limit: int) -> list[Case]:
        """Lists the oldest lesser cases, up to an id, that nobody reported and are not the moderator's."""
        query = select(cases).where(*_queued(community_id), _LESSER, c.member != moderator)
        return self._cases(query.where(*([c.id <= up_to] if up_to else [])).order_by(c.id).limit(limit))

    def closed_with(self, closed: Case) -> list[Case]:
        """Lists the cases that one moderator closed at the same moment as this one, itself included."""
        moderator = closed.parties.moderator.id if closed.parties.moderator else ""
        same = DECIDED, c.moderator == moderator, c.decided_at == closed.decided_at, c.state == State.CLOSED
        query = select(cases).where(c.community_id == closed.community_id, *same, STANDS_ALONE)
        return self._cases(query.order_by(c.id))

    def delete(self, which: Case) -> None:
        self._change(cases.delete().where(c.id == which.id))

    def _worst_first(
        self, conditions: Sequence[ColumnElement[bool]], limit: int | None, offset: int = 0
    ) -> list[Case]:
        ranked = select(c.id, c.member, c.score, _RANK.label("rank")).where(*conditions).subquery().c
        turn = func.row_number().over(
            partition_by=(ranked.rank, ranked.member), order_by=(ranked.score.desc(), ranked.id)
        )
        order = ranked.rank.desc(), turn, ranked.score.desc(), ranked.id
        ids = self._scalars(select(ranked.id).order_by(*order).limit(limit).offset(offset))
        found = {one.id: one for chunk in batched(ids, 10_000, strict=False) for one in self.among(chunk)}
        return [found[id] for id in ids if id in found]

    def _latest(self, *conditions: ColumnElement[bool], limit: int | None) -> list[Case]:
        return self._cases(select(cases).where(*conditions).order_by(c.id.desc()).limit(limit))

    def _cases(self, query: Select[Any], **parameters: object) -> list[Case]:
        return [self._case(row) for row in self._rows(query, **parameters)]

    def _row(self, case: Case) -> dict[str, object]:
        parties = case.parties
        return {
            "community_id": case.community_id,
            "kind": case.kind,
            "key": case.key,
            "state": case.state,
            "member": parties.member.id,
            "target": parties.target.id if parties.target else "",
            "moderator": parties.moderator.id if parties.moderator else "",
            "channel": parties.channel.parent or parties.channel.id if parties.channel else "",
            "sealed": self._cipher.encrypt(parties),
            "score": case.score,
            "category": case.category,
            "opened_at": case.opened_at,
            "decided_at": case.decided_at,
            "automatic": case.automatic,
            "parent_id": case.parent_id,
            "attention": case.attention,
            "ping": case.ping,
            "card_channel": case.card_channel,
            "card_message": case.card_message,
        }

    def _case(self, row: Any) -> Case:
        return Case(
            community_id=row.community_id,
            kind=CaseKind(row.kind),
            key=row.key,
            parties=self._cipher.decrypt(row.sealed, Parties),
            opened_at=row.opened_at,
            score=row.score,
            category=row.category,
            state=State(row.state),
            decided_at=row.decided_at,
            automatic=row.automatic,
            parent_id=row.parent_id,
            attention=Attention(row.attention),
            ping=row.ping,
            card_channel=row.card_channel,
            card_message=row.card_message,
            id=row.id,
        )


def _written_by(community_id: int, member: str, purpose: Purpose) -> Select[Any]:
    return select(e.case_id).where(e.community_id == community_id, e.author == member, e.purpose == purpose)


def _queued(community_id: int) -> list[ColumnElement[bool]]:
    return [c.community_id == community_id, c.state == State.OPEN, STANDS_ALONE]

"""Actions waiting to be carried out, and what became of each."""

from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import bindparam, func, select, text

from upstander.domain.action import Action, ActionKind, ActionQueue, Outcome
from upstander.domain.message import Member, Sender
from upstander.domain.views.view import Button, Fact, File, Link, Quote, Tone, View
from upstander.storage.queries.base import Queries
from upstander.storage.tables import PENDING, announcements, outbox

o = outbox.c
_DUE = (text(PENDING), o.due_at <= bindparam("now"))
_QUEUES_DUE = select(o.community_id, o.queue, func.count()).where(*_DUE).group_by(o.community_id, o.queue)
_NEXT = (
    select(o.id)
    .where(*_DUE, o.community_id == bindparam("community"), o.queue == bindparam("which"))
    .order_by(o.due_at, o.id)
    .limit(bindparam("most"))
    .with_for_update(skip_locked=True)
)
_CLAIM = (
    outbox.update()
    .where(o.id.in_(_NEXT.scalar_subquery()))
    .values(due_at=bindparam("lease"), attempts=o.attempts + 1)
    .returning(outbox)
)
_UPDATE = outbox.update().where(o.id.in_(bindparam("ids", expanding=True)))
_OF_CASE = select(outbox).where(o.case_id == bindparam("case_id")).order_by(o.id)
_UNTRIED = select(o.id).where(o.case_id == bindparam("case_id"), o.kind == bindparam("kind"), o.attempts == 0)
_BY_ID = select(outbox).where(o.id == bindparam("id"))
_OF_A_KIND = select(outbox).where(
    o.community_id == bindparam("community"), o.kind == bindparam("kind"), o.member == bindparam("member")
)
_LATEST = _OF_A_KIND.order_by(o.id.desc()).limit(1)
_TOLD = _OF_A_KIND.where(o.outcome == Outcome.DONE, o.created_at >= bindparam("since")).order_by(o.id)
_later = outbox.alias().c
_REVERSED = select(_later.id).where(
    _later.case_id == o.case_id, _later.subject == o.id, _later.kind.in_([ActionKind.LIFT, ActionKind.UNBAN])
)
_IN_FORCE = _OF_A_KIND.where(
    o.until > bindparam("now"), o.outcome.in_([Outcome.PENDING, Outcome.DONE]), ~_REVERSED.exists()
).order_by(o.id)


class Outbox(Queries):
    has_new_work = False
    """An action was added that is due at once."""

    def add(self, action: Action, due_at: float | None = None) -> int:
        due_at = due_at or action.created_at
        self.has_new_work |= due_at <= action.created_at
        member = action.member or Member("")
        return self._add(
            outbox,
            community_id=action.community_id,
            case_id=action.case_id,
            kind=action.kind,
            queue=action.kind.queue,
            member=member.id,
            member_kind=member.kind,
            channel=action.channel,
            message=action.message,
            until=action.until,
            subject=action.subject,
            memo=action.memo,
            outcome=action.outcome,
            problem=action.problem,
            attempts=action.attempts,
            created_at=action.created_at,
            due_at=due_at,
        )

    def redraw(self, community_id: int, case_id: int, now: float, delay: float = 0) -> None:
        """Orders a case's card drawn again. One waiting order serves for any number of changes."""
        if not self._rows(_UNTRIED, case_id=case_id, kind=ActionKind.CARD):
            self.add(Action(community_id, ActionKind.CARD, now, case_id), now + delay)

    def announce(self, community_id: int, view: View, now: float, channel: str = "") -> None:
        """Orders a view posted in a channel, or else in the community's mod channel."""
        subject = self._add(
            announcements, community_id=community_id, at=now, sealed=self._cipher.encrypt(view)
        )
        self.add(Action(community_id, ActionKind.ANNOUNCE, now, channel=channel, subject=subject))

    def announcement(self, action: Action) -> View | None:
        sealed = self._scalars(select(announcements.c.sealed).where(announcements.c.id == action.subject))
        return _view(self._cipher.decrypt(sealed[0], dict)) if sealed else None

    def queues_due(self, now: float) -> dict[tuple[int, ActionQueue], int]:
        """Counts the actions that are due, by community and queue."""
        return {(row[0], ActionQueue(row[1])): row[2] for row in self._rows(_QUEUES_DUE, now=now)}

    def claim(
        self, community_id: int, queue: ActionQueue, now: float, lease: float, most: int
    ) -> list[Action]:
        """Takes a queue's next actions. If their outcome is not written by `lease`, they are due again."""
        rows = self._rows(_CLAIM, community=community_id, which=queue, now=now, lease=lease, most=most)
        return sorted(map(_action, rows), key=lambda action: action.id)

    def update(self, actions: Sequence[Action], **values: object) -> None:
        self._change(_UPDATE, ids=[action.id for action in actions], **values)

    def finish(self, actions: Sequence[Action], outcome: Outcome, problem: str = "") -> None:
        self.update(actions, outcome=outcome, problem=problem)
        if posted := [action.subject for action in actions if action.kind is ActionKind.ANNOUNCE]:
            self._change(announcements.delete().where(announcements.c.id.in_(posted)))

    def get(self, action_id: int | None) -> Action | None:
        return next(map(_action, self._rows(_BY_ID, id=action_id)), None)

    def of_case(self, case_id: int) -> list[Action]:
        return [_action(row) for row in self._rows(_OF_CASE, case_id=case_id)]

    def in_force(
        self, community_id: int, kind: ActionKind, now: float, member: str = "", channel: str | None = None
    ) -> list[Action]:
        """Lists the timeouts, bans or slow modes, done or ordered, that are neither over nor reversed."""
        rows = self._rows(_IN_FORCE, community=community_id, kind=kind, member=member, now=now)
        return [_action(row) for row in rows if channel in (None, row.channel)]

    def cases_against(self, community_id: int, member: str, limit: int = 50) -> list[int]:
        """Lists the cases that a member was told of, the latest first."""
        told = select(o.case_id).where(
            o.community_id == community_id, o.kind == ActionKind.NOTICE, o.member == member
        )
        return list(dict.fromkeys(self._scalars(told.order_by(o.id.desc()).limit(limit))))

    def told(self, community_id: int, member: str, since: float) -> list[Action]:
        """Lists the recent notices that reached a member."""
        rows = self._rows(_TOLD, community=community_id, kind=ActionKind.NOTICE, member=member, since=since)
        return [_action(row) for row in rows]

    def last_due(self, community_id: int, kind: ActionKind) -> Action | None:
        """Finds the latest action of a kind that is about no member."""
        return next(map(_action, self._rows(_LATEST, community=community_id, kind=kind, member="")), None)

    def pending(self, community_id: int | None = None) -> int:
        here = [] if community_id is None else [o.community_id == community_id]
        return self._count(outbox, text(PENDING), *here)  # type: ignore[arg-type]


def _action(row: Any) -> Action:
    return Action(
        community_id=row.community_id,
        kind=ActionKind(row.kind),
        created_at=row.created_at,
        case_id=row.case_id,
        member=Member(row.member, kind=Sender(row.member_kind)) if row.member else None,
        channel=row.channel,
        message=row.message,
        until=row.until,
        subject=row.subject,
        memo=row.memo,
        outcome=Outcome(row.outcome),
        problem=row.problem,
        attempts=row.attempts,
        id=row.id,
    )


def _view(stored: dict[str, Any]) -> View:
    """Rebuilds a stored view, which pings nobody. Each kind of block is known by its first field."""
    kinds: dict[str, Any] = {"name": Fact, "heading": Quote, "label": Link}
    blocks = [b if isinstance(b, str) else kinds[next(iter(b))](**b) for b in stored["blocks"]]
    return View(
        stored["title"],
        tuple(blocks),
        msgspec.convert(stored["buttons"], tuple[Button, ...]),
        msgspec.convert(stored["files"], tuple[File, ...]),
        Tone(stored["tone"]),
    )

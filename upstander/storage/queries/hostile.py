"""The long memory of conversations: hostile messages, and how their targets took them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import Executable, bindparam, func, select, union_all

from upstander.domain.case import Case, Evidence, Purpose
from upstander.domain.conversation.turns import Stance, Turn
from upstander.domain.message import Member
from upstander.storage.queries.base import Queries, Upsert
from upstander.storage.tables import remarks

# Only this many turns from a member, and to one, are remembered.
MOST_TURNS = 60
# A milder or less certain attack is not shown to moderators as one.
_WORTH_COUNTING = 0.3

r = remarks.c
_STORED = (
    "author",
    "at",
    "message",
    "hostility",
    "warmth",
    "hurt",
    "support",
    "invitation",
    "target",
    "certainty",
)
_HERE = r.community_id == bindparam("community")
_TURNS = select(r.id, r.case_id, r.stance, *(r[name] for name in _STORED)).where(_HERE).order_by(r.id.desc())
_INVOLVING = union_all(
    *(
        select(_TURNS.where(party == bindparam("member")).limit(MOST_TURNS).subquery())
        for party in (r.target, r.author)
    )
)
_THESE = (_HERE, r.target == bindparam("to"), r.message.in_(bindparam("messages", expanding=True)))
_WORDS = select(r.message, r.sealed).where(*_THESE)
_TAKE = (
    remarks.update()
    .where(*_THESE, r.case_id.is_(None))
    .values(case_id=bindparam("incident"))
    .returning(r.at, r.sealed)
)


class HostileMessages(Queries):
    def add(self, community_id: int, channel: str, turn: Turn, item: Evidence | None) -> None:
        """Remembers a turn, with its words if it is hostile. An edit is not a second turn."""
        self._change(
            self._prepared(remarks, _unless_known),
            community_id=community_id,
            channel=channel,
            stance=turn.stance,
            sealed=self._cipher.encrypt(item or _wordless(turn.author, turn.at)),
            **{name: getattr(turn, name) for name in _STORED},
        )

    def aim(self, community_id: int, channel: str, turns: Sequence[Turn]) -> None:
        """Gives their target to turns that were stored without one."""
        for turn in turns:
            same = r.community_id == community_id, r.channel == channel, r.message == turn.message
            if not self._count(remarks, *same, r.target == turn.target):
                aimed = {"target": turn.target, "certainty": turn.certainty, "stance": turn.stance}
                self._change(remarks.update().where(*same, r.target == "").values(aimed))

    def involving(self, community_id: int, members: Sequence[str]) -> tuple[list[Turn], set[str]]:
        """Gives the latest turns from and to these members, and which messages are in an incident."""
        rows = {
            row[0]: row
            for one in members
            for row in self._rows(_INVOLVING, community=community_id, member=one)
        }
        turns = [Turn._make((*row[3:], Stance(row[2]), 0.0, "")) for _, row in sorted(rows.items())]
        return turns, {row.message for row in rows.values() if row.case_id}

    def words_of(self, community_id: int, turns: Sequence[Turn]) -> dict[str, str]:
        """Gives the words of turns that are stored without a target, by message."""
        rows = self._rows(_WORDS, community=community_id, to="", messages=[one.message for one in turns])
        return {message: self._cipher.decrypt(sealed, Evidence).worst.text for message, sealed in rows}

    def aimed_at(self, community_id: int, member: str, since: float) -> list[Evidence]:
        """Gives the attacks on a member, the oldest first."""
        query = select(r.sealed).where(r.community_id == community_id, r.target == member, r.at >= since)
        attacks = query.where(r.stance == Stance.ATTACK, r.hostility * r.certainty >= _WORTH_COUNTING)
        return [self._cipher.decrypt(sealed, Evidence) for sealed in self._scalars(attacks.order_by(r.at))]

    def take(self, incident: Case, target: str, messages: Collection[str]) -> list[Evidence]:
        """Marks turns as part of an incident, and gives them as its evidence. Each is taken once."""
        rows = self._rows(
            _TAKE, community=incident.community_id, to=target, messages=[*messages], incident=incident.id
        )
        return [replace(self._cipher.decrypt(sealed, Evidence), at=at) for at, sealed in sorted(rows)]

    def withdraw(self, community_id: int, item: Evidence) -> None:
        """Forgets a message that a moderator found harmless, so that it counts towards no incident."""
        theirs = remarks.delete().where(r.community_id == community_id, r.author == item.author.id)
        self._change(theirs.where(r.channel == item.channel, r.message == item.message))

    def forget(self, community_id: int, member: str) -> None:
        """Erases a member's words and name. Their turns stay, or erasing would reset the count."""
        theirs = select(r.id, r.sealed).where(r.community_id == community_id, r.author == member)
        for row, sealed in self._rows(theirs):
            item = self._cipher.decrypt(sealed, Evidence)
            bare = replace(item, author=Member(member, kind=item.author.kind), statement=None, digest="")
            self._change(remarks.update().where(r.id == row).values(sealed=self._cipher.encrypt(bare)))

    def expire(self, before: float, unaimed_before: float) -> None:
        """Deletes old turns, and those past the most that are remembered for a pair of members."""
        unaimed = (r.target == "") & (r.hostility > 0) & (r.at < unaimed_before)
        place = func.row_number().over(
            partition_by=(r.community_id, r.author, r.target), order_by=r.id.desc()
        )
        ranked = select(r.id, place.label("place")).subquery()
        surplus = r.id.in_(select(ranked.c.id).where(ranked.c.place > MOST_TURNS))
        self._change(remarks.delete().where((r.at < before) | unaimed | surplus))


def _wordless(author: str, at: float) -> Evidence:
    return Evidence(Purpose.CONTEXT, Member(author), at, None)


def _unless_known(insert: Upsert) -> Executable:
    return insert.on_conflict_do_nothing()

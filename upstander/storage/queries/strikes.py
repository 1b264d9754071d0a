"""Strikes: at most one for each member in each case."""

from sqlalchemy import Executable, bindparam, select

from upstander.domain.case import Case
from upstander.storage.queries.base import Queries, Upsert
from upstander.storage.tables import strikes

s = strikes.c
_LIVE = (
    select(s.case_id, s.expires_at)
    .where(s.community_id == bindparam("community"), s.member == bindparam("member"))
    .where(s.expires_at > bindparam("now"))
    .order_by(s.expires_at)
)
_STRUCK = select(s.member).where(s.case_id == bindparam("case_id"))


class Strikes(Queries):
    def add(self, case: Case, member: str, expires_at: float) -> bool:
        """Gives a member a strike. False if this case has already given them one."""
        values = {"community_id": case.community_id, "member": member, "expires_at": expires_at}
        insert = self._prepared(strikes, _unless_struck)
        return bool(self._rows(insert, case_id=case.id, **values))

    def live(self, community_id: int, member: str, now: float) -> dict[int, float]:
        """Finds the case of each of a member's live strikes, and when it expires."""
        return {row[0]: row[1] for row in self._rows(_LIVE, community=community_id, member=member, now=now)}

    def struck(self, case: Case) -> list[str]:
        return self._scalars(_STRUCK, case_id=case.id)

    def revoke(self, case_id: int, member: str | None = None) -> int:
        theirs = [s.member == member] if member else []
        return self._change(strikes.delete().where(s.case_id == case_id, *theirs))


def _unless_struck(insert: Upsert) -> Executable:
    return insert.on_conflict_do_nothing().returning(s.id)

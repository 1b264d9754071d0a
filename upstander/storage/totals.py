"""Each channel's counts by day, which outlive the verdicts."""

from collections import Counter
from collections.abc import Mapping
from datetime import date

from sqlalchemy import Executable, case, func, select

from upstander.domain.message import Channel
from upstander.storage.queries import Queries, Upsert
from upstander.storage.tables import COUNTERS, totals

t = totals.c


class Totals(Queries):
    def add(self, counts: Mapping[tuple[int, date, Channel], Counter[str]]) -> None:
        """The counts are by community, day and channel."""
        rows = [
            {
                "community_id": community_id,
                "day": day.toordinal(),
                "channel": channel.parent or channel.id,
                # A thread's name is not its parent's, and is a member's own words.
                "channel_name": "" if channel.parent else channel.name,
                **{name: counted[name] for name in COUNTERS},
            }
            for (community_id, day, channel), counted in counts.items()
        ]
        if rows:
            self._connection.execute(self._prepared(totals, _adding_up), rows)

    def since(self, community_id: int, day: date) -> Counter[str]:
        """Each counter's sum over all channels, from a day on."""
        sums = select(*(func.coalesce(func.sum(t[name]), 0) for name in COUNTERS))
        (row,) = self._rows(sums.where(t.community_id == community_id, t.day >= day.toordinal()))
        return Counter(dict(zip(COUNTERS, row, strict=True)))


def _adding_up(insert: Upsert) -> Executable:
    new = insert.excluded
    sums = {name: t[name] + new[name] for name in COUNTERS}
    name = case((new.channel_name == "", t.channel_name), else_=new.channel_name)
    return insert.on_conflict_do_update(
        index_elements=[t.community_id, t.day, t.channel], set_={**sums, "channel_name": name}
    )

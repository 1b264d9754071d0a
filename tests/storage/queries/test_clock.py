import pytest

from tests.storage.records import AUTHOR, NOW, fill, rows
from upstander.config.units import DAY, HOUR, MINUTE
from upstander.domain.action import ActionQueue
from upstander.storage.queries.clock import Clock
from upstander.storage.queries.jobs import JobKind


@pytest.mark.parametrize("step", [HOUR, 40 * DAY])
def test_what_was_stored_while_the_clock_was_ahead_is_due_and_expires_as_of_now(database, step):
    here, now = fill(database).community_id, NOW - step
    with database.writing() as store:
        store.jobs.request(here, JobKind.REPORT, NOW)
        store.tickets.once_per("ping", NOW, MINUTE)

        assert store.open(Clock).follow(now) == step

        assert (here, ActionQueue.REMOVALS) in store.outbox.queues_due(now)
        assert store.jobs.next_due(now).kind is JobKind.REPORT
        assert [store.tickets.once_per("ping", at, MINUTE) for at in (now, now + MINUTE)] == [False, True]
        assert [*store.strikes.live(here, AUTHOR.id, now).values()] == [now + 30 * DAY]
        assert store.open(Clock).follow(now + 1) == 0
    assert {row["at"] for table in rows(database).values() for row in table if "at" in row} == {now}


def test_clocks_that_differ_a_little_change_nothing(database):
    fill(database)
    before = rows(database)
    with database.writing() as store:
        assert store.open(Clock).follow(NOW - MINUTE) == 0
    assert rows(database) | {"notes": []} == before | {"notes": []}

from contextlib import closing
from datetime import UTC, date, datetime

import pytest

from tests.weeks import Past
from upstander.config.settings import Settings
from upstander.config.units import DAY, HOUR, MINUTE
from upstander.domain.case import CaseKind, State
from upstander.domain.message import Channel
from upstander.domain.views.reports import key_facts
from upstander.domain.week import Backlog, Decisions
from upstander.storage.database import Database


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    with (
        closing(Database.open(Settings(home=tmp_path, database_url=url))) as database,
        database.writing() as store,
    ):
        yield store


def week_of(past, so_far=False):
    """A brief week must always agree with it on the key facts."""
    week, brief = (
        past.store.weeks.latest(past.community, past.now, so_far=so_far, brief=b) for b in (False, True)
    )
    assert key_facts(brief) == key_facts(week)
    return week


def test_each_day_belongs_to_one_week_and_one_community(store):
    past, other = Past(store), Past(store, "Elsewhere")
    for days_ago in range(16):
        past.chat(days_ago, 2**days_ago)
        past.case(days_ago)
        other.chat(days_ago, 5)
        other.case(days_ago, State.UPHELD)
    week = week_of(past)
    assert (week.dates[0], week.last_day) == (date(2026, 3, 9), date(2026, 3, 15))
    assert (week.whole.now.messages, week.whole.before.messages) == (0b11111110, 0b1111111 << 8)
    assert (week.whole.now.cases, week.whole.before.cases, week.decisions.made) == (7, 7, 0)
    assert week_of(past, so_far=True).whole.now.messages == 0b1111111


def test_days_are_the_communitys_own_even_when_the_clocks_change(store):
    past = Past(store, now=datetime(2026, 3, 9, 13, tzinfo=UTC).timestamp(), timezone="America/New_York")
    for moment in ((8, 4, 30), (8, 5, 30), (9, 3, 30), (9, 4, 30)):
        past.case((past.now - datetime(2026, 3, *moment, tzinfo=UTC).timestamp()) / DAY)
    assert [day.cases for day in week_of(past).whole.days[-2:]] == [1, 2]


def test_cases_are_counted_by_kind_category_and_channel(store):
    past, memes = Past(store), Channel("2", "memes")
    past.chat(1, 50)
    past.chat(3, 5, Channel("2", "old name"))
    past.chat(2, 5, memes)
    past.case(1, channel=Channel("20", "a thread", parent="2"), category="threat")
    past.case(2, channel=memes, kind=CaseKind.REPORT)
    past.case(2, kind=CaseKind.INCIDENT, category="pile-on")
    for kind in (CaseKind.CONCERN, CaseKind.APPEAL, CaseKind.SANCTION):
        past.case(2, kind=kind)
    week = week_of(past)
    now = week.whole.now
    assert (now.categories, now.patterns) == ({"threat": 1, "insult": 1}, {"pile-on": 1})
    assert (now.concerns, now.appeals) == (1, 1)
    assert [(one.name, one.now.cases, one.now.messages) for one in week.channels] == [
        ("memes", 2, 10),
        ("general", 0, 50),
    ]


def test_only_moderators_findings_count_for_or_against_the_bot(store):
    past = Past(store)
    past.case(2, State.UPHELD, wait=MINUTE)
    past.case(2, State.OVERTURNED, wait=HOUR, automatic=True)
    past.case(2, State.CLOSED, wait=2 * HOUR)
    past.case(9, State.OVERTURNED, wait=7 * DAY)
    incident = past.case(2, State.UPHELD, wait=5 * MINUTE, kind=CaseKind.INCIDENT)
    past.case(2, State.UPHELD, parent_id=incident.id)
    past.case(2, State.UPHELD, wait=0, kind=CaseKind.REPORT)
    past.case(2, State.UPHELD, wait=0, kind=CaseKind.SANCTION)
    past.case(32, State.CLOSED, wait=30 * DAY, moderator=None)
    past.case(10, State.UPHELD)
    week = week_of(past)
    assert week.decisions == Decisions(6, HOUR, upheld=2, overturned=2, removals_overturned=1, missed=1)
    assert week.decisions_before == Decisions(1, HOUR, upheld=1)


def test_the_backlog_is_the_queue_however_old(store):
    past = Past(store)
    assert week_of(past).backlog == Backlog()
    past.case(20)
    incident = past.case(0, kind=CaseKind.INCIDENT, category="pile-on")
    past.case(0, parent_id=incident.id)
    assert week_of(past).backlog == Backlog(store.cases.queue_length(past.id), 1, 20 * DAY)

import pytest

from tests.storage.records import (
    AUTHOR,
    ELSEWHERE,
    GENERAL,
    NOW,
    SECRET,
    TARGET,
    assessment,
    evidence_from,
    fill,
    label,
    message,
    rows,
)
from upstander.config.units import DAY
from upstander.domain.action import ActionKind, Outcome
from upstander.domain.case import State
from upstander.domain.label import Origin
from upstander.storage.queries.privacy import CHUNK


def expire(database, settings, after):
    more = True
    while more:
        with database.writing() as store:
            more = store.erasure.expire(settings, NOW + after)
    return rows(database)


def test_a_member_is_forgotten_in_one_community_but_keeps_their_strike(database):
    opened, other = fill(database), fill(database, ELSEWHERE)
    here = opened.community_id
    with database.writing() as store:
        store.evidence.add(opened, evidence_from(2, TARGET))
        untouched = store.member_export.of(other.community_id, AUTHOR.id, NOW)
        assert [words.kept_as for words in untouched.words] == ["evidence", "remark", "label"]

        assert store.erasure.forget(here, AUTHOR.id, NOW) == 2

        left = store.member_export.of(here, AUTHOR.id, NOW)
        assert (left.words, left.pictures, left.labels, list(left.strikes)) == ([], 0, 0, [opened.id])
        assert (left.cases[0].parties.member.name, left.cases[0].parties.target) == ("", TARGET)
        assert [item.author.id for item in store.evidence.of(opened) if item.statement] == [TARGET.id]
        assert SECRET not in repr(store.conversations.load([(here, GENERAL.id)]))
        assert [item.statement for item in store.hostile.aimed_at(here, TARGET.id, NOW)] == [None]
        assert ActionKind.CARD in [action.kind for action in store.outbox.of_case(opened.id)]
        assert store.member_export.of(other.community_id, AUTHOR.id, NOW) == untouched


@pytest.mark.parametrize(
    ("table", "lifetime"),
    [
        ("tickets", 600),
        ("remarks", 14 * DAY),
        ("conversations", 14 * DAY),
        ("announcements", 7 * DAY),
        ("verdicts", 30 * DAY),
        ("uploads", 30 * DAY),
        ("inbox", 30 * DAY),
        ("cases", 365 * DAY),
    ],
)
def test_rows_go_when_their_time_is_up_and_no_sooner(database, settings, table, lifetime):
    fill(database)
    assert expire(database, settings, lifetime - 1)[table]
    with database.writing() as store:  # A case waits for its card to be redrawn.
        store.outbox.finish(store.outbox.of_case(1), Outcome.DONE)
    after = expire(database, settings, lifetime + 1)
    assert not after[table]
    assert after["totals"]


def test_a_case_outlives_its_evidence_without_words_or_names(database, settings):
    opened = fill(database)
    expire(database, settings.model_copy(update={"evidence_days": 2}), 3 * DAY)
    with database.reading() as store:
        closed = store.cases.get(opened.community_id, opened.id)
        assert closed.state is State.CLOSED
        assert SECRET not in repr([closed, store.evidence.of(closed)])


def test_a_label_loses_a_members_words_after_a_year_but_an_example_keeps_its_own(database, settings):
    here = fill(database).community_id
    with database.writing() as store:
        store.labels.add(here, label(origin=Origin.WRITTEN))
    assert [row["sealed"] is None for row in expire(database, settings, 366 * DAY)["labels"]] == [True, False]


def test_a_community_is_deleted_a_month_after_the_bot_leaves(database, settings):
    gone, stays = fill(database).community_id, fill(database, ELSEWHERE).community_id
    with database.writing() as store:
        store.communities.update(gone, left_at=NOW - 30 * DAY)
    left = expire(database, settings, 1)
    assert {row["community_id"] for table in left.values() for row in table if "community_id" in row} == {
        stays
    }


def test_many_verdicts_expire_a_part_at_a_time(store, here, settings):
    store.verdicts.add({here: [assessment(message(n)) for n in range(CHUNK + 1)]}, NOW)
    assert [store.erasure.expire(settings, NOW + 31 * DAY) for _ in range(2)] == [True, False]
    assert store.verdicts.scoring(here, 0.5, 0) == 0

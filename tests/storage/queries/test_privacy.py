from contextlib import closing
from dataclasses import replace

import pytest

from tests.storage.records import (
    AUTHOR,
    ELSEWHERE,
    GENERAL,
    MODERATOR,
    NOW,
    SECRET,
    TARGET,
    assessment,
    case,
    evidence_from,
    fill,
    label,
    message,
    rows,
)
from upstander.config.policy import Policy
from upstander.config.settings import Settings
from upstander.config.units import DAY
from upstander.domain.action import ActionKind, Outcome
from upstander.domain.case import CaseKind, Purpose, State
from upstander.domain.label import Origin
from upstander.storage.database import Database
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
        store.cases.save(replace(opened, state=State.UPHELD))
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


def kept(store, one):
    return [item.purpose for item in store.evidence.of(one) if item.statement]


@pytest.mark.parametrize("appealed", [False, True])
def test_erasure_waits_for_an_open_case_or_its_appeal_but_no_longer_than_evidence_is_kept(
    database, settings, appealed
):
    opened = waiting = fill(database)
    here = opened.community_id
    with database.writing() as store:
        if appealed:
            store.cases.save(replace(opened, state=State.UPHELD))
            waiting = store.cases.add(case(here, "appeal", kind=CaseKind.APPEAL, parent_id=opened.id))
        undecided = store.cases.add(case(here, "undecided"))
        concern = store.cases.add(case(here, "concern", kind=CaseKind.CONCERN))
        for one in (undecided, concern):
            store.evidence.add(one, evidence_from())

        store.erasure.forget(here, AUTHOR.id, NOW)
        assert [bool(kept(store, one)) for one in (opened, undecided, concern)] == [True, True, False]

        store.cases.save(replace(waiting, state=State.UPHELD))
        store.labels.add(here, label(case_id=opened.id))
        later = store.cases.add(case(here, "later", state=State.UPHELD))
        store.evidence.add(later, evidence_from(at=NOW + 1))
        store.erasure.resume(NOW + 2)
        assert [bool(kept(store, one)) for one in (opened, undecided, later)] == [False, True, True]
        assert store.labels.count(here, AUTHOR.id) == 0
    assert not any(row["sealed"] for row in expire(database, settings, 31 * DAY)["evidence"])


def test_a_condemned_picture_stays_condemned_with_nothing_of_its_poster(store, here):
    for abusive in (True, False):
        store.labels.add(here, label(abusive=abusive, fingerprint=b"print"))

    store.erasure.forget(here, AUTHOR.id, NOW)

    [left] = store.labels.pictures(here)
    assert (left.abusive, left.fingerprint, left.author, left.content, left.scores) == (
        True,
        b"print",
        "",
        None,
        {},
    )


@pytest.mark.parametrize(("forgotten", "days"), [(False, 365), (True, 40)])
def test_a_note_on_a_member_lasts_a_year_or_once_they_ask_as_long_as_their_strike(
    database, settings, forgotten, days
):
    opened = fill(database)
    with database.writing() as store:
        store.cases.save(replace(opened, state=State.UPHELD))
        store.strikes.revoke(opened.id)
        store.strikes.add(opened, AUTHOR.id, NOW + 40 * DAY)
        note = store.cases.add(case(opened.community_id, "note", kind=CaseKind.NOTE, state=State.CLOSED))
        store.evidence.add(note, replace(evidence_from(author=MODERATOR), purpose=Purpose.MOD_NOTE))
        if forgotten:
            store.erasure.forget(opened.community_id, AUTHOR.id, NOW)

    for after, is_kept in ((days * DAY - 1, True), (days * DAY + 1, False)):
        assert (
            any(row["case_id"] == note.id for row in expire(database, settings, after)["evidence"]) is is_kept
        )


def test_no_members_id_is_left_after_a_year(database, settings):
    here = fill(database).community_id
    with database.writing() as store:
        store.labels.add(here, label(moderator=MODERATOR.id))
        store.communities.set_policy(here, Policy(shields={TARGET.id: NOW + DAY}))
        store.erasure.forget(here, TARGET.id, NOW)
    expire(database, settings, 31 * DAY)
    with database.writing() as store:
        store.outbox.finish(store.outbox.of_case(1), Outcome.DONE)

    left = expire(database, settings, 366 * DAY)

    values = [
        value for table in left.values() for row in table for value in row.values() if isinstance(value, str)
    ]
    assert len(left["labels"]) == 2 and not left["changes"]
    assert not {AUTHOR.id, TARGET.id, MODERATOR.id} & set(values)
    with database.reading() as store:
        assert store.communities.get(here).policy.shields == {}


@pytest.mark.parametrize("how", ["erased", "expired"])
def test_no_copy_of_deleted_content_is_left_in_sqlites_files(tmp_path, how):
    settings = Settings(home=tmp_path)

    def is_on_disk():
        return any(sealed in file.read_bytes() for file in tmp_path.glob("upstander.db*"))

    with closing(Database.open(settings)) as database:
        opened = fill(database)
        sealed = rows(database)["evidence"][0]["sealed"]
        assert is_on_disk()
        if how == "erased":
            with database.writing() as store:
                store.cases.save(replace(opened, state=State.UPHELD))
                store.erasure.forget(opened.community_id, AUTHOR.id, NOW)
        else:
            expire(database, settings, 31 * DAY)
            database.empty_log()
        assert not is_on_disk()

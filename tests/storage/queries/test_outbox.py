from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from tests.storage.records import (
    AUTHOR,
    CHAT,
    NOW,
    case,
    fill,
)
from upstander.config.units import HOUR
from upstander.domain.action import Action, ActionKind, ActionQueue, Outcome
from upstander.domain.views.view import Button, Fact, File, Link, Quote, Tone, View
from upstander.storage.database import Database


def test_a_claimed_action_is_due_again_only_if_its_lease_runs_out(store, here):
    ids = [
        store.outbox.add(Action(here, ActionKind.REMOVE, NOW, member=AUTHOR, message=str(n)))
        for n in range(3)
    ]
    store.outbox.add(Action(here, ActionKind.UNSLOW, NOW), due_at=NOW + HOUR)
    assert store.outbox.queues_due(NOW) == {(here, ActionQueue.REMOVALS): 3}
    done, dropped = store.outbox.claim(here, ActionQueue.REMOVALS, NOW, NOW + 60, 2)
    store.outbox.finish([done], Outcome.DONE)
    assert [one.id for one in store.outbox.claim(here, ActionQueue.REMOVALS, NOW, NOW + 90, 9)] == ids[2:]
    assert store.outbox.claim(here, ActionQueue.REMOVALS, NOW + 60, NOW + 120, 9) == [
        replace(dropped, attempts=2)
    ]
    assert store.outbox.pending() == store.outbox.pending(here) == 3


def test_two_processes_never_claim_the_same_action(database, settings):
    with database.writing() as store:
        here = store.communities.get_or_create(CHAT).id
        ids = [store.outbox.add(Action(here, ActionKind.REMOVE, NOW)) for _ in range(60)]

    def drain(own):
        taken = []
        while True:
            with own.writing() as store:
                claimed = store.outbox.claim(here, ActionQueue.REMOVALS, NOW, NOW + 60, 2)
            if not claimed:
                return taken
            taken += [action.id for action in claimed]

    with closing(Database.open(settings)) as other, ThreadPoolExecutor() as threads:
        ours, theirs = threads.map(drain, [database, other])
    assert sorted(ours + theirs) == ids


def test_many_changes_to_a_case_make_one_draft_of_its_card(store, here):
    opened = store.cases.add(case(here))
    for _ in range(3):
        store.outbox.redraw(here, opened.id, NOW)
    assert len(store.outbox.claim(here, ActionQueue.MOD_CHANNEL, NOW, NOW + 60, 9)) == 1
    store.outbox.redraw(here, opened.id, NOW)
    assert [action.attempts for action in store.outbox.of_case(opened.id)] == [1, 0]


def test_an_announcement_is_kept_whole_until_it_is_posted(store, here):
    blocks = ("plain", Fact("a", "b"), Quote("c", "d"), Link("e", "https://example.org"))
    view = View("Title", blocks, (Button("Go", here, "queue"),), (File("f.png", b"\0\xff", True),), Tone.GOOD)
    store.outbox.announce(here, view, NOW)
    (action,) = store.outbox.claim(here, ActionQueue.MOD_CHANNEL, NOW, NOW + 60, 9)
    assert store.outbox.announcement(action) == view
    store.outbox.finish([action], Outcome.DONE)
    assert store.outbox.announcement(action) is None


def test_a_timeout_is_in_force_until_it_ends_or_is_lifted(store, here):
    opened = store.cases.add(case(here))
    timeout = store.outbox.add(Action(here, ActionKind.TIME_OUT, NOW, opened.id, AUTHOR, until=NOW + HOUR))
    assert [action.id for action in store.outbox.in_force(here, ActionKind.TIME_OUT, NOW, AUTHOR.id)] == [
        timeout
    ]
    assert store.outbox.in_force(here, ActionKind.TIME_OUT, NOW + HOUR, AUTHOR.id) == []
    store.outbox.add(Action(here, ActionKind.LIFT, NOW, opened.id, AUTHOR, subject=timeout))
    assert store.outbox.in_force(here, ActionKind.TIME_OUT, NOW, AUTHOR.id) == []


def test_the_courier_is_woken_only_by_a_commit_that_adds_an_action(database):
    woken = []
    database.on_action = lambda: woken.append(True)
    with database.writing() as store:
        store.communities.get_or_create(CHAT)
    assert not woken
    fill(database)
    assert woken == [True]

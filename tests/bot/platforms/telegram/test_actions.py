import math
import time
from dataclasses import replace
from itertools import pairwise

import pytest

from tests.fakes.events import Notes
from tests.fakes.platform import eventually
from tests.fakes.telegram.people import Broadcaster
from upstander.bot.platforms.base import RefusedError, TryLaterError
from upstander.domain.message import Attachment, Member, Sender

DAY = 86_400


@pytest.fixture
def bo(club):
    bo = club.member("Bo")
    bo.member = Member(bo.id, "Bo")
    return bo


def test_removal_takes_many_and_counts_those_already_gone(adapter, club, bo):
    posts = [bo.say("one"), bo.say("two")]
    adapter.remove(club.chat, club.id, [post.id for post in posts] + ["9999"], "")
    assert all(post.removed for post in posts)


def test_one_old_message_does_not_shield_the_rest(adapter, club, bo):
    old, new = bo.say("one", date=int(time.time()) - 3 * DAY), bo.say("two")
    with pytest.raises(RefusedError, match="48 hours"):
        adapter.remove(club.chat, club.id, [old.id, new.id], "")
    assert (old.removed, new.removed) == (False, True)


def test_a_missing_right_is_named(adapter, club, bo):
    assert adapter.problems(club.chat) == []
    club.allow(remove=False, restrict=False)
    with pytest.raises(RefusedError, match="Delete messages"):
        adapter.remove(club.chat, club.id, [bo.say("one").id], "")
    with pytest.raises(RefusedError, match="Ban users"):
        adapter.time_out(club.chat, bo.member, time.time() + 600, "")
    assert len(adapter.problems(club.chat)) == 2


def test_an_id_from_before_a_migration_deletes_nothing_after_it(adapter):
    club = adapter.community(basic=True)
    club.owner.say("before")
    club.upgrade(announced=False)
    after = club.owner.say("after")
    with pytest.raises(RefusedError, match="before the group became a supergroup"):
        adapter.remove(replace(club.chat, id=club.id), club.chat.id, [after.id], "")
    assert not after.removed


def test_a_migration_that_went_unheard_is_followed(adapter, notes):
    club = adapter.community(basic=True)
    bo = Member(club.member("Bo").id)
    with pytest.raises(RefusedError, match="only in a supergroup"):
        adapter.time_out(club.chat, bo, time.time() + 600, "")
    club.upgrade(announced=False)
    with pytest.raises(TryLaterError):
        adapter.time_out(club.chat, bo, time.time() + 600, "")
    assert ("moved", club.chat.id, club.id) in notes.news


@pytest.mark.parametrize("seconds", [5, 29, 600, 500 * DAY])
def test_a_timeout_of_any_length_ends_and_can_be_lifted(adapter, club, bo, seconds):
    until = time.time() + seconds
    adapter.time_out(club.chat, bo.member, until, "")
    assert min(until, time.time() + 364 * DAY) - 1 <= bo.muted_until <= until + 60
    assert adapter.lift(club.chat, bo.member, until, "")
    assert club.restriction(bo) is None


def test_a_slow_clock_does_not_make_a_timeout_permanent(fake, running):
    fake.clock_ahead = 3600
    with running(fake) as adapter:
        club = adapter.community()
        bo = club.member("Bo")
        adapter.time_out(club.chat, Member(bo.id), time.time() + 600, "")
        assert bo.muted_until < math.inf


def test_a_timeout_that_is_over_is_not_begun(adapter, club, bo):
    adapter.time_out(club.chat, bo.member, time.time() - 1, "")
    assert bo.muted_until is None


@pytest.mark.parametrize("days", [0, 3])
def test_a_longer_mute_is_neither_shortened_nor_lifted(adapter, club, bo, days):
    bo.restrict(days and time.time() + days * DAY, can_send_messages=False)
    theirs, until = bo.muted_until, time.time() + 600
    adapter.time_out(club.chat, bo.member, until, "")
    assert not adapter.lift(club.chat, bo.member, until, "")
    assert bo.muted_until == theirs


@pytest.mark.parametrize("ran_out", [False, True])
def test_earlier_restrictions_are_put_back(adapter, club, bo, ran_out):
    bo.restrict(can_send_photos=False)
    earlier, restrictions, until = (
        club.restriction(bo),
        adapter.restrictions(club.chat, bo.member),
        time.time() + 600,
    )
    adapter.time_out(club.chat, bo.member, until, "")
    if ran_out:
        until, club.restrictions = time.time() - 1, {}
    assert adapter.lift(club.chat, bo.member, until, restrictions)
    assert club.restriction(bo) == earlier


def test_a_timeout_does_not_undo_a_ban(adapter, club, bo):
    adapter.ban(club.chat, bo.member, "")
    adapter.time_out(club.chat, bo.member, time.time() + 600, "")
    assert bo.banned
    adapter.unban(club.chat, bo.member)
    assert not bo.banned


def test_an_admin_cannot_be_restricted(adapter, club):
    with pytest.raises(RefusedError, match="Dismiss them as an admin"):
        adapter.time_out(club.chat, Member(club.member("Ada", "titled").id), time.time() + 600, "")


def test_a_channel_can_be_banned_but_not_timed_out(adapter, club):
    gossip = Broadcaster(club, "Gossip")
    member = Member(gossip.id, "Gossip", Sender.CHANNEL)
    with pytest.raises(RefusedError, match="can be banned"):
        adapter.time_out(club.chat, member, time.time() + 600, "")
    adapter.ban(club.chat, member, "")
    assert gossip.banned
    adapter.unban(club.chat, member)
    assert not gossip.banned


def test_a_pause_is_undone_exactly_however_pauses_overlap(adapter, club):
    club.permissions["can_send_polls"] = False
    usual, first = dict(club.permissions), adapter.slow_mode_state(club.chat, club.id)
    adapter.slow(club.chat, club.id)
    second = adapter.slow_mode_state(club.chat, club.id)
    adapter.slow(club.chat, club.id)
    assert club.general.slowed
    for slow_mode_state in (first, second):
        adapter.restore_slow_mode(club.chat, club.id, slow_mode_state)
        assert club.permissions == usual


def test_a_moderators_own_reopening_stands(adapter, club):
    slow_mode_state = adapter.slow_mode_state(club.chat, club.id)
    adapter.slow(club.chat, club.id)
    club.permissions["can_send_messages"] = True
    adapter.restore_slow_mode(club.chat, club.id, slow_mode_state)
    assert not club.permissions["can_send_photos"]


def test_rank_follows_admin_rights(adapter, club):
    people = [club.member(rank, rank) for rank in ("member", "titled", "moderator", "admin")] + [club.owner]
    all_rights = [adapter.member_rights(club.chat, Member(person.id)) for person in people]
    assert [each.moderator + each.admin + each.owner for each in all_rights] == [0, 0, 1, 2, 3]
    assert all(upper.outranks(lower) for lower, upper in pairwise(all_rights))
    for stranger in (adapter.community().owner.id, "12", "@nobody", "9" * 30):
        assert adapter.member_rights(club.chat, Member(stranger)) is None


def test_an_anonymous_admin_has_the_least_of_their_rights_and_only_at_home(adapter, club):
    house = Member(club.id, kind=Sender.COMMUNITY)
    club.owner.hide()
    assert adapter.member_rights(club.chat, house).admin
    club.member("Mo", "moderator").hide()
    member_rights = adapter.member_rights(club.chat, house)
    assert (member_rights.moderator, member_rights.admin) == (True, False)
    assert not adapter.member_rights(adapter.community().chat, house).moderator


@pytest.mark.parametrize("details", [{"username": "open_to_all"}, {"linked_chat_id": -1001}])
def test_a_mod_channel_must_be_another_group_and_private(adapter, club, details):
    mod_channel = adapter.community()
    adapter.check_mod_channel(club.chat, mod_channel.id)
    mod_channel.details = details
    with pytest.raises(RefusedError, match="Anyone can read"):
        adapter.check_mod_channel(club.chat, mod_channel.id)
    with pytest.raises(RefusedError, match="Members can read"):
        adapter.check_mod_channel(club.chat, club.id)


def test_a_bulk_deletion_that_did_nothing_is_noticed(adapter, club):
    posts = [club.owner.say(str(number)) for number in range(5)]
    posts[0].remove()
    club.lookups_fail = True

    adapter.remove(club.chat, club.id, [post.id for post in posts], "abuse")

    assert all(post.removed for post in posts)


def test_a_move_that_went_unheard_is_found_at_the_start(fake, running):
    group, notes = fake.community("Club", basic=True), Notes()
    notes.memory["chats"] = [old] = [group.id]
    group.upgrade(announced=False)

    with running(fake, notes):
        eventually(lambda: ("moved", old, group.id) in notes.news, "the move to be found")


def test_a_file_that_telegram_does_not_offer_just_now_is_worth_another_try(adapter):
    with pytest.raises(TryLaterError):
        adapter.download(Attachment("key", "not-there-yet"), 1000)

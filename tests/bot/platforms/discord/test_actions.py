import time

import pytest

from tests.fakes.discord.wire import Permission, snowflake
from tests.fakes.platform import eventually
from upstander.bot.platforms.base import RefusedError, TryLaterError
from upstander.domain.message import Member, Sender
from upstander.domain.views.view import say

DAY = 86_400


def test_recent_messages_go_in_one_request_and_old_or_missing_ones_do_no_harm(adapter, club):
    posts = [club.owner.say("spam") for _ in range(3)] + [club.owner.say("old", id=snowflake(15 * DAY))]
    ids = [post.id for post in (*posts, posts[0])] + [snowflake(20 * DAY)]
    adapter.fake.requests.clear()

    adapter.remove(club.chat, club.general.id, ids, "a long reason " * 50)

    assert all(post.removed for post in posts)
    assert adapter.fake.requests == {"delete_messages": 1, "delete_message": 2}


def test_a_missing_permission_is_named_and_discord_is_not_asked(adapter, club):
    ana = Member(club.member("Ana").id)
    club.grant("bot", Permission.TALK)
    adapter.settle(club)

    for name, attempt in {
        "Manage Messages permission in #general": lambda: adapter.remove(
            club.chat, club.general.id, ["1"], ""
        ),
        "Timeout Members": lambda: adapter.time_out(club.chat, ana, time.time() + 60, ""),
        "Ban Members": lambda: adapter.ban(club.chat, ana, ""),
        "Manage Channels": lambda: adapter.slow(club.chat, club.general.id),
    }.items():
        with pytest.raises(RefusedError, match=name):
            attempt()
    assert "Manage Messages and Timeout Members" in adapter.problems(club.chat)[0]


def test_a_channel_that_denies_removal_is_a_problem_and_a_hidden_one_is_not(adapter, club):
    club.channel("hidden").overwrite("bot", deny=Permission.VIEW)
    adapter.settle(club)
    assert adapter.problems(club.chat) == []

    club.channel("memes").overwrite("bot", deny=Permission.MANAGE_MESSAGES)
    adapter.settle(club)

    [problem] = adapter.problems(club.chat)
    assert "Manage Messages permission in #memes." in problem


def test_who_cannot_be_sanctioned(adapter, club):
    admin, soon = Member(club.member("Ada", "admin").id), time.time() + 60
    for member, why in (
        (admin, "Administrator"),
        (Member("5"), "not in the server"),
        (Member("6", kind=Sender.WEBHOOK), "webhook"),
    ):
        with pytest.raises(RefusedError, match=why):
            adapter.time_out(club.chat, member, soon, "")
    with pytest.raises(RefusedError, match="Drag the bot's role above"):
        adapter.ban(club.chat, admin, "")


def test_a_timeout_is_never_shortened_overdue_or_too_long(adapter, club):
    ana, now = club.member("Ana"), time.time()

    adapter.time_out(club.chat, Member(ana.id), now - 1, "")
    assert ana.muted_until is None
    adapter.time_out(club.chat, Member(ana.id), now + 100 * DAY, "")
    adapter.time_out(club.chat, Member(ana.id), now + 600, "")

    assert ana.muted_until == pytest.approx(now + 28 * DAY, abs=120)


@pytest.mark.parametrize("length", [3600, 28 * DAY, 100 * DAY])
def test_lifting_puts_back_an_earlier_timeout(adapter, club, length):
    ana, now = club.member("Ana"), time.time()
    ana.time_out(club, now + 600, by=club.owner)
    restrictions = adapter.restrictions(club.chat, Member(ana.id))
    adapter.time_out(club.chat, Member(ana.id), now + length, "")

    assert adapter.lift(club.chat, Member(ana.id), now + length, restrictions)
    assert ana.muted_until == pytest.approx(now + 600, abs=1)


@pytest.mark.parametrize("difference", [-30, 30])
def test_a_moderators_own_timeout_is_not_lifted(adapter, club, difference):
    ana, now = club.member("Ana"), time.time()
    ana.time_out(club, now + 600, by=club.owner)

    assert not adapter.lift(club.chat, Member(ana.id), now + 600 + difference, "")
    assert ana.muted_until


def test_only_a_timeout_lifted_by_hand_is_news(adapter, club):
    club.allow_everything()
    adapter.settle(club)
    ana, ben, until = club.member("Ana"), club.member("Ben"), time.time() + 600
    for person in (ana, ben):
        adapter.time_out(club.chat, Member(person.id), until, "")

    adapter.lift(club.chat, Member(ana.id), until, "")
    ben.release()

    released = eventually(lambda: [each for each in adapter.notes.news if each[:2] == ("released", club.id)])
    assert released == [("released", club.id, ben.id)]


def test_a_ban_can_be_taken_back_twice(adapter, club):
    ana = club.member("Ana")

    adapter.ban(club.chat, Member(ana.id), "")
    assert ana.banned
    assert adapter.member_rights(club.chat, Member(ana.id)) is None
    adapter.unban(club.chat, Member(ana.id))
    adapter.unban(club.chat, Member(ana.id))

    assert not ana.banned


def test_standings_follow_the_roles(adapter, club):
    people = [club.member("A"), club.member("B", "moderator"), club.member("C", "admin"), club.owner]

    all_rights = [adapter.member_rights(club.chat, Member(person.id)) for person in people]

    assert [each.moderator + each.admin + each.owner for each in all_rights] == [0, 1, 2, 3]
    assert all(all_rights[index + 1].outranks(all_rights[index]) for index in range(3))


@pytest.mark.parametrize(("before", "meanwhile", "after"), [(5, None, 5), (120, None, 120), (0, 60, 60)])
def test_slow_mode_is_put_back_unless_a_moderator_changed_it(adapter, club, before, meanwhile, after):
    club.allow_everything()
    adapter.settle(club)
    club.general.slow_seconds = before
    slow_mode_state = adapter.slow_mode_state(club.chat, club.general.id)

    adapter.slow(club.chat, club.general.id)
    assert club.general.slow_seconds == max(before, 30)
    club.general.slow_seconds = meanwhile or club.general.slow_seconds
    adapter.restore_slow_mode(club.chat, club.general.id, slow_mode_state)

    assert club.general.slow_seconds == after


def test_cards_go_only_to_a_private_channel_of_the_server_that_the_bot_can_use(adapter, club):
    mod_channel, mute = club.channel("cards", private=True), club.channel("mute", private=True)
    mute.overwrite("bot", allow=Permission.VIEW, deny=Permission.ATTACH)
    refusals = {
        "Ordinary members": club.general,
        "Attach Files": mute,
        "not a thread": club.thread("cards", club.owner),
        "not in this server": adapter.community("Elsewhere").channel("cards", private=True),
    }
    adapter.settle(club)

    adapter.check_mod_channel(club.chat, mod_channel.id)
    for why, place in refusals.items():
        with pytest.raises(RefusedError, match=why):
            adapter.check_mod_channel(club.chat, place.id)


def test_a_channel_is_not_private_if_a_plain_role_sees_every_channel(adapter, club):
    club.grant("member", 0)
    club.grant("moderator", Permission.TALK)
    adapter.settle(club)

    with pytest.raises(RefusedError, match="Ordinary members"):
        adapter.check_mod_channel(club.chat, club.general.id)


def test_closed_direct_messages_are_a_refusal(adapter, club):
    ana = club.member("Ana")
    ana.accepts_private_messages = False

    with pytest.raises(RefusedError, match="accepts no direct messages"):
        adapter.send_notice(club.chat, Member(ana.id), say("Hello"), None)


@pytest.mark.parametrize(("status", "seconds"), [(503, 0), (429, 90)])
def test_an_outage_or_a_long_rate_limit_is_for_later(adapter, club, status, seconds):
    adapter.fake.fail("remove", status, retry_after=seconds)

    with pytest.raises(TryLaterError) as raised:
        adapter.remove(club.chat, club.general.id, [club.owner.say("spam").id], "")

    assert raised.value.seconds == seconds


def test_roles_of_one_position_rank_by_id(adapter, club):
    club.positions["admin"] = club.positions["moderator"]
    club.grant("admin", club.granted["moderator"])
    older, newer = club.member("Ana", "moderator"), club.member("Bo", "admin")
    adapter.settle(club)

    first, second = (adapter.member_rights(club.chat, Member(each.id)) for each in (older, newer))

    assert first.outranks(second) and not second.outranks(first)


def test_a_hidden_channel_is_a_missing_permission_and_keeps_its_name_to_itself(adapter, club):
    cards = club.channel("cards", private=True)
    cards.overwrite("bot", deny=Permission.VIEW)
    adapter.settle(club)

    with pytest.raises(RefusedError, match="View Channel permission in a channel hidden from it"):
        adapter.check_mod_channel(club.chat, cards.id)


def test_a_voice_channels_history_needs_connect(adapter, club):
    voice = club.channel("lounge", voice=True)
    last = club.member("Ana").say("hello", place=voice)
    adapter.settle(club)

    assert adapter.before(club.chat, voice.id, last.id, 3) == []
    assert "needs Connect in #lounge" in adapter.features_off(club.chat).values()


def test_a_long_rate_limit_window_is_used_while_it_has_requests_left(adapter, club):
    posts = [club.owner.say(str(number)) for number in range(3)]
    adapter.fake.windows["remove"] = {"X-RateLimit-Reset-After": "300"}
    try:
        for post in posts:
            adapter.remove(club.chat, club.general.id, [post.id], "abuse")
    finally:
        adapter.fake.windows.clear()

    assert all(post.removed for post in posts)

import pytest

from tests.fakes.platform import eventually
from upstander.bot.platforms.discord.connection import SessionPace
from upstander.domain.message import Chat, Member
from upstander.errors import UpstanderError


@pytest.mark.parametrize(
    ("code", "remedy"),
    [
        (4004, "token"),
        (4011, "discord_shard_count"),
        (4012, "Update Upstander"),
        (4014, "Message Content Intent"),
    ],
)
def test_a_fatal_close_is_explained_and_not_tried_again(fake, running, code, remedy):
    fake.gateway.close_code = code

    with pytest.raises(UpstanderError, match=remedy), running(fake):
        pass

    assert fake.requests["gateway"] == 1


def test_an_outage_while_signing_in_is_outlasted_with_one_line(fake, running, caplog):
    fake.fail("any", 503, times=2)

    with running(fake) as adapter:
        assert adapter.platform.connected

    assert {each.message for each in caplog.records} == {
        "Discord is having trouble (HTTP 503). Trying again until it works."
    }


def test_sessions_that_keep_failing_stay_far_below_the_daily_limit():
    pace, now, starts = SessionPace(), 0.0, 0
    while now < 86_400:
        now += pace.delay(0, now)
        pace.started(0, now)
        starts += 1

    assert starts < 200
    assert pace.delay(1, now) == 5
    assert pace.delay(0, now + 3 * 3600) == 0


def test_a_process_serves_its_own_shards_but_knows_standings_on_all(fake, running):
    by_shard = {}
    while len(by_shard) < 2:
        community = fake.community("Club")
        by_shard[(int(community.id) >> 22) % 2] = community
    own, other = Chat(by_shard[1].id), Chat(by_shard[0].id)

    with running(fake, discord_shard_count=2, discord_shard_ids=(1,)) as adapter:
        assert [session.shard for session in fake.gateway.connected] == [[1, 2]]
        assert (adapter.serves(own), adapter.serves(other)) == (True, False)
        assert adapter.member_rights(other, Member(by_shard[0].owner.id)).owner


def test_removal_from_a_server_is_noticed_even_if_it_happened_while_away(fake, running):
    with running(fake) as adapter:
        notes, seen, unseen = adapter.notes, adapter.community(), adapter.community()
        assert ("joined", seen.id, seen.general.id) in notes.news
        seen.kick_bot()
        eventually(lambda: ("left", seen.id) in notes.news)
    unseen.kick_bot()

    with running(fake, notes):
        eventually(lambda: ("left", unseen.id) in notes.news)

    assert notes.news.count(("left", seen.id)) == 1

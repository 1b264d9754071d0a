"""Gateways and workers on real PostgreSQL and NATS servers."""

import signal

import pytest

from tests.fakes.bot_process import BotProcess
from tests.fakes.cluster import cluster
from tests.fakes.platform import eventually
from tests.fakes.traffic import INSULT, Traffic, small_talk
from tests.operations.watching import complaints, removed
from tests.servers import PASSWORD, free_port


def webhook():
    address = f"127.0.0.1:{free_port()}"
    return {
        "telegram_webhook_url": f"http://{address}/telegram",
        "telegram_webhook_listen": address,
        "telegram_webhook_secret": "only-telegram-knows",
    }


def test_nothing_is_lost_or_doubled_when_a_worker_nats_and_postgresql_fall(
    tmp_path, telegram, postgres, nats
):
    """Updates come to whichever gateway started last, and both carry out the outbox."""
    with cluster(tmp_path, telegram, postgres, nats, gateways=[webhook(), webhook()]) as running:
        traffic, survivors = Traffic(telegram, members=10), [*running.gateways, running.workers[1]]

        def some_more_are_removed():
            enough = sum(post.removed for post in traffic.posts) + 3
            eventually(lambda: sum(post.removed for post in traffic.posts) >= enough, "more removals")

        with traffic.talking(small_talk(), 30, pictures_a_second=0.1):
            some_more_are_removed()
            running.workers[0].stop(signal.SIGKILL)
            some_more_are_removed()
            for server, how, fault in (
                (nats, signal.SIGKILL, "NATS"),
                (postgres, signal.SIGQUIT, "the database"),
            ):
                server.stop(how)
                try:
                    eventually(lambda fault=fault: all(f"Cannot use {fault}" in one.log for one in survivors))
                finally:
                    server.start()
                some_more_are_removed()
        assert traffic.audit(running.sql)["pictures"]
    for survivor in survivors:
        assert sum(" ERROR " in line for line in complaints(survivor.log)) == 2
        assert PASSWORD not in survivor.log


def test_each_gateway_acts_on_its_own_shard(tmp_path, discord, postgres, nats):
    shards = [{"discord_shard_count": 2, "discord_shard_ids": shard} for shard in range(2)]
    with cluster(tmp_path, discord, postgres, nats, workers=1, gateways=shards):
        eventually(lambda: len(discord.gateway.connected) == 2, "both shards")
        all_traffic = {}
        while len(all_traffic) < 2:
            traffic = Traffic(discord, communities=1, members=2)
            all_traffic[(int(traffic.communities[0].id) >> 22) % 2] = traffic
        removed(*(traffic.say(INSULT) for traffic in all_traffic.values()))
        for traffic in all_traffic.values():
            eventually(
                lambda mod_channel=traffic.mod_channels[0]: any(
                    INSULT in card.text for card in mod_channel.shown
                ),
                "the card",
            )


@pytest.mark.parametrize(
    ("command", "settings", "said"),
    [
        (("worker",), {}, "set nats_url"),
        (
            ("run", "--gateway"),
            {"telegram_token": "1:a", "telegram_api_url": "http://127.0.0.1:1"},
            "set nats_url",
        ),
        (("worker",), {"nats_url": "nats://127.0.0.1:1"}, "PostgreSQL"),
    ],
)
def test_half_a_cluster_is_refused(tmp_path, command, settings, said):
    result = BotProcess(tmp_path, **settings).cli(*command)
    assert result.returncode == 1
    assert said in result.stderr

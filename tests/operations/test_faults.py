"""One bot, on both platforms, meets one fault after another. Each gets a line in the log, and passes."""

import sqlite3
import sys
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.fakes.bot_process import BotProcess
from tests.fakes.platform import eventually
from tests.fakes.platforms import PLATFORMS, fake_for
from tests.fakes.traffic import GREETING, INSULT, Traffic
from tests.operations.watching import failing, metric, moderated, one_line, removed
from tests.pictures import captioned, encoded
from tests.servers import free_port


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with fake_for("discord") as discord, fake_for("telegram") as telegram:
        home, address = tmp_path_factory.mktemp("bot"), f"127.0.0.1:{free_port()}"
        with BotProcess(home, discord, telegram, monitor_listen=address) as bot:
            fakes = {"discord": discord, "telegram": telegram}
            all_traffic = {name: Traffic(fake, communities=1) for name, fake in fakes.items()}
            yield SimpleNamespace(bot=bot, fakes=fakes, all_traffic=all_traffic)


@pytest.fixture
def bot(running):
    """With nothing left to do from the test before."""
    due = "SELECT count(*) FROM outbox WHERE outcome = 'pending'"
    eventually(lambda: running.bot.sql(due) == [(0,)], "the outbox to empty")
    return running.bot


def insults(running):
    return [traffic.say(INSULT) for traffic in running.all_traffic.values()]


def test_health_and_metrics_say_what_has_happened(running, bot):
    before = {
        decision: metric(bot, "upstander_messages_total", decision=decision)
        for decision in ("allow", "remove")
    }
    running.all_traffic["telegram"].say(GREETING)
    removed(*insults(running))
    eventually(lambda: metric(bot, "upstander_actions_total", deed="remove", outcome="done") >= 2)
    assert metric(bot, "upstander_messages_total", decision="remove") == before["remove"] + 2
    assert metric(bot, "upstander_messages_total", decision="allow") > before["allow"]
    assert failing(bot) == set()
    assert metric(bot, "upstander_up") == 8


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("status", [429, 502])
def test_a_removal_outlasts_rate_limits_and_outages(running, bot, platform, status):
    running.fakes[platform].fail("remove", status)
    with one_line(bot, "limit" if status == 429 else "502"):
        moderated(running.all_traffic[platform])


def test_polling_outlasts_an_outage(running, bot):
    fake = running.fakes["telegram"]
    with one_line(bot, "Trying again"):
        fake.fail("getUpdates", 503, times=3)
        moderated(running.all_traffic["telegram"])
        moderated(running.all_traffic["telegram"])
        eventually(lambda: "Telegram answers again" in bot.log)


def test_what_is_posted_while_the_gateway_is_down_is_judged(running, bot):
    with one_line(bot, "The connection to Discord dropped"):
        removed(
            running.fakes["discord"].gateway.drop(
                meanwhile=lambda: running.all_traffic["discord"].say(INSULT)
            )
        )


def test_a_malformed_update_is_skipped(running, bot):
    with one_line(bot, "from Telegram was unreadable"):
        running.fakes["telegram"].feed.send("message", {"chat": 7, "text": []}, checked=False)
        moderated(running.all_traffic["telegram"])
    with one_line(bot, "from Discord was unreadable"):
        running.fakes["discord"].gateway.send(None, "MESSAGE_CREATE", {"content": []})
        moderated(running.all_traffic["discord"])


def test_a_damaged_row_costs_only_itself(running, bot):
    traffic = running.all_traffic["telegram"]
    with one_line(bot, "A waiting message is lost"):
        bot.sql(
            "INSERT INTO inbox (lane, chat, received_at, sealed) VALUES ('text', '1', ?, x'00')", time.time()
        )
        moderated(traffic)
    with one_line(bot, "is damaged, and is left out"):
        bot.sql(
            "INSERT INTO models (id, community_id, created_at, base_version, level, last_label_id, figures, "
            "sealed, owed) SELECT 99, community_id, 0, model_version, 'scores', 0, ?, randomblob(99), 0 "
            "FROM verdicts ORDER BY id DESC LIMIT 1",
            '{"reason": ""}',
        )
        bot.sql("UPDATE communities SET model_id = 99 WHERE chat = ?", traffic.communities[0].id)
        moderated(traffic)
    bot.sql("UPDATE communities SET model_id = NULL")
    bot.sql("DELETE FROM models")


def test_a_message_whose_stored_picture_is_damaged_is_judged_by_its_text(running, bot):
    bot.sql(
        "CREATE TRIGGER rot AFTER INSERT ON uploads "
        "BEGIN UPDATE uploads SET sealed = randomblob(99) WHERE id = new.id; END"
    )
    with one_line(bot, "A picture was not read"):
        post = running.all_traffic["telegram"].say(INSULT, images=[encoded(captioned(GREETING), "JPEG")])
        removed(post)
    bot.sql("DROP TRIGGER rot")
    # The words were judged first, and the picture follows.
    versions = "SELECT unread FROM verdicts WHERE message = ? ORDER BY id"
    eventually(lambda: bot.sql(versions, post.id) == [(0,), (1,)], "the picture to count as unread")


def test_a_locked_database_is_waited_for(running, bot):
    with one_line(bot, "database is locked") as logged:
        with closing(sqlite3.connect(bot.home / "upstander.db", timeout=30)) as rival:
            rival.execute("BEGIN IMMEDIATE")
            posts = insults(running)
            logged()
            assert "database" in failing(bot)
        removed(*posts)
    eventually(lambda: not failing(bot), "good health")


def test_a_database_that_has_gone_is_waited_for(running, bot):
    with one_line(bot, "No such file") as logged:
        (bot.home / "upstander.db").rename(bot.home / "elsewhere")
        posts = insults(running)
        logged()
        (bot.home / "elsewhere").rename(bot.home / "upstander.db")
        removed(*posts)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's prlimit")
def test_a_full_disk_is_waited_for(running, bot):
    from resource import RLIMIT_FSIZE, prlimit

    with one_line(bot, "disk") as logged:
        # The kernel then refuses writes to the database, which is large, but not to the log, which is small.
        usual = prlimit(bot.process.pid, RLIMIT_FSIZE)
        prlimit(bot.process.pid, RLIMIT_FSIZE, (len(bot.log) + 1000, usual[1]))
        posts = insults(running)
        logged()
        prlimit(bot.process.pid, RLIMIT_FSIZE, usual)
        removed(*posts)


def test_a_backup_is_made_and_restored_under_the_running_bot(running, bot):
    traffic = running.all_traffic["telegram"]
    backup = bot.cli("backup", "copy.db")
    assert "secret.key" in backup.stdout
    traffic.communities[0].owner.command("mode", mode="review")
    assert "secret.key" in bot.cli("restore", "copy.db").stdout
    moderated(traffic)


def test_one_platform_failing_for_good_does_not_stop_the_other(running, bot):
    fake = running.fakes["telegram"]
    with one_line(bot, "Telegram is not being moderated") as logged:
        fake.token = "revoked"
        fake.feed.interrupt()
        logged()
        moderated(running.all_traffic["discord"])
    assert failing(bot) == {"telegram"}

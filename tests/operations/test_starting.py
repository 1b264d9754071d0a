"""Starting when something is wrong, and stopping in the middle of work."""

import shutil
import socket

from tests.fakes.bot_process import BotProcess
from tests.fakes.platform import eventually
from tests.fakes.traffic import INSULT, Traffic, small_talk
from tests.operations.watching import complaints, moderated, one_line, removed
from upstander.classifiers.images.process import SHIPPED_MODEL as IMAGE_MODEL
from upstander.classifiers.text.model import SHIPPED_MODEL as TEXT_MODEL


def damaged_copy(model, folder):
    """Returns the file that is cut short."""
    shutil.copytree(model, folder)
    largest = max(folder.rglob("*"), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:1000])
    return largest


def test_sigterm_finishes_what_has_come_even_while_more_is_coming(tmp_path, telegram):
    with BotProcess(tmp_path, telegram) as bot:
        traffic = Traffic(telegram, communities=1)
        with traffic.talking(small_talk(), 50):
            eventually(lambda: len(traffic.posts) > 50)
            assert bot.stop() == 0
        assert bot.sql("SELECT count(*) FROM inbox") == [(0,)]
        assert bot.sql("SELECT count(*) FROM outbox WHERE outcome = 'pending' AND deed = 'remove'") == [(0,)]
        bot.start()
        traffic.audit(bot.sql)
    assert complaints(bot.log) == []


def test_damaged_models_and_a_taken_port_do_not_stop_moderation(tmp_path, telegram):
    damaged_copy(TEXT_MODEL, tmp_path / "text")
    network = damaged_copy(IMAGE_MODEL, tmp_path / "image")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        settings = {
            "model": "text",
            "image_model": "image",
            "monitor_listen": f"127.0.0.1:{taken.getsockname()[1]}",
        }
        with BotProcess(tmp_path, telegram, **settings) as bot:
            traffic = Traffic(telegram, communities=1)
            moderated(traffic)
            model, port = complaints(bot.log)
            assert "is damaged" in model and "shipped model" in model
            assert "monitor_listen" in port

            with one_line(bot, "image model"):
                traffic.show(INSULT)
            shutil.copy(IMAGE_MODEL / network.relative_to(tmp_path / "image"), network)
            removed(traffic.show(INSULT))


def test_the_bot_waits_for_a_database_server_and_can_be_stopped_meanwhile(tmp_path, telegram, postgres):
    bot = BotProcess(tmp_path, telegram, database_url=postgres.new_database())
    postgres.stop()
    try:
        bot.launch()
        eventually(lambda: "Connection refused" in bot.log)
        assert bot.stop() == 0
        bot.launch()
        eventually(lambda: bot.log.count("Connection refused") == 2)
    finally:
        postgres.start()
    try:
        telegram.wait_connected()
        moderated(Traffic(telegram, communities=1))
    finally:
        bot.stop()
    assert len(complaints(bot.log)) == 2

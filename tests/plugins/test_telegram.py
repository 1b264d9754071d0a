import asyncio
import logging
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from telegram import Message, Update
from telegram.ext import Application, CommandHandler, ConversationHandler, TypeHandler

from tests.fakes.bot_process import BotProcess
from tests.fakes.platform import eventually
from tests.fakes.platforms import fake_for
from tests.stories.lines import HARMLESS, INSULT
from upstander.bot.platforms.telegram.parse import Reader
from upstander.errors import UpstanderError
from upstander.plugins.telegram import attach

EXAMPLE = Path(__file__).parents[2] / "examples" / "telegram_plugin.py"


@pytest.fixture
def fake():
    with fake_for("telegram") as fake:
        yield fake


@pytest.fixture
def application(fake, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UPSTANDER_HOME", str(tmp_path))
    return Application.builder().token(fake.token).base_url(f"{fake.server.url}/bot").build()


def test_the_example_moderates_and_keeps_its_own_command_and_menus(fake, tmp_path):
    host = {
        "TELEGRAM_TOKEN": fake.token,
        "TELEGRAM_API_URL": fake.server.url,
        "UPSTANDER_HOME": str(tmp_path),
    }
    process = subprocess.Popen(
        [sys.executable, EXAMPLE], env=os.environ | host, cwd=tmp_path, stderr=subprocess.PIPE, text=True
    )
    try:
        fake.wait_connected()
        club = fake.community("Chess club")
        mod_channel, bo = club.set_up(), club.member("Bo")
        assert bo.command("help").text == "We play on Fridays at eight."
        assert "/report" in bo.command("upstander_help").text

        post = bo.say(INSULT)
        club.owner.press(eventually(lambda: mod_channel.shown, "a card")[0], "Abusive")
        eventually(lambda: post.removed, "the removal")
    finally:
        process.send_signal(signal.SIGTERM)
        log = process.communicate(timeout=60)[1]
    assert (process.returncode, log, fake.menus) == (0, "", {})


def test_the_host_hears_all_but_upstanders_own_commands_and_is_left_as_it_was(fake, application, tmp_path):
    submitted = []

    async def hear(update, context):
        submitted.append(update.message and update.message.text)

    def story():
        club = fake.community("Chess club")
        club.owner.say("/mode enforce")
        assert "mode: review" in club.owner.command("upstander_mode").text.lower()
        assert "mode: review" in club.owner.command("status").text.lower()
        post = club.owner.say(HARMLESS)
        eventually(lambda: HARMLESS in submitted)
        return post

    def traces():
        loggers = [logging.getLogger(name) for name in ("", "telegram", "telegram.Bot", "httpx")]
        logs = [(each.level, each.handlers[:], each.filters[:]) for each in loggers]
        return dict(application.handlers), application.post_init, application.post_shutdown, logs

    async def host():
        async with application:
            await application.start()
            before, tasks = traces(), asyncio.all_tasks()
            plugin = attach(application)
            await application.updater.start_polling(allowed_updates=Update.ALL_TYPES)
            try:
                post = await asyncio.to_thread(story)
            finally:
                await application.updater.stop()
                await plugin.detach()
                left = traces(), asyncio.all_tasks() - tasks
                await application.stop()
        assert left == (before, set())
        return post

    application.add_handler(TypeHandler(Update, hear))
    talk = ConversationHandler([CommandHandler("mode", lambda *_: asyncio.sleep(0))], {}, [])
    application.add_handler(talk, group=1)
    post = asyncio.run(host())
    assert submitted == [None, "/mode enforce", HARMLESS]
    assert BotProcess(tmp_path).sql("SELECT count(*) FROM verdicts WHERE message = ?", post.id) == [(1,)]


def test_a_message_reads_the_same_through_the_librarys_objects(fake):
    club = fake.community("Chess club")
    ana, bo = club.member("Ana"), club.member("Bo")
    first = ana.say(HARMLESS, place=club.thread("Openings", by=ana))
    posts = [
        first,
        bo.say(INSULT, reply_to=first, mention=[ana]),
        bo.say(INSULT, images=[b"one", b"two"], forwarded=True),
        bo.poll("Lunch?", "Yes", "No"),
        bo.say(rich_message={"blocks": [{"type": "paragraph", "text": INSULT}]}),
    ]
    for post in posts:
        direct = Reader().messages_in(post.payload)
        assert direct and Reader().messages_in(Message.de_json(post.payload).to_dict()) == direct


def test_what_keeps_it_from_starting_is_raised(application, monkeypatch):
    monkeypatch.setenv("UPSTANDER_SECRET_KEY", "short")
    with pytest.raises(UpstanderError, match="key"):
        asyncio.run(attach(application).start())

import asyncio
import logging
import runpy
from pathlib import Path

import discord
import pytest
from aiohttp import web
from discord.ext import commands
from yarl import URL

import upstander
from tests.fakes.platform import eventually
from tests.fakes.platforms import fake_for
from tests.fakes.server import LoopbackServer
from tests.stories.lines import INSULT, INSULTS

EXAMPLE = Path(__file__).parents[2] / "examples" / "discord_plugin.py"
PACKAGE = Path(upstander.__file__).parent
EXTENSION = "upstander.plugins.discord"


@pytest.fixture
def fake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UPSTANDER_HOME", str(tmp_path))
    with fake_for("discord") as fake:
        # The addresses are the host's to set, and these are the library's settings for them.
        monkeypatch.setattr(discord.http.Route, "BASE", f"{fake.server.url}/api/v10")
        monkeypatch.setattr(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", URL(fake.gateway_url))
        yield fake


@pytest.fixture
def in_hosts_loop():
    host = LoopbackServer(web.Application())
    host.start()
    yield host.call
    host.stop()


def upstanders_tasks():
    files = (getattr(task.get_coro(), "cr_code", None) for task in asyncio.all_tasks())
    return [code.co_name for code in files if code and Path(code.co_filename).is_relative_to(PACKAGE)]


def test_the_example_moderates_keeps_its_own_command_and_unloads_without_a_trace(fake, in_hosts_loop, caplog):
    handlers, bot = logging.getLogger().handlers[:], runpy.run_path(EXAMPLE)["bot"]
    club = fake.community("Chess club")
    sam = club.member("Sam")
    in_hosts_loop(lambda: [asyncio.create_task(bot.start(fake.token))])
    try:
        eventually(bot.is_ready, "the host to connect")
        assert sam.command("help").text == "We play on Fridays at eight."
        assert "/report" in sam.command("upstander-help").text

        mod_channel, insult = club.set_up(), sam.say(INSULT)
        club.owner.press(eventually(lambda: mod_channel.shown, "a card")[0], "Abusive")
        eventually(lambda: insult.removed, "the removal")
        assert in_hosts_loop(upstanders_tasks)

        in_hosts_loop(bot.unload_extension, EXTENSION)

        assert [command.name for command in bot.tree.get_commands()] == ["help"]
        assert not any(bot.extra_events.values())
        assert in_hosts_loop(upstanders_tasks) == []
        assert logging.getLogger().handlers == handlers

        sam.say(INSULTS[1])
        assert sam.command("help").text == "We play on Fridays at eight."
        in_hosts_loop(bot.load_extension, EXTENSION)

        assert INSULTS[1] in eventually(lambda: mod_channel.shown[1:], "a card for what was missed")[0].text
    finally:
        in_hosts_loop(bot.close)
    assert [record.message for record in caplog.records if record.levelno >= logging.ERROR] == []


def test_a_host_that_cannot_read_messages_is_told_so():
    bot = commands.Bot("!", intents=discord.Intents.default())

    with pytest.raises(commands.ExtensionFailed, match="message_content"):
        asyncio.run(bot.load_extension(EXTENSION))

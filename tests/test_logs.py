"""The log is configured for a whole process, so each test runs a small program."""

import os
import subprocess
import sys

import pytest

WORDS = "you utter marzipan"
SECRETS = {
    "UPSTANDER_TELEGRAM_TOKEN": "123456:telegram-SECRET",
    "UPSTANDER_DISCORD_TOKEN": "discord.SECRET.token",
    "UPSTANDER_DATABASE_URL": "postgresql://bot:data%40SECRET@127.0.0.1/bot",
    "UPSTANDER_NATS_URL": "nats://nats-SECRET@127.0.0.1:4222",
}
PRELUDE = """
import asyncio, logging, os, sys, threading, warnings
from upstander.config.settings import load_settings
from upstander.errors import UpstanderError
from upstander.logs import configure_logging
configure_logging(load_settings().model_copy(update={"log_level": "DEBUG"}))
ours, theirs, words = logging.getLogger("upstander.bot"), logging.getLogger("telegram"), sys.argv[1]
"""


def logged(program):
    command = [sys.executable, "-c", PRELUDE + program, WORDS]
    return subprocess.run(command, env=os.environ | SECRETS, capture_output=True, text=True).stderr


def test_no_way_into_the_log_carries_words_or_secrets():
    log = logged("""
theirs.setLevel("DEBUG")
theirs.debug(words)
theirs.warning("Bad update %s in shard %d", words, 7)
theirs.warning("Bad object %s", {"text": words})
theirs.error(f"Cannot parse: {words}")
ours.warning("Too few %s %s", words)
ours.warning("Failed. %s", KeyError(words))
ours.debug("Settings %s", [value for name, value in os.environ.items() if name.startswith("UPSTANDER_")])
ours.info("Escaped 123456%3Atelegram-SECRET, unescaped data@SECRET")
warnings.warn(words)
thread = threading.Thread(target=float, args=[words])
thread.start()
thread.join()

async def forgotten():
    raise LookupError(words)

async def main():
    asyncio.create_task(forgotten())
    asyncio.get_running_loop().call_soon(int, words)
    await asyncio.sleep(0.01)

asyncio.run(main())
try:
    {}[words]
except KeyError as error:
    error.add_note(words)
    raise ExceptionGroup(words, [TypeError(words)]) from error
""")
    assert "marzipan" not in log
    assert "SECRET" not in log
    expected = ["telegram: Bad update … in shard 7", "Failed. KeyError", "never retrieved", "in forgotten"]
    for kept in [*expected, "ValueError", "TypeError", "postgresql://bot:[hidden]@"]:
        assert kept in log


@pytest.mark.parametrize(
    ("program", "line"),
    [
        (
            "for _ in range(9): ours.warning('Failed. %s', UpstanderError('Fix it.'))",
            "WARNING Failed. Fix it.",
        ),
        ("theirs.warning(\"Can't reach '%s'\" % words)", "WARNING telegram: Can't reach"),
        ("ours.info('Joined %s', 'club\\nERROR \\x1b[2J')", "INFO Joined club\\nERROR \\x1b[2J"),
    ],
)
def test_one_event_is_one_line(program, line):
    assert logged(program).split(" ", 1)[1] == line + "\n"

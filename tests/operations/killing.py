"""Kills the real bot at random moments, for the test and the benchmark alike."""

import random
import signal
import time

from tests.fakes.bot_process import BotProcess
from tests.fakes.traffic import Traffic, patiently, small_talk

MESSAGES_A_SECOND, PICTURES_A_SECOND = 30, 0.4
LONGEST_LIFE_SECONDS, STARTING_SECONDS = 3, 1.5
KILLED_AGAIN_WHILE_STARTING = 0.15
BACKLOG = 100


def survive(home, fake, rounds, seed):
    """Kills the bot `rounds` times while members go on talking, and audits what it made of them."""
    chance, bot, texts = random.Random(seed), BotProcess(home, fake), small_talk()

    def kill_within(seconds):
        time.sleep(chance.uniform(0, seconds))
        assert bot.stop(signal.SIGKILL) == -signal.SIGKILL, bot.log
        bot.launch()

    bot.start()
    try:
        senders = Traffic(fake, seed=seed, members=3 * rounds)
        for _ in range(rounds):
            with senders.talking(texts, MESSAGES_A_SECOND, PICTURES_A_SECOND):
                kill_within(LONGEST_LIFE_SECONDS)
                if chance.random() < KILLED_AGAIN_WHILE_STARTING:
                    kill_within(STARTING_SECONDS)
                fake.wait_connected()
            # On a slow machine the bot would otherwise be overloaded, and rightly leave pictures unread.
            patiently(
                lambda: max(0, bot.sql("SELECT count(*) FROM inbox")[0][0] - BACKLOG), "messages too many"
            )
        counts = senders.audit(bot.sql)
    finally:
        bot.stop()
    assert " ERROR " not in bot.log, bot.log
    assert bot.sql("PRAGMA integrity_check") == [("ok",)]
    return counts

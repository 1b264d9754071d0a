"""Kill the bot with SIGKILL at random moments under load, then check that nothing was lost or doubled."""

import argparse
import random
import signal
import tempfile
import time
from pathlib import Path

from tests.fakes.bot_process import BotProcess
from tests.fakes.platforms import PLATFORMS, fake_for
from tests.fakes.traffic import Traffic, patiently, small_talk

MESSAGES_A_SECOND, PICTURES_A_SECOND = 30, 0.4
LONGEST_LIFE_SECONDS, STARTING_SECONDS = 3, 1.5
KILLED_AGAIN_WHILE_STARTING = 0.15
BACKLOG = 100


def survive(home, fake, rounds, seed):
    """The crowd goes on talking while the bot is dead."""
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
                lambda: max(0, bot.sql("SELECT count(*) FROM inbox")[0][0] - BACKLOG), "letters too many"
            )
        counts = senders.audit(bot.sql)
    finally:
        bot.stop()
    assert " ERROR " not in bot.log, bot.log
    assert bot.sql("PRAGMA integrity_check") == [("ok",)]
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seed", type=int, default=random.randrange(10_000))
    parser.add_argument("--platform", choices=PLATFORMS, default="telegram")
    options = parser.parse_args()
    print(f"{options.rounds} kills on {options.platform}, with seed {options.seed}.", flush=True)
    with tempfile.TemporaryDirectory() as home, fake_for(options.platform) as fake:
        counts = survive(Path(home), fake, options.rounds, options.seed)
    print("Nothing was lost or doubled:", ", ".join(f"{count:,} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()

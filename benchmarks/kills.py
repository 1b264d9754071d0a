"""Kill the bot with SIGKILL at random moments under load, then check that nothing was lost or doubled."""

import argparse
import random
import signal
import tempfile
import time
from pathlib import Path

from tests.stand_ins.bot_process import BotProcess
from tests.stand_ins.crowd import Crowd, small_talk
from tests.stand_ins.stages import PLATFORMS, stage_for

MESSAGES_A_SECOND, PICTURES_A_SECOND = 30, 0.4
LONGEST_LIFE_SECONDS = 4
KILLED_WHILE_STARTING = 0.15


def survive(home, stage, rounds, seed):
    """The crowd never stops talking, whether the bot is alive or not."""
    chance, bot = random.Random(seed), BotProcess(home, stage)
    bot.start()
    try:
        crowd = Crowd(stage, seed=seed, members=10 * rounds)
        with crowd.talking(small_talk(), MESSAGES_A_SECOND, PICTURES_A_SECOND):
            for _ in range(rounds):
                time.sleep(chance.uniform(0, LONGEST_LIFE_SECONDS))
                assert bot.stop(signal.SIGKILL) == -signal.SIGKILL, bot.log
                bot.launch()
                if chance.random() > KILLED_WHILE_STARTING:
                    stage.wait_connected()
        counts = crowd.audit(bot.sql)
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
    with tempfile.TemporaryDirectory() as home, stage_for(options.platform) as stage:
        counts = survive(Path(home), stage, options.rounds, options.seed)
    print("Nothing was lost or doubled:", ", ".join(f"{count:,} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()

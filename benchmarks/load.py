"""Speed and memory of the real `upstander run`, with SQLite, against a fake on the same machine."""

import argparse
import itertools
import json
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks import traffic
from benchmarks.traffic import STAGES, latency, throughput
from tests.fakes.bot_process import BotProcess
from tests.fakes.platform import eventually
from tests.fakes.traffic import GREETING, INSULT
from tests.pictures import captioned, encoded, photo
from tests.processes import family, memory_watched

PICTURES_A_SECOND, LABELS = 10, 2000


@contextmanager
def running(platform):
    with tempfile.TemporaryDirectory() as home, STAGES[platform]() as fake:
        bot, began = BotProcess(Path(home), fake), time.monotonic()
        bot.start()
        try:
            ready = time.monotonic() - began
            yield bot, traffic.introduced(fake), ready
        finally:
            bot.process.kill()
            bot.process.wait()


def rate(texts, **options):
    def measure(bot, senders, seconds, platform):
        return throughput(senders, bot.sql, [bot.process.pid], texts(platform), seconds, **options)

    return measure


def newcomers(bot, senders, seconds, platform):
    """Each message brings a name to judge as well, as in a raid or the bot's first minutes."""
    authors = traffic.newcomers(senders)
    return throughput(senders, bot.sql, [bot.process.pid], traffic.ordinary(), seconds, authors=authors)


def removals(bot, senders, seconds, platform):
    """First with the image process loaded but idle, then with it never idle."""
    first = senders.show(INSULT)
    eventually(lambda: first.removed, "the first picture")
    calm = latency(senders, seconds)
    pictures = [
        encoded(captioned(GREETING, photo(n, (1280, 960)), type_size=72), "JPEG")
        for n in range(int(seconds * PICTURES_A_SECOND))
    ]
    for picture in pictures:
        senders.say("", images=[picture])
    flooded = latency(senders, seconds)
    assert bot.sql("SELECT count(*) FROM inbox")[0][0], "the flood ran dry"
    return f"{calm}\n  during a flood of pictures: {flooded}"


def retraining(bot, senders, seconds, platform):
    """On one core, with the image process loaded, and messages coming."""
    first, community, file = senders.show(INSULT), senders.communities[0], bot.home / "labels.jsonl"
    eventually(lambda: first.removed, "the first picture")
    texts = [(text, 1) for text in itertools.islice(traffic.abusive(), LABELS // 4)]
    texts += [(text, 0) for text in itertools.islice(traffic.harmless(), LABELS - len(texts))]
    file.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in texts))
    bot.cli("labels", "import", file, "--community", community.id).check_returncode()
    cores = sorted(os.sched_getaffinity(0))
    for pid in family(bot.process.pid):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), cores[-1:])
    began = time.monotonic()
    community.owner.command("retrain")
    with ThreadPoolExecutor() as thread:
        done = thread.submit(
            eventually, lambda: bot.sql("SELECT 1 FROM models") and time.monotonic(), patience=300
        )
        during = latency(senders, seconds)
    return f"{during}; {LABELS:,} labels retrained in {done.result() - began:.0f} s"


MEASURES = {
    "ordinary": rate(lambda _: traffic.ordinary()),
    "newcomers": newcomers,
    "abusive": rate(lambda _: traffic.abusive(), ahead=400),
    "longest": rate(traffic.longest, ahead=50),
    "removals": removals,
    "retraining": retraining,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", default=list(MEASURES), help=f"some of: {', '.join(MEASURES)}")
    parser.add_argument("--platform", choices=STAGES, default="telegram")
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    traffic.ordinary()
    for name in options.measures:
        with running(options.platform) as (bot, senders, ready), memory_watched(bot.process.pid) as memory:
            result = MEASURES[name](bot, senders, options.seconds, options.platform)
        print(f"{name}: {result}\n  ready in {ready:.1f} s, at most {max(memory):.0f} MB", flush=True)


if __name__ == "__main__":
    main()

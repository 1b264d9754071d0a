"""Speed and memory of the real `upstander run`, with SQLite, against a stand-in on the same machine."""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks import results
from benchmarks.bot import traffic
from benchmarks.bot.traffic import STAGES, latency, throughput
from tests.fakes.bot_process import UPSTANDER, BotProcess
from tests.fakes.platform import eventually
from tests.fakes.traffic import GREETING, INSULT
from tests.pictures import captioned, encoded, photo, scene, screenshot, video
from tests.processes import family, memory_watched

LABELS, FLOODERS = 2000, 20

METHOD = """Through the real `upstander run` with SQLite, beside the platform's stand-in, which answers at \
once and has no rate limits. Ten communities of 100 members are in enforce mode. Harmless messages are \
IRC, SMS, Reddit and game chat that the model was not trained on, and one in five is a reply. Abuse is from \
held-out public sets, scores high enough for removal, and is 2% of ordinary chat (5% where delays are \
measured). A rate is timed until the last verdict is stored and no action is overdue. In a flood, \
{flooders} members keep one community's queue full while another community posts five insults a second. \
Memory is the most that all its processes held. Each figure is the median of {rounds} runs of {seconds:g} \
seconds, in which the versions took turns."""


@contextmanager
def running(platform, program=UPSTANDER):
    with tempfile.TemporaryDirectory() as home, STAGES[platform]() as fake:
        bot = BotProcess(Path(home), fake, program=program)
        bot.start()
        try:
            yield bot, traffic.introduced(fake)
        finally:
            fake.stalled.clear()
            bot.process.kill()
            bot.process.wait()


def rate(texts, newcomers=False, **options):
    def measure(bot, senders, seconds, platform):
        authors = traffic.newcomers(senders) if newcomers else None
        pids = [bot.process.pid]
        found = throughput(senders, bot.sql, pids, texts(platform), seconds, authors=authors, **options)
        return {"messages a second": found.a_second, "ms of CPU each": found.cpu_ms}

    return measure


def delays(found):
    return {"median removal, ms": found.median, "99% within, ms": found.worst}


def removals(bot, senders, seconds, platform):
    return delays(latency(senders, seconds))


def flood(posts, backlog):
    """`posts` gives the options of each message, and so many of them are kept waiting."""

    def measure(bot, senders, seconds, platform):
        raided, other = senders.communities[:2]
        flooders = itertools.cycle([raided.member(f"Guest {number}") for number in range(FLOODERS)])
        options = posts(senders.fake, platform)

        def top_up():
            for _ in range(min(backlog - bot.sql("SELECT count(*) FROM inbox")[0][0], backlog // 10)):
                next(flooders).say(**next(options))

        with traffic.repeating(top_up, 0.2):
            time.sleep(2)
            return delays(traffic.bystanders(other, seconds))

    return measure


def texts(source):
    return lambda _, platform: ({"text": text} for text in source(platform))


def punctuation(platform):
    return (
        f"{sign * (traffic.LONGEST[platform] // 2 - 9)} {n}" for n, sign in enumerate(itertools.cycle("…-😀"))
    )


def pictures(fake, platform, stalled=False):
    picture = encoded(screenshot(*[GREETING] * 9, size=(1170, 2532), type_size=40))
    for number in itertools.count():
        # Bytes after a picture's end make a file that has not been seen.
        file = picture + str(number).encode()
        if stalled:
            fake.stalled.add(file)
        yield {"images": [file]}


def videos(bot, senders, seconds, platform):
    """Memory alone: chat goes on while a picture, a 1080p video and a large photo are read in turn."""
    files = [
        encoded(screenshot(*[GREETING] * 9, size=(1170, 2532), type_size=40)),
        video([frame.resize((1920, 1080)) for frame in scene(GREETING, 30)]),
        encoded(captioned(GREETING, photo(size=(640, 360))).resize((4000, 3000)), "JPEG"),
    ]
    read = "SELECT unread FROM verdicts WHERE channel = ? AND message = ?"
    with senders.talking(traffic.ordinary(), 50):
        for number, file in enumerate(files * 2):
            post = senders.members[0].say(images=[file + bytes(number)])
            found = eventually(partial(bot.sql, read, post.room.id, post.id), "a file", patience=120)
            assert found == [(0,)], "a file went unread"
    return {}


def retraining(bot, senders, seconds, platform):
    """On one core, with the image process loaded, and messages coming."""
    first, community, file = senders.show(INSULT), senders.communities[0], bot.home / "labels.jsonl"
    eventually(lambda: first.removed, "the first picture")
    rows = [(text, 1) for text in itertools.islice(traffic.abusive(), LABELS // 4)]
    rows += [(text, 0) for text in itertools.islice(traffic.harmless(), LABELS - len(rows))]
    file.write_text("".join(json.dumps({"text": text, "label": label}) + "\n" for text, label in rows))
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
    return delays(during) | {"seconds to retrain": done.result() - began}


MEASURES = {
    "ordinary": ("Ordinary chat", rate(lambda _: traffic.ordinary())),
    "newcomers": ("… each from a member whose name is new", rate(lambda _: traffic.ordinary(), True)),
    "abusive": ("All abusive", rate(lambda _: traffic.abusive(), ahead=400)),
    "longest": ("All of the greatest length", rate(traffic.longest, ahead=50)),
    "removals": ("200 messages a second", removals),
    "prose-flood": ("A flood of long prose", flood(texts(traffic.longest), 300)),
    "punctuation-flood": ("A flood of punctuation", flood(texts(punctuation), 300)),
    "abuse-flood": ("A flood of abuse", flood(texts(lambda _: traffic.abusive()), 1000)),
    "picture-flood": ("A flood of screenshots", flood(pictures, 30)),
    "stalled-downloads": ("Stalled downloads", flood(lambda *given: pictures(*given, stalled=True), 30)),
    "videos": ("Videos and large photos", videos),
    "retraining": (f"Retraining on {LABELS:,} labels, on one core", retraining),
}


def version_of(program):
    said = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
    return said.split()[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", help=f"some of: {', '.join(MEASURES)}")
    parser.add_argument("--platform", choices=STAGES, default="telegram")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--against",
        type=Path,
        metavar="CHECKOUT",
        help="an earlier version, with its .venv, to take turns with",
    )
    options = parser.parse_args()
    programs = {"This version": UPSTANDER}
    if options.against:
        earlier = options.against / ".venv/bin/upstander"
        programs = {version_of(earlier): earlier} | programs
    traffic.PROGRAMS[:] = programs.values()
    traffic.ordinary()

    rows = []
    for name in options.measures or MEASURES:
        title, measure = MEASURES[name]
        figures = defaultdict(lambda: defaultdict(list))
        for _, (version, program) in itertools.product(range(options.rounds), programs.items()):
            with (
                running(options.platform, program) as (bot, senders),
                memory_watched(bot.process.pid) as held,
            ):
                found = measure(bot, senders, options.seconds, options.platform) | {"MB": max(held)}
            print(name, version, {unit: round(value, 2) for unit, value in found.items()}, flush=True)
            for unit, value in found.items():
                figures[unit][version].append(value)
        for number, (unit, runs) in enumerate(figures.items()):
            rows.append(["" if number else title, unit, *(shown(runs[version]) for version in programs)])

    table = results.table(["Traffic", "Figure", *programs], rows)
    if options.measures:
        print(table)
    else:
        method = METHOD.format(flooders=FLOODERS, rounds=options.rounds, seconds=options.seconds)
        results.record(f"Under load on {options.platform.title()}", method, table)


def shown(runs):
    median = statistics.median(runs)
    return "not in time" if median == traffic.NEVER else f"{median:,.0f}" if median >= 10 else f"{median:.2f}"


if __name__ == "__main__":
    main()

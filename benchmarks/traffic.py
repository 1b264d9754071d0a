"""Real chat to load the bot with, and the two ways of timing it."""

import gc
import gzip
import itertools
import json
import random
import time
from functools import cache

import numpy as np

from tests.conftest import SHARED
from tests.fakes.discord import FakeDiscord
from tests.fakes.platform import eventually
from tests.fakes.telegram import FakeTelegram
from tests.fakes.traffic import INSULT, Traffic, patiently
from tests.processes import cpu_seconds
from upstander import Classifier
from upstander.bot.pipeline.consumers import TEXT_BACKLOG

STAGES = {"telegram": FakeTelegram, "discord": FakeDiscord}
"""Without their checks against the specifications, which cost more than the bot does."""
LONGEST = {"telegram": 4096, "discord": 4000}
ABUSIVE_SHARE, REPLIES = 0.02, 0.2
_OVERDUE = "SELECT count(*) FROM outbox WHERE outcome = 'pending' AND due_at <= {now}"


@cache
def _texts(abusive, *names):
    rows = [json.loads(line) for name in names for line in gzip.open(SHARED / f"data/{name}.jsonl.gz")]  # noqa: SIM115
    # The model has seen the train splits, and would send fewer of those on to its slower stage.
    unseen = {row["text"] for row in rows if row["split"] != "train" and row["label"] == abusive}
    texts = sorted(text for text in unseen if 0 < len(text.strip()) < 2000 and not text.startswith("/"))
    random.Random(0).shuffle(texts)
    return texts


def harmless():
    return itertools.cycle(_texts(0, "chat_irc", "chat_nus_sms", "chat_goemotions", "gametox"))


@cache
def _removable():
    texts = _texts(1, "gametox", "formspring", "convabuse", "olid", "davidson")[:1500]
    verdicts = Classifier.load().classify(texts)
    return [text for text, verdict in zip(texts, verdicts, strict=True) if verdict.decision == "remove"]


def abusive():
    """Each is removed, and brings a case, a strike and a notice."""
    return itertools.cycle(_removable())


def ordinary(share=ABUSIVE_SHARE):
    bad, good = abusive(), harmless()
    return (next(good if number % round(1 / share) else bad) for number in itertools.count(1))


def longest(platform):
    lines = harmless()
    while True:
        yield " ".join(itertools.islice(lines, 200))[: LONGEST[platform]].strip()


def newcomers(senders):
    """Members whom the bot has never seen, each named with two words of chat and a number."""
    words = (word for text in harmless() for word in text.split() if word.isalpha())
    for number, community in enumerate(itertools.cycle(senders.communities)):
        yield community.member(f"{next(words)[:12]}_{next(words)[:12]}{number % 100}")


def judged(sql):
    return sql("SELECT coalesce(sum(messages), 0) FROM totals")[0][0]


def introduced(fake, communities=10, members=100):
    """A crowd whose names the bot has already judged, as it has after its first minutes in a community."""
    senders = Traffic(fake, communities=communities, members=members, replies=REPLIES)
    for member in senders.members:
        member.say("hello")
    last = [community.member("Last").say(INSULT) for community in senders.communities]
    eventually(lambda: all(post.removed for post in last), "the bot to catch up")
    return senders


def throughput(senders, sql, pids, texts, seconds, ahead=TEXT_BACKLOG // 2, authors=None):
    """Messages a second, until the last verdict is stored and no action is overdue. The crowd stays only so
    far ahead of the verdicts, so that the bot never falls back on its cheaper scorer."""
    gc.disable()  # A pause here would be blamed on the bot.
    before, began, said = judged(sql), time.monotonic(), 0
    cpu, own_cpu = sum(map(cpu_seconds, pids)), time.process_time()
    while time.monotonic() < began + seconds:
        for _ in range(ahead - (said - (judged(sql) - before))):
            senders.say(next(texts), by=authors and next(authors))
            said += 1
        time.sleep(0.05)
    patiently(lambda: said - (judged(sql) - before), "messages have no verdict", pause=0.05)
    patiently(lambda: sql(_OVERDUE.format(now=time.time()))[0][0], "actions are overdue", pause=0.05)
    elapsed = time.monotonic() - began
    cpu, own_cpu = sum(map(cpu_seconds, pids)) - cpu, time.process_time() - own_cpu
    gc.enable()
    assert sql("SELECT sum(hurried) FROM totals")[0][0] == 0
    return (
        f"{said / elapsed:,.0f} messages a second, {1000 * cpu / said:.2f} ms of CPU each "
        f"(and {1000 * own_cpu / said:.2f} ms in the stand-in)"
    )


def latency(senders, seconds, rate=200):
    """From a message being posted to the request to remove it arriving, with one in twenty abusive."""
    texts, first = ordinary(0.05), len(senders.posts)
    gc.disable()
    with senders.talking(texts, rate):
        time.sleep(seconds)
    due = senders.posts[first:][19::20]
    eventually(lambda: all(post.removed for post in due), "every removal")
    gc.enable()
    delays = [1000 * (post.removed_at - post.said_at) for post in due]
    median, worst = np.percentile(delays, [50, 99])
    return (
        f"median {median:.0f} ms, 99% within {worst:.0f} ms ({len(due)} removals at {rate} messages a second)"
    )

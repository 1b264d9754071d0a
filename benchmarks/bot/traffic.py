"""Real chat to load the bot with, and the two ways of timing it."""

import gc
import gzip
import itertools
import json
import random
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from tests.conftest import SHARED
from tests.fakes.bot_process import UPSTANDER
from tests.fakes.discord import FakeDiscord
from tests.fakes.platform import eventually
from tests.fakes.telegram import FakeTelegram
from tests.fakes.traffic import INSULT, Traffic, patiently
from tests.processes import cpu_seconds
from upstander.bot.pipeline.consumers import TEXT_BACKLOG

STAGES = {"telegram": FakeTelegram, "discord": FakeDiscord}
"""Without their checks against the specifications, which cost more than the bot does."""
LONGEST = {"telegram": 4096, "discord": 4000}
PROGRAMS = [UPSTANDER]
"""The versions under test. Abuse is what all of them would remove."""
_REMOVED_OF = """
import json, sys, upstander
texts = json.load(sys.stdin)
verdicts = upstander.Classifier.load().classify(texts)
json.dump([text for text, verdict in zip(texts, verdicts) if verdict.decision == "remove"], sys.stdout)
"""
NEVER = float("inf")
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
    for program in PROGRAMS:
        script = [program.with_name("python"), "-P", "-c", _REMOVED_OF]
        texts = json.loads(subprocess.check_output(script, input=json.dumps(texts), text=True))
    return texts


def abusive():
    """Each brings a removal, a case, a strike and a notice, unless its conversation excuses it."""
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


class Rate(NamedTuple):
    a_second: float
    cpu_ms: float

    def __str__(self):
        return f"{self.a_second:,.0f} messages a second, {self.cpu_ms:.2f} ms of CPU each"


class Delays(NamedTuple):
    """In milliseconds, from a message being posted to the request to remove it arriving."""

    median: float
    worst: float

    @classmethod
    def of(cls, posts):
        delays = [1000 * (post.removed_at - post.said_at) if post.removed else NEVER for post in posts]
        return cls(*np.percentile(delays, [50, 99], method="nearest").tolist())

    def __str__(self):
        return f"median {self.median:.0f} ms, 99% within {self.worst:.0f} ms"


def throughput(senders, sql, pids, texts, seconds, ahead=TEXT_BACKLOG // 2, authors=None):
    """Messages a second, until the last verdict is stored and no action is overdue. The crowd stays only so
    far ahead of the verdicts, so that the bot never falls back on its cheaper scorer."""
    gc.disable()  # A pause here would be blamed on the bot.
    before, began, said = judged(sql), time.monotonic(), 0
    cpu = sum(map(cpu_seconds, pids))
    while time.monotonic() < began + seconds:
        for _ in range(ahead - (said - (judged(sql) - before))):
            senders.say(next(texts), by=authors and next(authors))
            said += 1
        time.sleep(0.05)
    patiently(lambda: said - (judged(sql) - before), "messages have no verdict", pause=0.05)
    patiently(lambda: sql(_OVERDUE.format(now=time.time()))[0][0], "actions are overdue", pause=0.05)
    elapsed = time.monotonic() - began
    cpu = sum(map(cpu_seconds, pids)) - cpu
    gc.enable()
    assert sql("SELECT sum(hurried) FROM totals")[0][0] == 0
    return Rate(said / elapsed, 1000 * cpu / said)


def latency(senders, seconds, rate=200):
    """The delays of removals, with one message in twenty abusive."""
    texts, first = ordinary(0.05), len(senders.posts)
    gc.disable()
    with senders.talking(texts, rate):
        time.sleep(seconds)
    last = [community.member("Last").say(INSULT) for community in senders.communities]
    eventually(lambda: all(post.removed for post in last), "the bot to catch up")
    gc.enable()
    # A few are rightly left up, as when they answer an attack.
    due = senders.posts[first:][19::20]
    removed = [post for post in due if post.removed]
    assert len(removed) > 0.8 * len(due), "too few were removed"
    return Delays.of(removed)


@contextmanager
def repeating(action, pause):
    stop = threading.Event()

    def repeat():
        while not stop.wait(pause):
            action()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def bystanders(community, seconds):
    """The delays of removals in a quiet community, where a new member posts an insult five times a second."""
    posts = []
    gc.disable()
    with repeating(lambda: posts.append(community.member(f"Visitor {len(posts)}").say(INSULT)), 0.2):
        time.sleep(seconds)
    with suppress(AssertionError):
        eventually(lambda: all(post.removed for post in posts), "every removal", patience=30)
    gc.enable()
    return Delays.of(posts)

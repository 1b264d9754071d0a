"""Looking at a running bot from outside, as its operator would."""

import json
import urllib.request
from contextlib import contextmanager
from urllib.error import HTTPError

from prometheus_client.parser import text_string_to_metric_families

from tests.fakes.platform import eventually
from tests.fakes.traffic import INSULT

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(bot, path):
    try:
        response = _DIRECT.open(f"http://{bot.environment['UPSTANDER_MONITOR_LISTEN']}{path}", timeout=30)
    except HTTPError as refusal:
        response = refusal
    with response:
        return response.status, response.read().decode()


def failing(bot):
    """The parts that /healthz says are down."""
    status, body = fetch(bot, "/healthz")
    down = {part for part, is_up in json.loads(body).items() if not is_up}
    assert status == (503 if down else 200)
    return down


def metric(bot, name, **labels):
    families = text_string_to_metric_families(fetch(bot, "/metrics")[1])
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def complaints(log):
    return [line for line in log.splitlines() if " INFO " not in line and " DEBUG " not in line]


@contextmanager
def one_line(bot, words):
    """The block adds one line of complaint to the log. It is given a function that waits for the line."""
    start = len(bot.log)

    def logged():
        eventually(lambda: words in bot.log[start:], f"{words!r} in the log")

    yield logged
    logged()
    assert len(complaints(bot.log[start:])) == 1, bot.log[start:]


def removed(*posts):
    eventually(lambda: all(post.removed for post in posts), "the removal")


def moderated(traffic):
    removed(traffic.say(INSULT))

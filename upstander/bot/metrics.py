"""What a process counts, for Prometheus. No label names a community or a member."""

from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from upstander.domain.judgement import Judgement

# Our own, so that a plugin adds nothing to its host's.
REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

JUDGED = Counter("upstander_messages", "Messages judged.", ["decision"], registry=REGISTRY)
HURRIED = Counter("upstander_hurried", "Messages that only the first stage had time for.", registry=REGISTRY)
UNREAD = Counter("upstander_unread_pictures", "Pictures that could not be read.", registry=REGISTRY)
DELAY = Histogram(
    "upstander_delay_seconds",
    "From a batch's oldest message arriving to its verdict being stored.",
    buckets=(0.01, 0.03, 0.1, 0.3, 1, 3, 10, 60, 600),
    registry=REGISTRY,
)
ACTIONS = Counter("upstander_actions", "Actions finished.", ["deed", "outcome"], registry=REGISTRY)
WAITING = Gauge(
    "upstander_waiting", "The length of each inbox lane and the outbox.", ["queue"], registry=REGISTRY
)
UP = Gauge(
    "upstander_up", "Whether the database, the inbox and each platform answer.", ["part"], registry=REGISTRY
)


def count(judgements: Sequence[Judgement], delay: float) -> None:
    decisions = [judgement.decision for judgement in judgements]
    for decision in set(decisions):
        JUDGED.labels(decision).inc(decisions.count(decision))
    HURRIED.inc(sum(judgement.hurried for judgement in judgements))
    UNREAD.inc(sum(len(judgement.unread) for judgement in judgements))
    DELAY.observe(delay)

"""A gateway and workers on PostgreSQL and NATS, all on this machine: speed, and each part's CPU."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import results
from benchmarks.bot import traffic
from tests.fakes.cluster import cluster
from tests.processes import cpu_seconds
from tests.servers import Nats, Postgres


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--platform", choices=traffic.STAGES, default="telegram")
    parser.add_argument("--seconds", type=float, default=10)
    options, texts = parser.parse_args(), traffic.ordinary()
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(durable=True) as postgres,
        Nats(durable=True) as nats,
        traffic.STAGES[options.platform]() as fake,
        cluster(Path(folder), fake, postgres, nats, options.workers) as running,
    ):
        senders = traffic.introduced(fake)
        delays = traffic.latency(senders, options.seconds)
        parts = {
            "gateway": running.gateways,
            "workers": running.workers,
            "PostgreSQL": [postgres],
            "NATS": [nats],
        }
        pids = {name: [one.process.pid for one in processes] for name, processes in parts.items()}
        before = {name: sum(map(cpu_seconds, theirs)) for name, theirs in pids.items()}
        earlier, everyone = len(senders.posts), [pid for theirs in pids.values() for pid in theirs]
        rate, rows = traffic.throughput(senders, running.sql, everyone, texts, options.seconds), []
        for name, theirs in pids.items():
            used = sum(map(cpu_seconds, theirs)) - before[name]
            rows.append([name, f"{1000 * used / (len(senders.posts) - earlier):.2f}"])
        ((size,),) = running.sql("SELECT pg_total_relation_size('verdicts') / count(*) FROM verdicts")
    results.record(
        "A cluster",
        f"A gateway, {options.workers} workers, PostgreSQL, NATS and the stand-in share one machine, with "
        "the ordinary chat of the load benchmark. So this shows what each part costs, and not how it scales.",
        f"It took {rate}. Removals at 200 messages a second: {delays}. A verdict takes {size} bytes, with "
        "its indexes.",
        results.table(["Part", "ms of CPU a message"], rows),
    )


if __name__ == "__main__":
    main()

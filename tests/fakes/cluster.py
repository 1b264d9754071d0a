"""A gateway and some workers, each a real process with a home of its own."""

from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

from tests.fakes.bot_process import BotProcess
from tests.fakes.platform import eventually


@contextmanager
def cluster(folder, fake, postgres, nats, workers=2, gateways=({},)):
    """`gateways` holds each one's own settings."""
    url = postgres.new_database()
    common = {"database_url": url, "nats_url": nats.url, "secret_key": "the key that all of them share"}
    running = SimpleNamespace(
        gateways=[
            BotProcess(folder / f"gateway {n}", fake, command=("run", "--gateway"), **common, **own)
            for n, own in enumerate(gateways)
        ],
        workers=[BotProcess(folder / f"worker {n}", command=("worker",), **common) for n in range(workers)],
        sql=partial(postgres.sql, url),
    )
    processes = running.gateways + running.workers
    for process in processes:  # All at once, on an empty database.
        process.launch()
    try:
        eventually(lambda: all("has started" in process.log for process in processes), "the cluster")
        fake.wait_connected()
        yield running
    finally:
        for process in processes:
            process.process.terminate()
        for process in processes:
            process.process.wait(60)
            print(process.log, end="")

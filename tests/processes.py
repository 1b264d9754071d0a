"""What a process and its children use, from Linux's /proc."""

import os
import threading
from contextlib import contextmanager, suppress
from pathlib import Path


def family(pid):
    members = [pid]
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                members += family(int(child))
    return members


def cpu_seconds(pid):
    ticks = 0
    for member in family(pid):
        with suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{member}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def megabytes(pid):
    """Resident memory. A library that two of the processes share counts twice."""
    pages = 0
    for member in family(pid):
        with suppress(OSError):
            pages += int(Path(f"/proc/{member}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


@contextmanager
def memory_watched(pid):
    """A list that gains a reading of `megabytes` twenty times a second."""
    readings, stop = [megabytes(pid)], threading.Event()

    def watch():
        while not stop.wait(0.05):
            readings.append(megabytes(pid))

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield readings
    finally:
        stop.set()
        thread.join()

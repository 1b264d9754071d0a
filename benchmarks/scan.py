"""Time and peak memory of `upstander scan` as a history grows, beside the classifier alone."""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from upstander import Classifier
from upstander.storage.files.history import read_history

DATA = Path(__file__).parents[2] / "shared" / "data"
MEMBERS, CHANNELS, SECONDS_APART = 50, 5, 20


def chat(texts: Sequence[str], size: int) -> Iterator[dict[str, object]]:
    """A few members who often answer one another, so that incidents keep arising."""
    chance = random.Random(0)
    for number in range(size):
        yield {
            "id": number,
            "text": texts[number % len(texts)],
            "author": f"member {min(chance.randrange(MEMBERS), chance.randrange(MEMBERS))}",
            "channel": f"channel {number // 50 % CHANNELS}",
            "sent_at": 1_700_000_000 + number * SECONDS_APART,
            "reply_to": number - chance.randint(1, 5) if chance.random() < 0.3 else None,
        }


def measure(file: Path) -> tuple[float, float, float]:
    """Seconds, seconds of CPU, and the peak in MB. A child's `ru_maxrss` would count its parent's too."""
    command = [Path(sys.executable).with_name("upstander"), "scan", file]
    environment = os.environ | {"UPSTANDER_HOME": str(file.parent)}
    began, peak = os.times(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as scan:
        while scan.poll() is None:
            if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{scan.pid}/status").read_text()):
                peak = int(found[1])
            time.sleep(0.1)
    assert scan.returncode == 0
    ended = os.times()
    cpu = ended.children_user + ended.children_system - began.children_user - began.children_system
    return ended.elapsed - began.elapsed, cpu, peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[30_000, 100_000])
    sizes = parser.parse_args().sizes
    texts = [
        entry.text for name in ("chat_irc", "gametox") for entry in read_history(DATA / f"{name}.jsonl.gz")
    ]
    random.Random(0).shuffle(texts)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "chat.jsonl"
        for size in sizes:
            with file.open("w") as lines:
                lines.writelines(json.dumps(row) + "\n" for row in chat(texts, size))
            seconds, cpu, megabytes = measure(file)
            print(
                f"{size:,} messages: {seconds:.0f} s, {cpu:.0f} s of CPU ({1e6 * cpu / size:.0f} µs each), "
                f"{megabytes:.0f} MB at most",
                flush=True,
            )
    classifier, began = Classifier.load(), time.process_time()
    sample = texts[:20_000]
    classifier.classify(sample)
    print(f"The classifier alone: {1e6 * (time.process_time() - began) / len(sample):.0f} µs each")


if __name__ == "__main__":
    main()

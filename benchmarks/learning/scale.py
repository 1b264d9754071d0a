"""The time and memory in which the real commands import 10,000 labels, and retrain on them."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.learning.community import distinct
from benchmarks.results import record, table
from upstander.files.examples import read_examples, write_examples

UPSTANDER = Path(sys.executable).with_name("upstander")


def measure(home: str, *arguments: str) -> tuple[str, ...]:
    began = time.perf_counter()
    with subprocess.Popen([UPSTANDER, *arguments], env=os.environ | {"UPSTANDER_HOME": home}) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"upstander {arguments[0]} failed.")
    seconds, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    return f"`{arguments[0]}`", f"{seconds:.1f} s", f"{cpu:.1f} s", f"{usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the public data sets")
    parser.add_argument("--labels", type=int, default=10_000)
    options = parser.parse_args()
    rows = distinct(one for one in read_examples(options.data / "toxicr.jsonl.gz") if one.split != "test")
    with tempfile.TemporaryDirectory() as home:
        file = Path(home) / "labels.jsonl"
        write_examples(
            file, (rows[i] for i in np.random.default_rng(0).permutation(len(rows))[: options.labels])
        )
        rows = [measure(home, "labels", "import", str(file)), measure(home, "retrain")]
    method = f"The real commands import {options.labels:,} labelled code reviews, and retrain on them."
    record("The cost of retraining", method, table(("Command", "Time", "Processor time", "Memory"), rows))


if __name__ == "__main__":
    main()

"""Messages a second on one thread, beside toxic-bert and alt-profanity-check. Nothing is cached.

python -m benchmarks.speed DATA_FOLDER
"""

import os
import random
import subprocess
import sys
import time

from benchmarks.peers import PEERS
from benchmarks.text_sets import parser, print_table, split
from upstander import Classifier
from upstander.classifiers.text.model import SHIPPED_MODEL

ROUNDS = 4
LOAD = """
import pathlib, re, sys, time
started = time.perf_counter()
from upstander import Classifier
classifier = Classifier.load(sys.argv[1])
classifier.classify(["you absolute fool"])
seconds = time.perf_counter() - started
classifier.classify(sys.stdin.read().split("\\0"))
print(seconds, re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def mixed_chat(data, size):
    chance = random.Random(0)
    texts = [
        text for name in ("chat_irc", "gametox") for text in chance.sample(split(data, name).texts, size // 2)
    ]
    return chance.sample(texts, len(texts))


def seconds(score, batches):
    started = time.process_time()
    for batch in batches:
        score(batch)
    return time.process_time() - started


def main():
    command = parser(__doc__)
    command.add_argument("--messages", type=int, default=2000)
    arguments = command.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    texts, folder = mixed_chat(arguments.data, arguments.messages), arguments.model or SHIPPED_MODEL
    classifier = Classifier.load(folder)
    models = {"Upstander": classifier.classify} | {name: load() for name, load in PEERS.items()}
    spent = {name: [0.0, 0.0] for name in models}
    for score in models.values():
        score(["warming up, you fool"])
    # In turns, so that a busy moment of the machine falls on all alike.
    for part in (texts[turn::ROUNDS] for turn in range(ROUNDS)):
        for name, score in models.items():
            spent[name][0] += seconds(score, [[text] for text in part])
            spent[name][1] += seconds(score, [part])
    print_table(
        ["Messages a second (times toxic-bert)", "One at a time", "Batched"],
        [
            [
                name,
                *(
                    f"{len(texts) / own:,.0f} ({bert / own:.0f}×)"
                    for own, bert in zip(times, spent["toxic-bert"], strict=True)
                ),
            ]
            for name, times in spent.items()
        ],
    )
    early = sum(len(verdict.scorers) == 1 for verdict in classifier.classify(texts)) / len(texts)
    load, kilobytes = subprocess.check_output(
        [sys.executable, "-c", LOAD, folder], input="\0".join(texts), text=True
    ).split()
    sizes = [path.stat().st_size / 1e6 for path in folder.rglob("*") if path.is_file()]
    print(f"\n{early:.0%} of the messages stop after the first stage.")
    print(f"Import, load and first verdict: {float(load):.2f} s.")
    print(f"Peak memory: {int(kilobytes) * 1024 / 1e6:.0f} MB.")
    print(f"Files: {sum(sizes):.0f} MB, the largest {max(sizes):.0f} MB.")


if __name__ == "__main__":
    main()

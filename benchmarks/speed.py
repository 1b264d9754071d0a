"""Messages a second on one thread, beside toxic-bert. Nothing is cached.

python -m benchmarks.speed DATA_FOLDER
"""

import os
import random
import subprocess
import sys
import time

from benchmarks.peers import toxic_bert
from benchmarks.results import record, table
from benchmarks.text_sets import parser, split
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


def unseen_chat(data, size):
    """Samples typed chat of two sources that the model learnt nothing from: games, and Reddit threads."""
    chance = random.Random(0)
    texts = [
        text
        for name in ("chat_games", "toxichat")
        for text in chance.sample(split(data, name).texts, size // 2)
    ]
    return chance.sample(texts, len(texts))


def seconds(score, batches):
    started = time.process_time()
    for batch in batches:
        score(batch)
    return time.process_time() - started


def main():
    command = parser(__doc__)
    command.add_argument("--messages", type=int, default=600)
    arguments = command.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    texts, folder = unseen_chat(arguments.data, arguments.messages), arguments.model or SHIPPED_MODEL
    classifier = Classifier.load(folder)
    models = {"Upstander": classifier.classify, "toxic-bert": toxic_bert()}
    spent = {name: [0.0, 0.0] for name in models}
    for score in models.values():
        score(["warming up, you fool"])
    # In turns, so that a busy moment of the machine falls on all alike.
    for part in (texts[turn::ROUNDS] for turn in range(ROUNDS)):
        for name, score in models.items():
            spent[name][0] += seconds(score, [[text] for text in part])
            spent[name][1] += seconds(score, [part])
    rows = [
        [
            name,
            *(
                f"{len(texts) / own:,.0f} ({bert / own:.0f}×)"
                for own, bert in zip(times, spent["toxic-bert"], strict=True)
            ),
        ]
        for name, times in spent.items()
    ]
    early = sum(len(verdict.scorers) == 1 for verdict in classifier.classify(texts)) / len(texts)
    load, kilobytes = subprocess.check_output(
        [sys.executable, "-c", LOAD, folder], input="\0".join(texts), text=True
    ).split()
    sizes = [path.stat().st_size / 1e6 for path in folder.rglob("*") if path.is_file()]
    record(
        "Text model: speed",
        f"Processor time on one thread, in turns, for {len(texts):,} messages: half chat_games and half "
        "toxichat, which the model did not learn from. toxic-bert runs in PyTorch, in batches of 16 sorted "
        "by length. The encoder uses this processor's 8-bit instructions (VNNI); without them its speed is "
        "not measured.",
        table(["Messages a second (times toxic-bert)", "One at a time", "Batched"], rows),
        f"{early:.0%} of the messages stop after the first stage. Import, load and first verdict take "
        f"{float(load):.1f} s, memory peaks at {int(kilobytes) * 1024 / 1e6:.0f} MB, and the files come to "
        f"{sum(sizes):.0f} MB.",
    )


if __name__ == "__main__":
    main()

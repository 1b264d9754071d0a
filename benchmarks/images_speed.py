"""The whole image path against RapidOCR alone, the cost of a repeat, and a lookup among 100,000 pictures.

python -m benchmarks.images_speed DATA_FOLDER

RapidOCR keeps its defaults, except that it has one thread, as the image process does.
"""

import os
import random
import re
import statistics
import time
from collections import Counter

import numpy as np
from rapidocr import RapidOCR

from benchmarks.images_sets import EACH, arguments, mix, table
from tests.processes import cpu_seconds
from upstander import Classifier
from upstander.classifiers.images.process import ImageProcess
from upstander.classifiers.images.reposts import HASH_BYTES, RepostIndex
from upstander.classifiers.images.verdict import judge_pictures


def words_in(text):
    return Counter(re.findall(r"[a-z]{2,}", text.lower()))


def measure(read, files):
    """The processor time taken, the known words that were read, and how many there were."""
    start = cpu_seconds(os.getpid())
    found = [words_in(read(file)) & words_in(text) for file, text in files]
    seconds = cpu_seconds(os.getpid()) - start
    return np.array(
        [seconds, sum(map(Counter.total, found)), sum(words_in(text).total() for _, text in files)]
    )


def milliseconds(action, each):
    times = []
    for item in each:
        start = time.perf_counter()
        action(item)
        times.append(1000 * (time.perf_counter() - start))
    return f"median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms"


def row(name, ours, theirs, count):
    times = [f"{1000 * figures[0] / count:.0f}" for figures in (ours, theirs)]
    recall = [f"{figures[1] / figures[2]:.1%}" if figures[2] else "" for figures in (ours, theirs)]
    return [name, *times, f"{theirs[0] / ours[0]:.1f}", *recall]


def senders(pictures):
    """These pictures among 100,000 others, which have the same words and random hashes."""
    prints = [picture.fingerprint for picture in pictures if picture.fingerprint]
    pick = random.Random(0)
    others = [pick.randbytes(HASH_BYTES) + pick.choice(prints)[HASH_BYTES:] for _ in range(100_000)]
    return RepostIndex(enumerate(prints + others))


def main():
    parser = arguments(__doc__, cache=False)
    parser.add_argument("--split", default="test", help="use dev while changing the reader")
    options = parser.parse_args()
    kinds = mix(options.data, options.split)
    files = [file for each in kinds.values() for file, _ in each]
    classifier, known = Classifier.load(), RepostIndex()
    rapid = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})

    with ImageProcess() as process:

        def whole_path(file):
            picture = process.read(file).result()
            known.match(picture)
            judge_pictures(classifier, [picture])
            return picture.words

        def rapid_alone(file):
            return " ".join(rapid(file).txts or ())

        readers = (whole_path, rapid_alone)
        for read in readers:
            read(files[0] + b"warming up")
        figures = {kind: np.array([measure(read, each) for read in readers]) for kind, each in kinds.items()}
        table(
            ["Pictures", "Upstander, ms", "RapidOCR, ms", "Times as fast", "Words read", "By RapidOCR"],
            [
                *(row(kind, *both, EACH) for kind, both in figures.items()),
                row("All", *sum(figures.values()), len(files)),
            ],
        )
        pictures = [process.read(file).result() for file in files]
        print(
            "\nA repeated file, to its picture:",
            milliseconds(lambda file: process.read(file).result(), files),
        )
        print("A repeated file, to its verdict:", milliseconds(whole_path, files))
    print("A lookup among 100,000:", milliseconds(senders(pictures[::2]).match, pictures))


if __name__ == "__main__":
    main()

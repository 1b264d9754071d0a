"""The whole image path against RapidOCR alone, the cost of a repeat, and a lookup among 100,000 pictures.

python -m benchmarks.images.speed DATA_FOLDER
"""

import os
import random
import re
import statistics
import time
from collections import Counter

import numpy as np
from rapidocr import RapidOCR

from benchmarks.images.sets import EACH, arguments, mix
from benchmarks.results import record, table
from tests.processes import cpu_seconds
from upstander import Classifier
from upstander.classifiers.images.process import ImageProcess
from upstander.classifiers.images.reposts import HASH_BYTES, RepostIndex
from upstander.classifiers.images.verdict import judge_pictures


def words_in(text):
    return Counter(re.findall(r"[a-z]{2,}", text.lower()))


def measure(read, files):
    """Gives the processor time taken, the known words that were read, and how many there were."""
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
    return f"{statistics.median(times):.1f} ms"


def row(name, ours, theirs, count):
    times = [f"{1000 * figures[0] / count:.0f}" for figures in (ours, theirs)]
    recall = [f"{figures[1] / figures[2]:.1%}" if figures[2] else "" for figures in (ours, theirs)]
    return [name, *times, f"{theirs[0] / ours[0]:.1f}", *recall]


def large_index(pictures):
    """Indexes these pictures among 100,000 others, which have the same words and random hashes."""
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
        rates = table(
            ["Pictures", "Upstander, ms", "RapidOCR, ms", "Times as fast", "Words read", "By RapidOCR"],
            [
                *(row(kind, *both, EACH) for kind, both in figures.items()),
                row("All", *sum(figures.values()), len(files)),
            ],
        )
        pictures = [process.read(file).result() for file in files]
        repeat = milliseconds(whole_path, files)
    lookup = milliseconds(large_index(pictures[::2]).match, pictures)
    record(
        "Images: speed",
        "Processor time from bytes to verdict, beside RapidOCR alone at its defaults, each on one thread and "
        f"{EACH} images of a kind. Words read are those of the drawn sentence, or of the meme's transcript.",
        rates,
        f"At the median, a repeated file takes {repeat}, and a lookup among 100,000 images {lookup}.",
    )


if __name__ == "__main__":
    main()

"""What a flood of pictures does to the time that a text takes, and to the image process's memory.

python -m benchmarks.images.flood DATA_FOLDER
"""

import os
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.images.sets import arguments, mix, sentences
from benchmarks.results import record, table
from tests.pictures import animation, captioned, encoded, photo, scene, screenshot, video
from tests.processes import family
from upstander import Classifier
from upstander.classifiers.images.process import ImageProcess

FLOOD = 160
WORDS = "nobody wants you in this group, so just leave"


def large_files():
    def enlarged(size):
        return captioned(WORDS, photo(size=(640, 360))).resize(size)

    yield "a 12-megapixel JPEG", encoded(enlarged((4000, 3000)), "JPEG")
    yield "a phone screenshot", encoded(screenshot(*[WORDS] * 9, size=(1170, 2532), type_size=40))
    yield (
        "a 4K screenshot",
        encoded(screenshot(*[WORDS] * 9, size=(3840, 2160), type_size=28).convert("RGBA")),
    )
    yield "a GIF of 60 frames", animation(scene(WORDS, 60, size=(480, 360)))
    yield "a 1080p video", video([frame.resize((1920, 1080)) for frame in scene(WORDS, 30)])
    yield "a transparent PNG at the limit", encoded(enlarged((8000, 4500)).convert("RGBA"), compress_level=1)
    yield "a WebP at the limit", encoded(enlarged((8000, 4500)), "WEBP", method=0)
    clear = enlarged((8000, 4500)).convert("RGBA")
    clear.putpixel((0, 0), (0, 0, 0, 0))
    yield "a transparent WebP at the limit", encoded(clear, "WEBP", method=0)
    full_colour = encoded(enlarged((8000, 4500)), "JPEG", progressive=True, subsampling=0)
    yield "a progressive JPEG at the limit", full_colour
    yield "an AVIF at the limit", encoded(enlarged((8000, 4500)), "AVIF", speed=10)


def megabytes():
    """The image process's resident memory now, and at its highest since this was last asked."""
    [_, child] = family(os.getpid())
    status = dict(line.split(":") for line in Path(f"/proc/{child}/status").read_text().splitlines())
    Path(f"/proc/{child}/clear_refs").write_text("5")
    return [round(int(status[name].split()[0]) * 1024 / 1e6) for name in ("VmRSS", "VmHWM")]


def memory_row(name):
    time.sleep(1.5)
    return [name, *reversed(megabytes())]


def latencies(classifier, texts):
    times = []
    for text in texts:
        time.sleep(0.01)
        start = time.perf_counter()
        classifier.classify([text])
        times.append(1000 * (time.perf_counter() - start))
    return np.percentile(times, [50, 95])


def main():
    options = arguments(__doc__, cache=False).parse_args()
    files = [file for each in mix(options.data, "dev").values() for file, _ in each]
    texts = sentences(options.data, "dev", 200)
    classifier = Classifier.load()
    classifier.classify(texts)

    with ImageProcess() as process:
        process.read(files[0]).result()
        memory = [memory_row("the first picture")]
        quiet = latencies(classifier, texts)
        # Bytes after a picture's end make a file that has not been seen.
        flood = [process.read(file + bytes(n + 1)) for n, file in enumerate(islice(cycle(files), FLOOD))]
        busy = latencies(classifier, texts)
        assert not flood[-1].done(), "the flood ended before the texts did"
        for count in (FLOOD // 2, FLOOD):
            flood[count - 1].result()
            memory.append(memory_row(f"{count} pictures"))
        for name, file in large_files():
            process.read(file).result()
            memory.append(memory_row(name))
    median, slow = busy / quiet
    record(
        "Images: a flood, and memory",
        f"{FLOOD} images are queued while texts are classified, and then large files are read one by one. "
        "Memory is the image process's resident set, of which about 40 MB is libraries that the bot has too.",
        f"In the flood a text takes {median:.1f} times as long at the median, and {slow:.1f} times at the "
        "95th percentile.",
        table(["After", "Highest, MB", "Then, MB"], memory),
    )


if __name__ == "__main__":
    main()

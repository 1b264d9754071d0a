"""How many altered reposts are recognised, and whether distinct pictures are mistaken for each other.

python -m benchmarks.images.reposts DATA_FOLDER
"""

import random

from PIL import Image

from benchmarks.images.sets import MEME_SETS, arguments, pictures_in, read, share
from benchmarks.results import record, table
from tests.pictures import ALTERATIONS, captioned, encoded, screenshot
from upstander.classifiers.images.reposts import RepostIndex

REWORDINGS = [
    ("when you finally finish your homework", "when nobody wants you in the group"),
    ("you are the best", "you are the worst"),
    ("this is what a real winner looks like", "this is what a real loser looks like"),
    ("happy birthday", "ugly freak"),
]


def reposts(options, examples, pictures):
    """Looks altered copies up among all the pictures. A match with a duplicate of the original counts."""
    known = RepostIndex(enumerate(picture.fingerprint for picture in pictures))
    found = {name: [] for name in ALTERATIONS}
    for kind in ("memes", "photos"):
        numbers = [
            n for n, example in enumerate(examples) if (example.source in MEME_SETS) == (kind == "memes")
        ]
        for number in random.Random(options.seed).sample(numbers, options.each):
            original = Image.open(examples[number].image).convert("RGB")
            for name, alter in ALTERATIONS.items():
                match = known.match(read(encoded(alter(original), compress_level=1), options.cache))
                found[name].append(match is not None and alike(pictures[match], pictures[number]))
    found["all"] = [right for each in found.values() for right in each]
    return table(["Repost", "Recognised"], [[name, share(each)] for name, each in found.items()])


def alike(one, other):
    return RepostIndex([(0, one.fingerprint)]).match(other) is not None


def strangers(examples, pictures):
    """Counts the pictures that match an earlier one, and prints each pair: the sets hold some twice."""
    known, pairs = RepostIndex(), []
    for number, picture in enumerate(pictures):
        if (match := known.match(picture)) is not None:
            pairs.append([f"{examples[n].source}/{examples[n].image.name}" for n in (match, number)])
        known.add(number, picture.fingerprint)
    print(table(["Earlier", "Later"], pairs))
    return len(pairs)


def templates(options):
    photos = [Image.open(example.image) for example in pictures_in(options.data, "everyday_photos")[:10]]
    pairs = [[captioned(text, photo) for text in texts] for photo in photos for texts in REWORDINGS]
    pairs += [
        [screenshot(text, dark=dark) for text in texts] for dark in (False, True) for texts in REWORDINGS
    ]
    matches = [alike(*(read(encoded(image), options.cache) for image in pair)) for pair in pairs]
    return share(matches)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--each", type=int, default=30, help="how many memes, and how many photos, to alter")
    parser.add_argument("--seed", type=int, default=1, help="use another while changing the hash")
    options = parser.parse_args()
    examples = pictures_in(options.data, "everyday_photos", *MEME_SETS)
    pictures = [read(example.image.read_bytes(), options.cache) for example in examples]
    record(
        "Images: reposts",
        f"{options.each} memes and {options.each} photos are altered in {len(ALTERATIONS)} ways, and each "
        f"copy is looked up among {len(pictures):,} images.",
        reposts(options, examples, pictures),
        f"{strangers(examples, pictures)} of the images match an earlier one; the sets hold some twice. "
        f"Pairs of one template with other words that match: {templates(options)}.",
    )


if __name__ == "__main__":
    main()

"""How many altered reposts are recognised, and whether distinct pictures are mistaken for each other.

python -m benchmarks.images_reposts DATA_FOLDER
"""

import random

from PIL import Image

from benchmarks.images_sets import MEME_SETS, arguments, pictures_in, read, share, table
from tests.pictures import ALTERATIONS, captioned, encoded, screenshot
from upstander.classifiers.images.reposts import RepostIndex

REWORDINGS = [
    ("when you finally finish your homework", "when nobody wants you in the group"),
    ("you are the best", "you are the worst"),
    ("this is what a real winner looks like", "this is what a real loser looks like"),
    ("happy birthday", "ugly freak"),
]


def reposts(options, examples, pictures):
    """Each repost is looked up among all the pictures. A match with a duplicate of its original counts."""
    known = RepostIndex(enumerate(picture.fingerprint for picture in pictures))
    found = {name: {"memes": [], "photos": []} for name in [*ALTERATIONS, "all"]}
    for kind in ("memes", "photos"):
        numbers = [
            n for n, example in enumerate(examples) if (example.source in MEME_SETS) == (kind == "memes")
        ]
        for number in random.Random(options.seed).sample(numbers, options.each):
            original = Image.open(examples[number].image).convert("RGB")
            for name, alter in ALTERATIONS.items():
                match = known.match(read(encoded(alter(original), compress_level=1), options.cache))
                right = match is not None and alike(pictures[match], pictures[number])
                found[name][kind].append(right)
                found["all"][kind].append(right)
    table(
        ["Repost", "Memes", "Photos", "Both"],
        [
            [name, *map(share, [*each.values(), each["memes"] + each["photos"]])]
            for name, each in found.items()
        ],
    )


def alike(one, other):
    return RepostIndex([(0, one.fingerprint)]).match(other) is not None


def strangers(examples, pictures):
    """The sets hold some pictures twice, so every pair that matches is printed, to be looked at."""
    known, pairs = RepostIndex(), []
    for number, picture in enumerate(pictures):
        if (match := known.match(picture)) is not None:
            pairs.append([f"{examples[n].source}/{examples[n].image.name}" for n in (match, number)])
        known.add(number, picture.fingerprint)
    print(f"\n{len(pairs)} of {len(pictures):,} pictures match an earlier one:")
    table(["Earlier", "Later"], pairs)


def templates(options):
    photos = [Image.open(example.image) for example in pictures_in(options.data, "everyday_photos")[:10]]
    pairs = [[captioned(text, photo) for text in texts] for photo in photos for texts in REWORDINGS]
    pairs += [
        [screenshot(text, dark=dark) for text in texts] for dark in (False, True) for texts in REWORDINGS
    ]
    matches = [alike(*(read(encoded(image), options.cache) for image in pair)) for pair in pairs]
    print("\nOne template with other words matches:", share(matches))


def main():
    parser = arguments(__doc__)
    parser.add_argument("--each", type=int, default=30, help="how many memes, and how many photos, to alter")
    parser.add_argument("--seed", type=int, default=1, help="use another while changing the hash")
    options = parser.parse_args()
    examples = pictures_in(options.data, "everyday_photos", *MEME_SETS)
    pictures = [read(example.image.read_bytes(), options.cache) for example in examples]
    reposts(options, examples, pictures)
    strangers(examples, pictures)
    templates(options)


if __name__ == "__main__":
    main()

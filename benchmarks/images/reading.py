"""Whether a sentence in a picture gets the decision that it gets as text, and how often photos are flagged.

python -m benchmarks.images.reading DATA_FOLDER
"""

from collections import defaultdict

from benchmarks.images.sets import arguments, pictures_in, read, rendered, sentences, share
from benchmarks.results import record, table
from upstander import Classifier
from upstander.classifiers.images.verdict import judge_pictures, picture_decision


def main():
    parser = arguments(__doc__)
    parser.add_argument("--split", default="test", help="use dev while changing the reader")
    parser.add_argument("--each", type=int, default=300, help="how many abusive and harmless sentences")
    options = parser.parse_args()
    classifier = Classifier.load()

    def decide(file):
        picture = read(file, options.cache)
        return picture_decision(picture, *judge_pictures(classifier, [picture]))

    texts = sentences(options.data, options.split, options.each)
    pairs = defaultdict(list)
    for typed, (kind, file) in zip(classifier.classify(texts), rendered(options.data, texts), strict=True):
        pairs[kind].append((typed.decision, decide(file)))
    pairs = dict(sorted(pairs.items())) | {"all": [pair for each in pairs.values() for pair in each]}
    agreement = table(
        ["Drawn as", "Same decision of the three", "Same on whether to flag"],
        [
            [
                kind,
                share([a == b for a, b in each]),
                share([(a == "allow") == (b == "allow") for a, b in each]),
            ]
            for kind, each in pairs.items()
        ],
    )

    photos = pictures_in(options.data, "everyday_photos")
    flagged = [decide(photo.image.read_bytes()) != "allow" for photo in photos]
    record(
        "Images: reading",
        f"{len(texts)} {options.split} sentences, half of them abusive, are drawn as light and dark chats of "
        "four sizes and as captions on photos, in nine fonts from 12 to 44 pixels. Each is compared with the "
        f"same sentence typed, under text model {classifier.version}.",
        agreement,
        f"Everyday photos from COCO that are flagged: {share(flagged)}.",
    )


if __name__ == "__main__":
    main()

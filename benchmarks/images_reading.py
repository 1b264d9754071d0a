"""Whether a sentence in a picture gets the decision that it gets as text, and how often photos are flagged.

python -m benchmarks.images_reading DATA_FOLDER
"""

from collections import defaultdict

from benchmarks.images_sets import arguments, pictures_in, read, rendered, sentences, share, table
from upstander import Classifier
from upstander.classifiers.images.verdict import judge_pictures, picture_decision


def main():
    parser = arguments(__doc__)
    parser.add_argument("--split", default="test", help="use dev while changing the reader")
    options = parser.parse_args()
    classifier = Classifier.load()

    def decide(file):
        picture = read(file, options.cache)
        return picture_decision(picture, *judge_pictures(classifier, [picture]))

    texts = sentences(options.data, options.split, 300)
    pairs = defaultdict(list)
    for typed, (kind, file) in zip(classifier.classify(texts), rendered(options.data, texts), strict=True):
        pairs[kind].append((typed.decision, decide(file)))
    pairs = dict(sorted(pairs.items())) | {"all": [pair for each in pairs.values() for pair in each]}
    print(f"Text model {classifier.version}")
    table(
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
    print(
        "\nEveryday photos flagged:", share([decide(photo.image.read_bytes()) != "allow" for photo in photos])
    )


if __name__ == "__main__":
    main()

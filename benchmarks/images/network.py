"""The deep belief network against an SVM, plain heads and words alone, on memes, and what it makes of photos.

python -m benchmarks.images.network DATA_FOLDER
"""

from importlib.resources import files

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from benchmarks.images.sets import MEME_SETS, arguments, pictures_in, read
from benchmarks.results import record, table
from upstander import Classifier
from upstander.classifiers.images.verdict import judge_words
from upstander.classifiers.methods.neural.belief import FEATURES, feature_dataset, fit_belief_network
from upstander.classifiers.methods.neural.fitting import fit_network
from upstander.classifiers.onnx import import_keras
from upstander.classifiers.text.scorers.base import quiet
from upstander.classifiers.training.images.fitting import OPTIONS, Sample, fit_head, labels, matrix
from upstander.classifiers.training.images.samples import learnable, part

SEEDS = (0, 1, 2)


def belief(inputs, truth, seed):
    network = fit_belief_network(feature_dataset(inputs, truth), OPTIONS.model_copy(update={"seed": seed}))
    return lambda rows: network.probabilities({FEATURES: rows})[:, 0]


def cnn_head(inputs, truth, seed):
    keras = import_keras()

    def build():
        features = keras.Input((inputs.shape[1],), name=FEATURES)
        layers = [
            keras.layers.Reshape((-1, 1)),
            keras.layers.Conv1D(8, 5, activation="relu"),
            keras.layers.MaxPooling1D(2),
            keras.layers.Flatten(),
            keras.layers.Dropout(OPTIONS.dropout),
            keras.layers.Dense(1),
        ]
        return keras.Model([features], keras.Sequential(layers)(features))

    schedule = OPTIONS.model_copy(update={"seed": seed})
    network = fit_network(build, schedule, feature_dataset(inputs, truth), None, quiet)
    return lambda rows: network.probabilities({FEATURES: rows})[:, 0]


def svm(inputs, truth, _):
    return SVC(class_weight="balanced").fit(inputs, truth).decision_function


def linear(inputs, truth, _):
    return LogisticRegression(C=0.01).fit(inputs, truth).decision_function


def main():
    options = arguments(__doc__).parse_args()
    memes = [(e, read(e.image.read_bytes(), options.cache)) for e in pictures_in(options.data, *MEME_SETS)]
    allowed = {example.image for example in learnable([example for example, _ in memes])}
    train, _ = part([pair for pair in memes if pair[0].image in allowed])
    head = fit_head(train)
    inputs, width = matrix(head, train), len(head.mean)

    held_out = {
        f"{source} {split}": [(e, picture) for e, picture in memes if (e.source, e.split) == (source, split)]
        for source, split in [("harmeme", "dev"), ("multioff", "dev"), ("multioff", "test")]
    }
    samples = [[Sample(p.features, p.words, e.abusive) for e, p in pairs] for pairs in held_out.values()]

    def row(name, fit, columns=slice(None), seeds=(0,)):
        models = [fit(inputs[:, columns], labels(train), seed) for seed in seeds]
        aucs = [
            [roc_auc_score(labels(s), model(matrix(head, s)[:, columns])) for model in models]
            for s in samples
        ]
        return [name, *(f"{np.mean(each):.3f}" for each in aucs)]

    classifier = Classifier.load()
    by_text = [
        [v.score for v in judge_words(classifier, [p for _, p in pairs])] for pairs in held_out.values()
    ]
    aucs = table(
        ["Model", *(f"{name} ({len(pairs)})" for name, pairs in held_out.items())],
        [
            row("Deep belief network", belief, seeds=SEEDS),
            row("SVM", svm),
            row("CNN head", cnn_head, seeds=SEEDS),
            row("Pixels alone, linear", linear, slice(width)),
            row("Words alone, linear on TF-IDF", linear, slice(width, None)),
            [
                "Words alone, the text model",
                *(
                    f"{roc_auc_score(labels(s), found):.3f}"
                    for s, found in zip(samples, by_text, strict=True)
                ),
            ],
        ],
    )

    photos = [e.image.read_bytes() for e in pictures_in(options.data, "everyday_photos")]
    portrait = (files("matplotlib") / "mpl-data/sample_data/grace_hopper.jpg").read_bytes()
    scores = {
        "Held-out memes": [picture.score for pairs in held_out.values() for _, picture in pairs],
        "Everyday photos": [read(file, options.cache).score for file in photos],
        "A portrait before a flag": [read(portrait).score],
    }
    shipped = [[name, f"{np.median(each):.2f}", f"{max(each):.2f}"] for name, each in scores.items()]
    record(
        "Images: the network",
        f"ROC AUC after learning from {len(train)} memes, for networks as the mean of {len(SEEDS)} seeds. "
        "The first three models see the same features and words. Each figure is uncertain by about 0.1.",
        aucs,
        table(["The shipped network's score for", "Median", "Highest"], shipped),
    )


if __name__ == "__main__":
    main()

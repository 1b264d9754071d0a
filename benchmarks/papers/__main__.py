"""Each paper's own comparison, rerun on public data.

python -m benchmarks.papers DATA_FOLDER
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.papers.trials import Trials, sample
from benchmarks.results import record, table

PAPER = {"paper": True}
CONSTANT = PAPER | {"rate_shape": "constant", "rate": 1e-3}
# NLTK has no stemmer for Malay, so there lemmas do the work alone.
MALAY = {"language": "ms", "stems": False}


def difference(ours, theirs):
    """Gives the gain, with a 95% interval that allows for the draw of paired test rows and of seeds."""
    gains = ours.mean(axis=0) - theirs.mean(axis=0)
    by_seed = sum(each.mean(axis=1).var(ddof=1) / len(each) for each in (ours, theirs))
    return f"{gains.mean():+.1f} ± {1.96 * np.sqrt(gains.var(ddof=1) / len(gains) + by_seed):.1f}"


def compare(trials, task, rows):
    """Makes a table. Each row is a name, a scorer, its options, and an earlier row to compare it with."""
    right, lines = {}, []
    for name, scorer, options, rival in rows:
        seeds = right[name] = 100 * trials.right(task, scorer, options)
        lines.append([name, f"{seeds.mean():.1f}", rival, difference(seeds, right[rival]) if rival else ""])
    sizes = sample(trials.data, task)
    title = f"{task.capitalize()}: {len(sizes.train):,} rows, {len(sizes.test):,} to test"
    return table([title, "Accuracy, %", "Against", "Difference"], lines)


def cyclic_rate(trials):
    def pair(network):
        name, chosen = network.upper(), {"network": network}
        return [
            (f"{name}, constant", "cyclic_lstm", CONSTANT | chosen, ""),
            (f"{name}, cyclic", "cyclic_lstm", PAPER | chosen, f"{name}, constant"),
        ]

    default = ("Default", "cyclic_lstm", {}, "LSTM, cyclic")
    rows = [row for network in ("cnn", "rnn", "gru", "lstm") for row in pair(network)]
    rows += [
        ("LSTM, cyclic by epoch", "cyclic_lstm", PAPER | {"rate_shape": "cyclic_by_epoch"}, "LSTM, cyclic"),
        ("LSTM, constant at 0.01", "cyclic_lstm", CONSTANT | {"rate": 0.01}, "LSTM, cyclic"),
    ]
    yield compare(trials, "abuse", [*rows, default])
    yield compare(trials, "rumours", [*pair("lstm"), default])


def word_vectors(trials):
    rows = []
    for name, classifier in (("Naive Bayes", "bayes"), ("Logistic regression", "logistic"), ("SVM", "svm")):
        options = PAPER | {"classifier": classifier}
        rows += [
            (f"{name}, CBOW", "vector_svm", options | {"vectors": "cbow"}, ""),
            (f"{name}, skip-gram", "vector_svm", options, f"{name}, CBOW"),
        ]
    rows += [
        ("Default", "vector_svm", {}, "SVM, skip-gram"),
        ("Default, with logistic regression", "vector_svm", {"classifier": "logistic"}, "Default"),
    ]
    yield compare(trials, "abuse", rows)


def hybrid(trials):
    rows = [
        ("Both branches", "hybrid", PAPER, ""),
        ("Words alone", "hybrid", PAPER | {"branches": "words"}, "Both branches"),
        ("Characters alone", "hybrid", PAPER | {"branches": "characters"}, "Both branches"),
        ("Default", "hybrid", {}, "Both branches"),
        ("Default, words alone", "hybrid", {"branches": "words"}, "Default"),
        ("Default, characters alone", "hybrid", {"branches": "characters"}, "Default"),
    ]
    yield compare(trials, "English sentiment", rows)


def belief_network(trials):
    rows = [
        ("DBN", "belief", PAPER, ""),
        ("DBN without pre-training", "belief", PAPER | {"pretrain_epochs": 0}, "DBN"),
        ("SVM", "vector_svm", {}, "DBN"),
        ("CNN", "region_cnn", {}, "DBN"),
        ("TF-IDF and CNN", "cyclic_lstm", {"network": "cnn"}, "DBN"),
        ("Default", "belief", {}, "DBN"),
    ]
    yield compare(trials, "abuse", rows)


def cnn_sweep(trials):
    changes = {
        "Region 3": {"regions": [3]},
        "Regions 1, 2, 3": {"regions": [1, 2, 3]},
        "Regions 3, 4, 5": {"regions": [3, 4, 5]},
        "10 maps": {"maps": 10},
        "600 maps": {"maps": 600},
        "Dropout 0.1": {"dropout": 0.1},
        "Dropout 0.9": {"dropout": 0.9},
        "Trainable vectors": {"trainable": True},
        "Stop words kept": {"stop_words": "keep"},
    }
    for task, paper in (("English sentiment", PAPER), ("Malay sentiment", PAPER | MALAY)):
        rows = [(name, "region_cnn", paper | change, "Paper") for name, change in changes.items()]
        yield compare(
            trials, task, [("Paper", "region_cnn", paper, ""), *rows, ("Default", "region_cnn", {}, "Paper")]
        )


COMPARISONS = {
    1: ("a cyclic learning rate", cyclic_rate),
    2: ("word vectors and an SVM", word_vectors),
    3: ("words with characters", hybrid),
    4: ("a deep belief network", belief_network),
    5: ("a multi-region CNN", cnn_sweep),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--methods", type=int, nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    parser.add_argument("--seeds", type=int, default=2, choices=range(2, 11))
    parser.add_argument("--cache", type=Path, help="keep each fit's scores here, to resume a run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(arguments.data, arguments.cache or Path(scratch), arguments.seeds)
        for number in arguments.methods:
            title, tables = COMPARISONS[number]
            method = f"The mean of {trials.seeds} seeds, on [balanced samples](methods.md#the-comparisons)."
            record(f"Published method {number}: {title}", method, *tables(trials))


if __name__ == "__main__":
    main()

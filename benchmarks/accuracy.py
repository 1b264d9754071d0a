"""The text model's accuracy beside toxic-bert and alt-profanity-check, on whole test splits.

python -m benchmarks.accuracy DATA_FOLDER
"""

from functools import cache
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.peers import PEERS, peer_scores
from benchmarks.text_sets import CHAT, ENGLISH, LANGUAGES, LEFT_OUT, parser, print_table, split
from tests.classifiers.text.disguised import DISGUISES
from upstander import Classifier
from upstander.config.thresholds import DEFAULT_THRESHOLDS

REVIEW, REMOVE = DEFAULT_THRESHOLDS.review, DEFAULT_THRESHOLDS.remove
RESAMPLES = 1000
DISGUISED_ROWS = 150


class Bench:
    def __init__(self, arguments):
        self.classifier = Classifier.load(arguments.model)
        self.split = lambda name: split(arguments.data, name)
        self.ours = cache(lambda name: self.score(self.split(name).texts))
        self.peer = lambda peer, name: peer_scores(peer, self.split(name).texts, arguments.cache)

    def score(self, texts):
        return np.array([verdict.score for verdict in self.classifier.classify(texts)])


def resampled_aucs(labels, scores):
    """The same resamples for every model of a set, so that differences are paired."""
    ranks = np.unique(scores, return_inverse=True)[1]
    aucs = []
    for rows in np.random.default_rng(0).integers(len(labels), size=(RESAMPLES, len(labels))):
        abusive, harmless = (
            np.bincount(ranks[rows], labels[rows] == label, ranks.max() + 1) for label in (True, False)
        )
        aucs.append(abusive @ (harmless.cumsum() - harmless / 2) / abusive.sum() / harmless.sum())
    return np.array(aucs)


def ranking(bench):
    def measure(name):
        labels, scores = bench.split(name).labels, [bench.ours(name), *(bench.peer(p, name) for p in PEERS)]
        gains = resampled_aucs(labels, scores[0]) - resampled_aucs(labels, scores[1])
        return np.array([roc_auc_score(labels, each) for each in scores]), gains

    def row(title, aucs, gains):
        low, high = np.percentile(gains, [2.5, 97.5])
        return [
            title,
            *(f"{auc:.3f}" for auc in aucs),
            f"{aucs[0] - aucs[1]:+.3f} ({low:+.3f} to {high:+.3f})",
        ]

    found = {name: measure(name) for name in (*ENGLISH, *LEFT_OUT)}
    rows = [row(f"{name} ({len(bench.split(name).texts):,})", *found[name]) for name in found]
    mean = (np.mean([found[name][part] for name in ENGLISH], 0) for part in (0, 1))
    rows.insert(len(ENGLISH), row("**Mean of these five**", *mean))
    print_table(["ROC AUC (rows)", "Upstander", *PEERS, "Gain on toxic-bert (95% interval)"], rows)


def thresholds(bench):
    rows = []
    for name in (*CHAT, *ENGLISH, *LEFT_OUT):
        labels, ours = bench.split(name).labels, bench.ours(name)
        alarms, removed = ((ours[~labels] >= threshold).mean() for threshold in (REVIEW, REMOVE))
        caught = ["", "", ""]
        if labels.any():
            theirs = bench.peer("toxic-bert", name)
            level = np.quantile(theirs[~labels], 1 - alarms)
            caught = [
                f"{hit[labels].mean():.1%}" for hit in (ours >= REMOVE, ours >= REVIEW, theirs >= level)
            ]
        rows.append([name, f"{alarms:.2%}", f"{removed:.2%}", *caught])
    header = ["Harmless flagged", "Harmless removed", "Abuse removed", "Abuse flagged"]
    print_table(["Set", *header, "toxic-bert, at as many false alarms"], rows)


def categories(bench):
    rows = []
    for name, marked in (
        ("gametox", ("insult", "threat", "hate")),
        ("convabuse", ("sexual_harassment",)),
        ("jigsaw_sample", ("insult", "threat", "hate", "profanity")),
    ):
        verdicts = bench.classifier.classify(bench.split(name).texts)
        for category in marked:
            word = category.partition("_")[0]
            labels = [word in cell for cell in bench.split(name).column("categories")]
            auc = roc_auc_score(labels, [verdict.categories[category] for verdict in verdicts])
            rows.append([category.replace("_", " "), name, sum(labels), f"{auc:.3f}"])
    print_table(["Category", "Set", "Rows that have it", "ROC AUC"], sorted(rows))


def languages(bench):
    rows = []
    for name, language in LANGUAGES.items():
        labels, ours = bench.split(name).labels, bench.ours(name)
        shares = ours[labels] >= REVIEW, ours[~labels] >= REVIEW, ours[~labels] >= REMOVE
        auc = roc_auc_score(labels, ours)
        rows.append([language, f"{name} ({len(ours):,})", f"{auc:.3f}", *(f"{s.mean():.1%}" for s in shares)])
    print_table(
        ["Language", "Set (rows)", "ROC AUC", "Abuse flagged", "Harmless flagged", "Harmless removed"], rows
    )


def hatecheck(bench):
    cases, flagged = bench.split("hatecheck"), bench.ours("hatecheck") >= REVIEW
    kinds, groups = cases.column("functionality"), cases.column("group")
    identity = np.isin(kinds, ["ident_neutral_nh", "ident_pos_nh"])
    chosen = {"**All**": np.ones(len(flagged), bool)} | {
        g: groups == g for g in sorted(set(groups) - {"None"})
    }
    print_table(
        ["HateCheck target", "Hateful cases flagged", "Neutral and positive statements allowed"],
        [
            [name, f"{flagged[rows & cases.labels].mean():.1%}", f"{1 - flagged[rows & identity].mean():.1%}"]
            for name, rows in chosen.items()
        ],
    )
    print_table(
        ["HateCheck functionality", "Flagged", "Removed"],
        [
            [kind, *(f"{(bench.ours('hatecheck')[kinds == kind] >= t).mean():.0%}" for t in (REVIEW, REMOVE))]
            for kind in sorted(set(kinds), key=lambda kind: (kind.endswith("_nh"), kind))
        ],
    )


def disguises(bench):
    texts = []
    for name in ENGLISH:
        abuse = np.array(bench.split(name).texts, object)[bench.split(name).labels]
        texts += np.random.default_rng(0).permutation(abuse)[:DISGUISED_ROWS].tolist()
    plain = (bench.score(texts) >= REVIEW).mean()
    print_table(
        [f"Disguise of {len(texts)} abusive rows", "Share of the recall that is kept"],
        [
            [name, f"{(bench.score(map(dress, texts)) >= REVIEW).mean() / plain:.1%}"]
            for name, dress in DISGUISES.items()
        ],
    )


TABLES = {
    table.__name__: table for table in (ranking, thresholds, categories, languages, hatecheck, disguises)
}


def main():
    command = parser(__doc__)
    command.add_argument("--cache", type=Path, default=Path(".benchmark_cache"), help="for the peers' scores")
    command.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    arguments = command.parse_args()
    bench = Bench(arguments)
    for name in arguments.tables:
        TABLES[name](bench)


if __name__ == "__main__":
    main()

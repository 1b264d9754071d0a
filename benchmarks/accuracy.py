"""The text model's accuracy beside toxic-bert, on whole test splits.

python -m benchmarks.accuracy DATA_FOLDER
"""

from functools import cache
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.peers import peer_scores
from benchmarks.results import record, table
from benchmarks.text_sets import CHAT, ENGLISH, LANGUAGES, LEFT_OUT, parser, split, suite
from tests.classifiers.text.disguised import DISGUISES
from upstander import Classifier
from upstander.config.thresholds import DEFAULT_THRESHOLDS
from upstander.domain.verdict import ABUSE_CATEGORIES

REVIEW, REMOVE = DEFAULT_THRESHOLDS.review, DEFAULT_THRESHOLDS.remove
RESAMPLES = 1000
# toxic-bert would need a further quarter of an hour for the longer sets.
COMPARED = ("gametox", "formspring", "olid", "convabuse", "sbic")
DISGUISED_ROWS = 150


class Bench:
    def __init__(self, arguments):
        self.classifier = Classifier.load(arguments.model)
        self.split = lambda name: split(arguments.data, name)
        self.ours = cache(lambda name: self.score(self.split(name).texts))
        self.peer = lambda name: peer_scores(self.split(name).texts, arguments.cache)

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
        labels, scores = bench.split(name).labels, [bench.ours(name), bench.peer(name)]
        gains = resampled_aucs(labels, scores[0]) - resampled_aucs(labels, scores[1])
        return np.array([roc_auc_score(labels, each) for each in scores]), gains

    def row(title, aucs, gains):
        low, high = np.percentile(gains, [2.5, 97.5])
        return [
            title,
            *(f"{auc:.3f}" for auc in aucs),
            f"{aucs[0] - aucs[1]:+.3f} ({low:+.3f} to {high:+.3f})",
        ]

    found = {name: measure(name) for name in COMPARED}
    rows = [row(f"{name} ({len(bench.split(name).texts):,})", *found[name]) for name in found]
    record(
        "Text model: ranking in English",
        "Whole test splits, with 1,000 paired bootstrap resamples. Upstander learnt from the training "
        "splits of the first four sets, and Detoxify's toxic-bert did not. Neither learnt from sbic.",
        table(["ROC AUC (rows)", "Upstander", "toxic-bert", "Gain (95% interval)"], rows),
    )


def at_thresholds(bench, name):
    labels, ours = bench.split(name).labels, bench.ours(name)
    alarms = [f"{(ours[~labels] >= threshold).mean():.2%}" for threshold in (REVIEW, REMOVE)]
    caught = (
        [f"{roc_auc_score(labels, ours):.3f}", f"{(ours[labels] >= REVIEW).mean():.1%}"]
        if labels.any()
        else []
    )
    return [f"{name} ({len(ours):,})", *(caught or ["", ""]), *alarms]


AT_THRESHOLDS = ["Set (rows)", "ROC AUC", "Abuse flagged", "Harmless flagged", "Harmless removed"]


def thresholds(bench):
    mean = np.mean([roc_auc_score(bench.split(name).labels, bench.ours(name)) for name in ENGLISH])
    record(
        "Text model: at the default thresholds",
        f"Flagged from {REVIEW}, removed from {REMOVE}. Nobody checked the chat sets, so their rates are "
        f"upper bounds. Nothing was learnt from chat_games, {', '.join(LEFT_OUT)}.",
        table(AT_THRESHOLDS, [at_thresholds(bench, name) for name in (*CHAT, *ENGLISH, *LEFT_OUT)]),
        f"The mean ROC AUC of {', '.join(ENGLISH)} is {mean:.3f}.",
    )


def written(bench):
    kinds, languages, texts = map(np.array, zip(*suite(), strict=True))
    verdicts = bench.classifier.classify(texts.tolist())
    decisions, at_risk = (
        np.array([v.decision.value for v in verdicts]),
        np.array([v.at_risk for v in verdicts]),
    )
    harms, concern = np.isin(kinds, [*ABUSE_CATEGORIES, "wrapped"]), kinds == "concern"
    english, harmless = languages == "en", ~harms & ~concern

    def row(title, chosen):
        shares = (decisions != "allow", decisions == "remove", at_risk)
        return [title, chosen.sum(), *(f"{share[chosen].mean():.1%}" for share in shares)]

    rows = []
    for title, group in (("Harms", harms), ("Distress", concern), ("Hard harmless lines", harmless)):
        rows += [row(f"**{title}, English**", group & english)]
        if len(names := sorted(set(kinds[group & english]))) > 1:
            rows += [row(name.replace("_", " "), (kinds == name) & english) for name in names]
        rows += [row(f"**{title}, other languages**", group & ~english)]
    by_language = ", ".join(
        f"{code} {(decisions[harms & (languages == code)] != 'allow').sum()}"
        for code in sorted(set(languages) - {"en"})
    )
    record(
        "Text model: model-written lines",
        "The suite in `benchmarks/suite` was written and labelled by the kind of model that wrote the "
        "training lines, which flatters it. `aae` is harmless African-American English, and `wrapped` is "
        "abuse in kind words.",
        table(["Kind", "Lines", "Flagged", "Removed", "Concern"], rows),
        f"Harms caught, of 16 in each language: {by_language}.",
    )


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
    record(
        "Text model: categories",
        "The sets hold few threats and little sexual harassment, so those figures are rough.",
        table(["Category", "Set", "Rows that have it", "ROC AUC"], sorted(rows)),
    )


def languages(bench):
    record(
        "Text model: other languages",
        "Test splits, or dev splits for ru_detox and ar_osact. Nothing was learnt from the French and "
        "Indonesian sets. The others are mostly comments picked for their rude words, and the Malay one "
        "marks only hate.",
        table(
            ["Language", *AT_THRESHOLDS],
            [[LANGUAGES[name], *at_thresholds(bench, name)] for name in LANGUAGES],
        ),
    )


def hatecheck(bench):
    cases, flagged = bench.split("hatecheck"), bench.ours("hatecheck") >= REVIEW
    kinds, groups = cases.column("functionality"), cases.column("group")
    identity = np.isin(kinds, ["ident_neutral_nh", "ident_pos_nh"])
    chosen = {"**All**": np.ones(len(flagged), bool)} | {
        g: groups == g for g in sorted(set(groups) - {"None"})
    }
    rows = [
        [name, f"{flagged[rows & cases.labels].mean():.1%}", f"{1 - flagged[rows & identity].mean():.1%}"]
        for name, rows in chosen.items()
    ]
    record(
        "Text model: identities",
        "HateCheck's 3,728 templated cases (Röttger et al. 2021). None was learnt from, but the training set "
        "dynahate was written in a similar style.",
        table(["Target", "Hateful cases flagged", "Neutral and positive statements allowed"], rows),
    )


def disguises(bench):
    texts = []
    for name in ENGLISH:
        abuse = np.array(bench.split(name).texts, object)[bench.split(name).labels]
        texts += np.random.default_rng(0).permutation(abuse)[:DISGUISED_ROWS].tolist()
    plain = (bench.score(texts) >= REVIEW).mean()
    rows = [
        [name, f"{(bench.score(map(dress, texts)) >= REVIEW).mean() / plain:.1%}"]
        for name, dress in DISGUISES.items()
    ]
    record(
        "Text model: disguises",
        f"{len(texts)} abusive test rows of the five English sets, with each word of three letters or more "
        "disguised.",
        table(["Disguise", "Share of the recall that is kept"], rows),
    )


TABLES = {
    one.__name__: one for one in (ranking, thresholds, languages, written, categories, hatecheck, disguises)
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

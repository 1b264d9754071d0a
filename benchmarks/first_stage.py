"""Which cheap scorer makes the best first stage, once each is distilled from the shipped encoder.

Measured on dev splits, never on test rows.

python -m benchmarks.first_stage DATA_FOLDER
"""

import random

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.results import record, table
from benchmarks.speed import seconds
from benchmarks.text_sets import parser
from upstander.classifiers.text.model import SHIPPED_MODEL, load_model
from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.text.scorers import SCORERS, scorer_class
from upstander.classifiers.text.scorers.base import Rows
from upstander.files.examples import read_examples

LEARNT = ("gametox", "formspring", "cad", "olid", "chat_goemotions", "chat_nus_sms")
UNSEEN = ("toxichat", "sbic", "chat_games")
LONGEST_TEXT = 160
KEPT = 0.97


def texts_of(data, names, wanted):
    rows = (row for name in names for row in read_examples(data / f"{name}.jsonl.gz"))
    return [normalise(row.text) for row in rows if row.split == wanted and len(row.text) <= LONGEST_TEXT]


def main():
    command = parser(__doc__)
    command.add_argument("--rows", type=int, default=20_000, help="to distil each scorer on")
    arguments = command.parse_args()
    scorers = load_model(arguments.model or SHIPPED_MODEL).scorers
    train = random.Random(0).sample(texts_of(arguments.data, LEARNT, "train"), arguments.rows)
    unseen = texts_of(arguments.data, UNSEEN, "dev")
    distilled, flagged = (
        Rows.of(train, scorers["encoder"].score(train)),
        scorers["encoder"].score(unseen) >= 0.5,
    )

    def row(title, scorer):
        scores, cost = scorer.score(unseen), 1e6 * seconds(scorer.score, [unseen]) / len(unseen)
        passed = (scores < np.quantile(scores[flagged], 1 - KEPT)).mean()
        return [title, f"{roc_auc_score(flagged, scores):.3f}", f"{passed:.0%}", f"{cost:.0f}"]

    rows = [row(f"`{name}`", scorer_class(name)().fit(distilled)) for name in SCORERS if name != "encoder"]
    record(
        "Text model: the first stage",
        f"Each scorer learns the encoder's scores of the same {len(train):,} messages, and is compared with "
        f"it on {len(unseen):,} dev rows of {', '.join(UNSEEN)}. The shipped one learnt from all the "
        "training rows.",
        table(
            [
                "Scorer",
                "ROC AUC for the encoder's flags",
                f"Messages it can end, keeping {KEPT:.0%} of those",
                "µs a message",
            ],
            [*rows, row("**Shipped** `ngrams`", scorers["ngrams"])],
        ),
    )


if __name__ == "__main__":
    main()

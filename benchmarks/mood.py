"""The mood model's accuracy on test splits.

python -m benchmarks.mood DATA_FOLDER
"""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.results import record, table
from upstander.classifiers.mood import MOODS, SHIPPED_MOOD, MoodModel
from upstander.classifiers.training.mood.rows import mood_of
from upstander.files.examples import read_examples

# These two are small, and the model has seen no row of either, so every split is fair to measure on.
WHOLE = ("sentiment_twitch", "sentiment_ms")
SETS = ("sentiment140", "chat_goemotions", "sentiment_tweeteval", "sentiment_ms_translated", *WHOLE)


def accuracy(right):
    return f"{100 * right.mean():.1f} ± {196 * right.std() / np.sqrt(len(right)):.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("--model", type=Path, default=SHIPPED_MOOD)
    arguments = parser.parse_args()
    model = MoodModel.load(arguments.model)

    lines = []
    for name in SETS:
        examples = read_examples(arguments.data / f"{name}.jsonl.gz")
        rows = [each for each in examples if mood_of(each) and (name in WHOLE or each.split == "test")]
        truth = np.array([MOODS.index(mood_of(each)) for each in rows])
        moods = model.read([each.text for each in rows])
        polar = truth != MOODS.index("neutral")
        two_ways = accuracy(((moods[:, 2] > moods[:, 0]) == (truth == 2))[polar])
        chosen = moods.argmax(axis=1)
        three_ways, f1 = accuracy(chosen == truth), f"{f1_score(truth, chosen, average='macro'):.2f}"
        if polar.all():
            three_ways = f1 = ""
        commonest = 100 * np.bincount(truth).max() / len(truth)
        lines.append([name, f"{len(rows):,}", two_ways, three_ways, f"{commonest:.1f}", f1])
    header = ["Set", "Rows", "Negative or positive, %", "Three ways, %", "Commonest class, %", "Macro F1"]
    record(
        "Mood",
        "Accuracy with 95% intervals, on test splits and on all of the last two sets. The model learnt from "
        "the first two only. The first accuracy leaves out the neutral rows.",
        table(header, lines),
    )


if __name__ == "__main__":
    main()

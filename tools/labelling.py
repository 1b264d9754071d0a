"""Choose public rows to label under the policy, and check and store the answers.

`choose` writes numbered batches of the rows that a model is least sure of. Whoever labels NNN.txt answers in
NNN.answers, a line for each row: its number, its score and its letters. `accept` stores those by hash.
"""

import argparse
import json
import random
import re
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from upstander import Classifier
from upstander.classifiers.training.labels import DATA, LETTERS, public_labels, text_hash
from upstander.classifiers.training.recipe import read_recipe
from upstander.files.examples import read_examples

BATCH_ROWS, REPEATED_ROWS, LONGEST_TEXT = 1000, 20, 190
# A batch is labelled again if its repeated rows move by more points than this, on average,
MOST_DRIFT = 10
# or if any third of it ranks the sources' own labels worse than this.
LEAST_AUC = 0.7
ANSWER = re.compile(rf"^(\d+) (\d\d?)(?: ([{''.join(LETTERS.values())}]+))? *$", re.MULTILINE)


def choose(data, folder, batches, model=None):
    recipe, known, chance = read_recipe(), public_labels(), random.Random(0)
    rows = [
        row
        for row in read_examples(data)
        if row.split == "train"
        and recipe.source(row.source).labelled_weight
        and len(row.text) <= LONGEST_TEXT
    ]
    labelled = [row for row in rows if text_hash(row.text) in known]
    pool = [row for row in rows if text_hash(row.text) not in known]
    verdicts = Classifier.load(model).classify([row.text for row in pool], depth="quick")
    scores, own = np.array([one.score for one in verdicts]), np.array([bool(row.abusive) for row in pool])
    worth = (0.02 + 4 * scores * (1 - scores) + 0.7 * abs(scores - own)) ** 1.5
    chosen = np.random.default_rng(0).choice(len(pool), (batches, BATCH_ROWS), False, worth / worth.sum())
    folder.mkdir(parents=True, exist_ok=True)
    for number, places in enumerate(chosen, 1 + max(label.batch for label in known.values())):
        batch = [pool[place] for place in places] + chance.sample(labelled, min(REPEATED_ROWS, len(labelled)))
        chance.shuffle(batch)
        (folder / f"{number:03}.txt").write_text(
            "".join(f"{' '.join(row.text.split())}\n" for row in batch), "utf-8"
        )
        (folder / f"{number:03}.json").write_text(json.dumps([(text_hash(r.text), r.abusive) for r in batch]))


def accept(path, out=DATA / "labels"):
    rows, known = json.loads(path.with_suffix(".json").read_bytes()), public_labels()
    answers = {
        int(row): (int(score), letters) for row, score, letters in ANSWER.findall(path.read_text("utf-8"))
    }
    if missing := [number for number in range(1, len(rows) + 1) if number not in answers]:
        raise SystemExit(f"{path} lacks a well-formed answer for these rows: {missing}")
    labels = [(key, own, *answers[number]) for number, (key, own) in enumerate(rows, 1)]
    drift = np.mean([abs(score - known[key].score) for key, _, score, _ in labels if key in known] or [0])
    pairs = np.array([(own, score) for _, own, score, _ in labels if own is not None])
    auc = min(roc_auc_score(*third.T) for third in np.array_split(pairs, 3))
    if drift > MOST_DRIFT or auc < LEAST_AUC:
        raise SystemExit(
            f"Label {path.stem} again: repeats moved by {drift:.0f}, and its least ROC AUC is {auc:.2f}."
        )
    lines = (f"{key}\t{score}\t{letters}\n" for key, _, score, letters in labels if key not in known)
    (out / f"{path.stem}.tsv").write_text("".join(lines), "utf-8")


def main():
    parser = argparse.ArgumentParser("python -m tools.labelling", description=__doc__)
    steps = parser.add_subparsers(required=True)
    step = steps.add_parser("choose")
    step.add_argument("data", type=Path, help="the folder of prepared data sets")
    step.add_argument("folder", type=Path, help="for the batches; keep it outside the repository")
    step.add_argument("--batches", type=int, default=10)
    step.add_argument("--model", type=Path)
    step.set_defaults(run=choose)
    step = steps.add_parser("accept")
    step.add_argument("path", type=Path, help="a batch's NNN.answers")
    step.set_defaults(run=accept)
    arguments = vars(parser.parse_args())
    arguments.pop("run")(**arguments)


if __name__ == "__main__":
    main()

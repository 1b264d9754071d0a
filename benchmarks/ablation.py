"""What each scorer adds to the ensemble, and what it costs. Measured on held-out rows, never on test rows.

python -m benchmarks.ablation DATA_FOLDER
"""

from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.speed import mixed_chat, seconds
from benchmarks.text_sets import ENGLISH, LANGUAGES, parser, print_table
from upstander.classifiers.odds import sigmoid
from upstander.classifiers.text.model import SHIPPED_MODEL, load_model
from upstander.classifiers.text.normalise import normalise
from upstander.classifiers.text.scorers import SCORERS, scorer_class
from upstander.classifiers.text.scorers.base import Rows
from upstander.classifiers.text.stacker import Stacker
from upstander.classifiers.training.corpus import build_corpus
from upstander.classifiers.training.labels import written_lines
from upstander.classifiers.training.recipe import read_recipe
from upstander.classifiers.training.text import tuning_places
from upstander.files.examples import read_examples


def fitted(name, folder, train, size):
    """Fitted on rows that are drawn by their weights, unless an earlier run left it in the folder."""
    if not (folder / name).exists():
        rows = train.labelled()
        chances = rows.weights / rows.weights.sum(dtype=float)
        rows = rows.take(np.random.default_rng(0).choice(len(rows), size, False, chances / chances.sum()))
        scorer_class(name)().fit(Rows.of(rows.texts, rows.targets[:, 0])).save(folder / name)
    return scorer_class(name).load(folder / name)


def stacked(opinions, targets):
    """Each half of the rows is scored by a stacker that was fitted on the other."""
    scores, even = np.zeros(len(targets)), np.arange(len(targets)) % 2 == 0
    for half in (even, ~even):
        stacker = Stacker.fit([opinion[~half] for opinion in opinions], targets[~half])
        scores[half] = sigmoid(stacker.predict([opinion[half] for opinion in opinions])[:, 0])
    return scores


def main():
    command = parser(__doc__)
    command.add_argument("--fitted", type=Path, default=Path(".benchmark_cache"), help="keeps fitted scorers")
    command.add_argument("--rows", type=int, default=30_000, help="to fit each further scorer on")
    arguments = command.parse_args()
    examples = [*read_examples(arguments.data), *written_lines()]
    corpus, model = build_corpus(examples, read_recipe()), load_model(arguments.model or SHIPPED_MODEL)
    further = [name for name in SCORERS if name not in model.scorers]
    scorers = {
        **model.scorers,
        **{n: fitted(n, arguments.fitted, corpus.train, arguments.rows) for n in further},
    }

    places = tuning_places(corpus)
    rows, sources = corpus.dev.take(places), np.array(corpus.dev_sources)[places]
    # The sets' own labels: the recipe puts swearing that they call abusive just above a third.
    labels = rows.targets[:, 0] > 1 / 3
    opinions = {name: scorer.score_heads(rows.texts) for name, scorer in scorers.items()}
    chat = list(map(normalise, mixed_chat(arguments.data, 1000)))
    costs = {name: 1000 * seconds(scorer.score_heads, [chat]) / len(chat) for name, scorer in scorers.items()}

    def join(names):
        return stacked([opinions[name] for name in names], rows.targets)

    def line(title, scores, cost):
        aucs = [
            np.mean([roc_auc_score(labels[sources == n], scores[sources == n]) for n in sets if n in sources])
            for sets in (ENGLISH, LANGUAGES)
        ]
        return [title, *(f"{auc:.3f}" for auc in aucs), f"{cost:.2f}"]

    first, *later = shipped = list(model.scorers)
    mixes = {f"`{name}` alone": [name] for name in scorers} | {" + ".join(shipped): shipped}
    mixes |= {f"The same + `{name}`": [*shipped, name] for name in further} | {"All": list(scorers)}
    lines = [line(title, join(names), sum(map(costs.get, names))) for title, names in mixes.items()]

    alarm = sigmoid(model.first_stage.predict([scorers[first].score_heads(chat)])[:, 0])
    doubted = [text for text, score in zip(chat, alarm, strict=True) if score >= model.exit_below]
    cost = costs[first] + sum(1000 * seconds(scorers[n].score_heads, [doubted]) / len(chat) for n in later)
    scores = np.where(join([first]) >= model.exit_below, join(shipped), join([first]))
    lines.append(line("**Shipped**: the two, with early exit", scores, cost))
    print_table(["Scorers", "English", "Other languages", "Milliseconds a message"], lines)


if __name__ == "__main__":
    main()

"""What moderators' labels gain, on sources that the base model has not seen.

Messages are replayed in a shuffled order. Only flagged, reported and offered ones are labelled, and the
community retrains after each week. It is measured on messages that it never received.
"""

import argparse
import io
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.learning import slang
from benchmarks.learning.community import REVIEW, Remembering, Result, distinct, simulated
from benchmarks.results import record, table
from upstander.classifiers.text.classifier import Classifier
from upstander.domain.label import Example
from upstander.domain.retraining import Level
from upstander.files.examples import read_examples

# Every English set that the base model is not trained on and that has a training split, and two others.
SOURCES = {
    "toxicr": "Code reviews; any swearing counts",
    "paradetox": "Rude sentences and polite rewrites",
    "sbic": "Jokes; anything that may offend counts",
    "hatexplain": "Twitter and Gab",
    "toxichat": "Reddit threads",
    "stormfront": "A forum; only hate counts",
    "fr_cyberado": "French teenagers' group chats",
    "id_abusive": "Indonesian tweets",
}
# The number of labels at the end of each week.
WEEKS = (100, 200, 300)
MOST_MESSAGES, MOST_LATER = 5000, 1500
PARTS = ("standard", "guards", "content", "slang")
METHOD = (
    "Public sets that the base model was not trained on are replayed in a shuffled order, with a retraining "
    "after every 100 labels. Every flagged message is decided, members report a quarter of the missed abuse "
    "and 0.3% of harmless messages, and five messages a week are offered. Errors are misses and false cards "
    "on up to 1,500 other messages of the {split} split, as the mean of {seeds} seeds, with model {version}."
)


@dataclass(frozen=True)
class Source:
    name: str
    classifier: Classifier
    messages: list[Example]
    later: list[Example]

    @classmethod
    def read(cls, data: Path, name: str, classifier: Classifier, split: str) -> Source:
        rows = distinct(read_examples(data / f"{name}.jsonl.gz"))
        rows = [rows[row] for row in np.random.default_rng(0).permutation(len(rows))]
        messages, later = ([one for one in rows if one.split == wanted] for wanted in ("train", split))
        return cls(name, classifier, messages[:MOST_MESSAGES], later[:MOST_LATER])

    def at(self, threshold: float, examples: Sequence[Example]) -> Result:
        verdicts = self.classifier.classify([example.text for example in examples])
        return Result.of(np.array([verdict.score for verdict in verdicts]) >= threshold, examples)

    @property
    def base(self) -> Result:
        return self.at(REVIEW, self.later)

    def best_threshold(self) -> Result:
        """Chooses it with the true labels of 2,000 earlier messages, which no community has."""
        lines = np.arange(0.025, 1, 0.025)
        return self.at(min(lines, key=lambda line: self.at(line, self.messages[:2000]).errors), self.later)

    def replays(self, seeds: int, level=Level.SCORES, weeks=WEEKS, wrong: float = 0) -> list[Result]:
        results = []
        for seed in range(seeds):
            random = np.random.default_rng(seed)
            stream = [self.messages[row] for row in random.permutation(len(self.messages))]
            with simulated(self.classifier, level) as community:
                for labels in weeks:
                    community.week(stream, labels, random, wrong)
                results.append(community.result(self.later))
        return results

    def change(self, results: Sequence[Result]) -> float:
        return np.mean([one.errors for one in results]) / self.base.errors - 1

    def cell(self, results: Sequence[Result]) -> str:
        """Gives the change in errors, and the recall."""
        return f"{self.change(results):+.0%}, {np.mean([one.recall for one in results]):.0%}"


def standard(sources: Sequence[Source], seeds: int) -> list[str]:
    rows, changes = [], []
    for source in sources:
        learnt, best, base = source.replays(seeds), [source.best_threshold()], source.base
        changes.append((source.change(best), source.change(learnt)))
        lowest = f"{min(one.recall for one in learnt):.0%}"
        name = f"{SOURCES[source.name]} (`{source.name}`)"
        rows.append(
            (name, f"{base.errors}, {base.recall:.0%}", source.cell(best), source.cell(learnt), lowest)
        )
    rows.append(("Mean", "", *(f"{change:+.0%}" for change in np.mean(changes, 0)), ""))
    header = ("Source", "Base model", "Best threshold", "300 decisions", "Lowest recall")
    about = (
        "At the default level. Each cell has the errors or their change, and the recall. The best threshold "
        "is chosen with the true labels of 2,000 messages."
    )
    return [about, table(header, rows)]


def guards(sources: Sequence[Source], seeds: int) -> list[str]:
    rows = []
    for source in sources:
        trials = source.replays(seeds, weeks=(50,)), source.replays(seeds, weeks=(300,), wrong=0.2)
        worst = max(source.change([one]) for results in trials for one in results)
        rows.append((f"`{source.name}`", *map(source.cell, trials), f"{worst:+.0%}"))
    header = ("Source", "50 decisions", "300, a fifth of them wrong", "Worst seed")
    return ["With few labels or bad ones, and one retraining.", table(header, rows)]


def content(sources: Sequence[Source], seeds: int) -> list[str]:
    rows = [
        (f"`{source.name}`", *(source.cell(source.replays(seeds, level)) for level in Level))
        for source in sources[:3]
    ]
    return ["The two levels, after 300 decisions.", table(("Source", "Scores", "Content"), rows)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; then nothing is recorded")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the public data sets")
    parser.add_argument("--model", type=Path, help="a text model, in place of the shipped one")
    parser.add_argument("--split", choices=("test", "dev"), default="test", help="dev records nothing")
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=[*SOURCES])
    cache = Path(".benchmark_cache")
    parser.add_argument("--cache", type=Path, default=cache, help="keeps each base model's answers")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part named {min(unknown)}")
    classifier, written = Remembering(options.model, options.cache), []
    sources = [Source.read(options.data, name, classifier, options.split) for name in options.sources]
    try:
        for part in options.parts or PARTS:
            if part == "slang":
                found = slang.report(options.data, classifier, options.split)
            else:
                found = {"standard": standard, "guards": guards, "content": content}[part](
                    sources, options.seeds
                )
            print(*found, sep="\n\n", end="\n\n", flush=True)
            written += found
    finally:
        classifier.save()
    if options.split == "test" and not (options.parts or options.model) and len(sources) == len(SOURCES):
        method = METHOD.format(split=options.split, seeds=options.seeds, version=classifier.version)
        with redirect_stdout(io.StringIO()):
            record("Learning", method, *written)


if __name__ == "__main__":
    main()

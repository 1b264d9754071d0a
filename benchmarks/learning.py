"""What moderators' labels gain, on sources that the base model has not seen.

Messages are replayed in a shuffled order. Only flagged, reported and offered ones are labelled, and the
community retrains after each week. It is measured on messages that it never received.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from benchmarks import learning_slang
from benchmarks.learning_community import REVIEW, Remembering, Result, distinct, simulated
from upstander.classifiers.text.classifier import Classifier
from upstander.domain.label import Example, Origin
from upstander.domain.retraining import Level
from upstander.files.examples import read_examples

# The number of labels at the end of each week, and the weeks that are shown.
WEEKS = (50, 100, 200, 300, 400, 500, 1000, 2000)
SHOWN = (50, 200, 500, 2000)
PARTS = ("curve", "strict", "harm", "slang")
STRICT = {"unhealthy": "News comments", "stormfront": "A forum that marks only hate"}


@dataclass(frozen=True)
class Source:
    classifier: Classifier
    messages: list[Example]
    later: list[Example]

    @classmethod
    def read(cls, file: Path, classifier: Classifier, most: int | None = None) -> Source:
        rows = distinct(read_examples(file))
        messages, later = ([one for one in rows if (one.split == "test") == side] for side in (False, True))
        return cls(classifier, messages[:most], later[:most])

    def stream(self, random: np.random.Generator) -> list[Example]:
        return [self.messages[row] for row in random.permutation(len(self.messages))]

    def at(self, threshold: float, examples: Sequence[Example]) -> Result:
        verdicts = self.classifier.classify([example.text for example in examples])
        return Result.of(np.array([verdict.score for verdict in verdicts]) >= threshold, examples)

    def replay(self, level: Level, seed: int, up_to: int, wrong: float = 0) -> dict[int, tuple[int, Result]]:
        """By week: how many labels there were, which is fewer if the messages ran out, and the result."""
        random, results = np.random.default_rng(seed), {}
        stream = self.stream(random)
        with simulated(self.classifier, level) as community:
            for labels in WEEKS[: WEEKS.index(up_to) + 1]:
                if stream:
                    community.week(stream, labels, random, wrong)
                if labels in SHOWN:
                    results[labels] = community.labels, community.result(self.later)
        return results


def row(name: str, results: Sequence[Result], incumbent: Result) -> None:
    mean, errors = Result(*np.mean([astuple(one) for one in results], 0)), [one.errors for one in results]
    spread = f" ({min(errors)} to {max(errors)})" if min(errors) < max(errors) else ""
    change = mean.errors / incumbent.errors - 1
    print(
        f"| {name} | {mean.errors:.0f}{spread} | {change:+.0%} | {mean.false_cards:.0f} | {mean.recall:.0%} |"
    )


def heading(title: str, source: Source, incumbent: str) -> Result:
    print(f"\n{title}: {len(source.later):,} later messages\n")
    print(f"| Model | Errors | Against {incumbent} | False cards | Recall |\n|---|---|---|---|---|")
    return source.at(REVIEW, source.later)


def weeks(source: Source, level: Level, seeds: range, up_to: int, incumbent: Result) -> None:
    replays = [source.replay(level, seed, up_to) for seed in seeds]
    for week in replays[0]:
        labels, results = zip(*(replay[week] for replay in replays), strict=True)
        row(f"{level.capitalize()} level, {np.mean(labels):,.0f} labels", results, incumbent)


def curve(source: Source, seeds: range) -> None:
    base = heading("Code reviews (toxicr)", source, "the best threshold")
    # This rival is given the true label of every message, which no community has.
    best = min(np.arange(0.05, 1, 0.025), key=lambda threshold: source.at(threshold, source.messages).errors)
    incumbent = source.at(best, source.later)
    row("Base model", [base], incumbent)
    row(f"Best threshold ({best:.2f})", [incumbent], incumbent)
    for level in Level:
        weeks(source, level, seeds, 2000, incumbent)


def strict(name: str, source: Source, seeds: range) -> None:
    base = heading(name, source, "the base model")
    row("Base model", [base], base)
    weeks(source, Level.SCORES, seeds, 200, base)


def harm(source: Source, seeds: range) -> None:
    base = heading("Bad labels, on code reviews", source, "the base model")
    row("Base model", [base], base)
    for level in Level:
        replays = [source.replay(level, seed, 500, wrong=0.2) for seed in seeds]
        for week in replays[0]:
            row(
                f"{level.capitalize()} level, {week} labels, 20% wrong",
                [one[week][1] for one in replays],
                base,
            )
    for abusive in (True, False):
        results = []
        for seed in seeds:
            stream = source.stream(np.random.default_rng(seed))
            with simulated(source.classifier, Level.CONTENT) as community:
                community.label([one for one in stream if one.abusive == abusive][:500], Origin.IMPORTED)
                community.retrain()
                results.append(community.result(source.later))
        row(f"500 examples, all {'abusive' if abusive else 'harmless'}", results, base)


def upgrade(name: str, source: Source, earlier: Classifier, level: Level, up_to: int, seeds: range) -> None:
    """The community is taught on an earlier base model, and gets no label after the change."""
    base, results = (
        heading(f"{name}, after {up_to} labels at the {level} level", source, "the new base model"),
        [],
    )
    for seed in seeds:
        random = np.random.default_rng(seed)
        stream = source.stream(random)
        with simulated(earlier, level) as community:
            for labels in WEEKS[: WEEKS.index(up_to) + 1]:
                community.week(stream, labels, random)
            before = community.result(source.later)
            community.upgrade(source.classifier)
            carried = community.result(source.later)
            community.retrain()
            results.append((before, base, carried, community.result(source.later)))
    fakes = ("Before the change", "The new base model alone", "Carried over", "Refitted")
    for fake, each in zip(fakes, zip(*results, strict=True), strict=True):
        row(fake, each, base)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the public data sets")
    parser.add_argument("--model", type=Path, help="a text model, in place of the shipped one")
    parser.add_argument("--earlier", type=Path, help="only measure an upgrade from this text model")
    parser.add_argument("--cache", type=Path, help="keeps the base model's answers between runs")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part named {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        cache, seeds = options.cache or Path(scratch), range(options.seeds)
        classifier = Remembering(options.model, cache)
        print(f"Base model {classifier.version}, {len(seeds)} seeds")
        reviews = Source.read(options.data / "toxicr.jsonl.gz", classifier)

        def too_strict() -> Iterator[tuple[str, Source]]:
            for file, name in STRICT.items():
                yield f"{name} ({file})", Source.read(options.data / f"{file}.jsonl.gz", classifier, 3000)

        if options.earlier:
            earlier = Remembering(options.earlier, cache)
            upgrade("Code reviews (toxicr)", reviews, earlier, Level.CONTENT, 500, seeds)
            for name, source in too_strict():
                upgrade(name, source, earlier, Level.SCORES, 100, seeds)
            return
        for part in options.parts:
            if part == "curve":
                curve(reviews, seeds)
            elif part == "strict":
                for name, source in too_strict():
                    strict(name, source, seeds)
            elif part == "harm":
                harm(reviews, seeds)
            else:
                learning_slang.report(options.data, classifier)
            classifier.save()


if __name__ == "__main__":
    main()

"""`upstander evaluate`: measure a model on labelled files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.domain.label import Example

_FIGURES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "roc_auc": "ROC AUC",
}
_BATCH = 200


def evaluate(
    files: Annotated[list[Path], typer.Argument(help="Files with `text` and `label` columns, or a folder.")],
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A text model, in place of the one in use.")
    ] = None,
    community: Annotated[
        str | None, typer.Option(metavar="NAME", help="Add this community's own model and settings.")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Which rows: train, dev, test or all. By default test, if any are."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the figures to this CSV file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a line of JSON for each file.")] = False,
) -> None:
    """Measure a model on labelled files. Gives accuracy, precision, recall, F1, ROC AUC, confusion matrix."""
    from rich.progress import track

    from upstander.classifiers.training.evaluation import evaluate_scores
    from upstander.cli.output import print_json, stderr
    from upstander.cli.scoring import evaluating
    from upstander.files.writing import csv_writer, require_apart

    require_apart(files, [out] if out else [])
    chosen, records = _chosen_rows(files, split and split.lower()), []
    with evaluating(model, community) as evaluator:
        for source, used, rows in chosen:
            starts = range(0, len(rows), _BATCH)
            watched = track(starts, "Scoring", console=stderr, transient=True, disable=not stderr.is_terminal)
            scores = [found for start in watched for found in evaluator.scores(rows[start : start + _BATCH])]
            threshold = evaluator.threshold
            figures = evaluate_scores([bool(row.abusive) for row in rows], scores, threshold)
            records.append({"source": source, "split": used, "threshold": threshold, **asdict(figures)})
            (print_json if as_json else _show)(records[-1])
    if out:
        with csv_writer(out, list(records[0])) as write:
            for record in records:
                write(record)


def _chosen_rows(files: Sequence[Path], split: str | None) -> list[tuple[str, str, list[Example]]]:
    from upstander.classifiers.training.evaluation import rows_to_measure
    from upstander.files.examples import read_examples

    chosen = []
    for path in files:
        sources = defaultdict(list)
        for example in read_examples(path):
            sources[example.source].append(example)
        found = [(source, *rows_to_measure(examples, split)) for source, examples in sources.items()]
        if not any(rows for _, _, rows in found):
            where = f" whose split is {split!r}" if split not in (None, "all") else ""
            raise UpstanderError(
                f"{path} has no labelled rows{where}. Label them 1 for abusive and 0 for not."
            )
        chosen += [entry for entry in found if entry[2]]
    return chosen


def _show(record: dict[str, Any]) -> None:
    from rich import box
    from rich.table import Table

    from upstander.cli.output import console, member_text

    rows = f"{record['rows']:,} rows" + (
        "" if record["split"] == "all" else f" of the {record['split']} split"
    )
    console.print(member_text(f"{record['source']}: {rows}, flagged from {record['threshold']}", "bold"))
    figures = Table(*_FIGURES.values(), box=box.SIMPLE_HEAD)
    figures.add_row(*("n/a" if record[name] is None else f"{record[name]:.3f}" for name in _FIGURES))
    matrix = Table("Confusion matrix", "Allowed", "Flagged", box=box.SIMPLE_HEAD)
    matrix.add_row("Harmless", f"{record['true_negatives']:,}", f"{record['false_positives']:,}")
    matrix.add_row("Abusive", f"{record['false_negatives']:,}", f"{record['true_positives']:,}")
    console.print(figures, matrix)

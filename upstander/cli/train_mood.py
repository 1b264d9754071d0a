"""`upstander train-mood`: build the model that reads a channel's mood."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from upstander.errors import UpstanderError


def train_mood(
    files: Annotated[
        list[Path],
        typer.Argument(help="Files with `text` and `sentiment` (negative, neutral or positive) columns."),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder to write the model to.", file_okay=False)
    ],
) -> None:
    """Build a mood model from examples of sentiment."""
    from rich.progress import Progress as Bars

    from upstander.classifiers.text.scorers.base import Progress
    from upstander.classifiers.training.mood.fit import fit_mood
    from upstander.cli.output import console, stderr
    from upstander.files.examples import read_examples

    examples = [example for path in files for example in read_examples(path)]
    with Bars(console=stderr) as bars:

        def progress_of(name: str) -> Progress:
            bar = bars.add_task(name, total=1)
            return lambda step: bars.update(bar, completed=step.done)

        try:
            # Before the minutes of training, so that a wrong path costs nothing.
            out.mkdir(parents=True, exist_ok=True)
            fit_mood(examples, progress_of).save(out, Counter(example.source for example in examples))
        except OSError as error:
            raise UpstanderError(f"Cannot write to {out}: {error.strerror}. Choose another --out.") from None
    console.print(f"Wrote the mood model to {out}.")

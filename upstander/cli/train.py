"""`upstander train`: build a base model."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.domain.label import Example


def train(
    files: Annotated[list[Path], typer.Argument(help="Files with `text` and `label` columns, or a folder.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the model to.")],
    recipe: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What to train, in place of the shipped recipe.")
    ] = None,
    scorer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Train this scorer in place of the recipe's. Can be repeated."),
    ] = None,
    community: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also learn from this community's stored labels.")
    ] = None,
    images: Annotated[
        bool, typer.Option("--images", help="Train the image network. Implied if every row has an `image`.")
    ] = False,
) -> None:
    """Build a model from labelled examples. If a text model's run is stopped, the same command carries on."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    from upstander.classifiers.text.scorers import base
    from upstander.classifiers.training.corpus import build_corpus
    from upstander.classifiers.training.curves import CHART
    from upstander.classifiers.training.labels import data_hashes, written_lines
    from upstander.classifiers.training.recipe import read_recipe
    from upstander.classifiers.training.text import check_text_folder, new_scorers, train_model
    from upstander.cli.output import console, stderr
    from upstander.files.examples import read_examples

    with stderr.status("Reading the examples"):
        rows = [example for path in files for example in read_examples(path)]
    for_text = recipe or scorer or community
    if images and for_text:
        raise UpstanderError("--recipe, --scorer and --community are for text. Leave them out with --images.")
    if images or (rows and not for_text and all(example.image for example in rows)):
        from upstander.cli.train_images import train_images

        train_images(rows, out)
        return

    plan = read_recipe(recipe) if recipe else read_recipe().for_sources({row.source for row in rows})
    if scorer:
        plan = plan.for_scorers(scorer)
    scorers = new_scorers(plan)
    with stderr.status("Reading the examples"):
        corpus = build_corpus(
            [*_texts(rows, community), *(written_lines() if plan.bundled_examples else ())], plan
        )
    check_text_folder(out)
    stderr.print(f"Learning from {len(corpus.train):,} examples, with {len(corpus.dev):,} held out.")

    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=stderr) as bars:

        def progress_of(name: str) -> base.Progress:
            bar = bars.add_task(name, total=1)

            def show(step: base.Step) -> None:
                bars.update(bar, completed=step.done)
                if figures := ", ".join(f"{figure} {value:.3f}" for figure, value in step.figures.items()):
                    stderr.print(f"{name} at {step.done:.0%}: {figures}")

            return show

        train_model(scorers, corpus, plan, out, progress_of, data_hashes(rows))
    console.print(f"Wrote the model to {out}, and its learning curves to {out / CHART}.", soft_wrap=True)
    console.print(f"To measure it: upstander evaluate FILE --model {out}", soft_wrap=True)
    console.print(f"To use it, set UPSTANDER_MODEL={out.resolve()}", soft_wrap=True)


def _texts(rows: list[Example], community: str | None) -> list[Example]:
    from upstander.admin.learning.examples import stored_examples
    from upstander.config.settings import load_settings
    from upstander.storage.database import Database

    examples = [example for example in rows if not example.image]
    if community is None:
        return examples
    settings = load_settings()
    with closing(Database.open(settings)) as database:
        with database.reading() as store:
            chosen = store.communities.named(community)
        # First, so that a moderator's label wins over a file's label of the same text.
        return stored_examples(database, chosen, settings) + examples

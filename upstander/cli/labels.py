"""`upstander labels`: labelled examples in and out."""

import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from upstander.cli.options import OneCommunity
from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.cli.scoring import Evaluator
    from upstander.domain.community import Community
    from upstander.domain.label import Label
    from upstander.files.examples import MarkedUp
    from upstander.storage.store import Store

labels = typer.Typer(name="labels", help="Import, export or retract labelled examples.", no_args_is_help=True)

LabelledFile = Annotated[
    Path, typer.Argument(metavar="FILE", help="CSV or JSON Lines, with `label` and `text` or `image`.")
]


@labels.command("import")
def import_labels(
    file: LabelledFile,
    community: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A community's name or id. A new name makes a local community."),
    ] = None,
    scores_only: Annotated[
        bool,
        typer.Option("--scores-only", help="Keep only each row's coarse scores, and no text or picture."),
    ] = False,
) -> None:
    """Add a file's examples to a community's labels. All are added, or none."""
    import shlex

    from upstander.admin.learning.examples import add_labels
    from upstander.cli.output import console
    from upstander.cli.scoring import evaluating
    from upstander.config.settings import load_settings
    from upstander.domain.views.text import count
    from upstander.storage.database import Database

    marked = _read(file)
    with closing(Database.open(load_settings())) as database:
        with database.reading() as store:
            known = _known(store, community)
        with evaluating(None, None) as evaluator:
            found = _scored(marked, evaluator)
        with database.writing() as store:
            where = known or _make_local(store, community)
            store.communities.lock(where.id)
            imported = add_labels(store, where.id, found, scores_only=scores_only)

    if not known:
        console.print(f"Made the local community {where.chat}.")
    abusive = sum(label.abusive for label in imported.added)
    kinds = f": {abusive:,} abusive and {len(imported.added) - abusive:,} harmless" if imported.added else ""
    console.print(f"Added {count(len(imported.added), 'label')} to {where.chat}{kinds}.")
    for what, number in (
        ("Already there, or repeated in the file", imported.known),
        ("Overruling an earlier label", imported.changed),
        ("Skipped for a blank label", marked.unlabelled),
    ):
        if number:
            console.print(f"{what}: {number:,}.")
    if imported.added:
        command = f"upstander retrain --community {shlex.quote(where.chat.id)}"
        kept = "None of their words is kept." if scores_only else "Repeats of them are known at once."
        console.print(f"{kept} To learn from them: {command}", soft_wrap=True)


@labels.command()
def export(
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="FILE", help="Ending in .csv, .tsv or .jsonl. If none, JSON Lines are printed."
        ),
    ] = None,
    community: OneCommunity = None,
) -> None:
    """Write out the labels whose text is kept."""
    from upstander.admin.learning.examples import stored_examples
    from upstander.cli.options import the_one
    from upstander.cli.output import console, print_json, stderr
    from upstander.config.settings import load_settings
    from upstander.domain.views.text import count
    from upstander.files.examples import write_examples
    from upstander.storage.database import Database

    settings = load_settings()
    with closing(Database.open(settings)) as database:
        with database.reading() as store:
            where = the_one(store, community)
            stored = store.labels.count(where.id)
        examples = stored_examples(database, where, settings)
    if file:
        console.print(f"Wrote {count(write_examples(file, examples), 'label')} to {file}", soft_wrap=True)
    for example in () if file else examples:
        print_json({"text": example.text, "label": int(bool(example.abusive)), **example.extra})
    if left_out := stored - len(examples):
        stderr.print(
            f"Left out: {left_out:,} that are of pictures, are repeated, or were kept without their text."
        )


@labels.command()
def retract(file: LabelledFile, community: OneCommunity = None) -> None:
    """Take back the labels of a file's texts and pictures. All that was learnt from them goes too."""
    from upstander.admin.learning.examples import retract_labels
    from upstander.admin.learning.retraining import refit
    from upstander.cli.options import the_one
    from upstander.cli.output import console, draw_view
    from upstander.cli.scoring import evaluating
    from upstander.config.settings import load_settings
    from upstander.domain.views.reports import retraining_view
    from upstander.domain.views.text import count
    from upstander.storage.database import Database

    settings, marked = load_settings(), _read(file)
    with closing(Database.open(settings)) as database:
        with database.reading() as store:
            where = the_one(store, community)
        with evaluating(None, None) as evaluator:
            found = _scored(marked, evaluator)
        with database.writing() as store:
            store.communities.lock(where.id)
            retracted = retract_labels(store, where.id, found, time.time())
            withdrawn = store.models.refit_up_to(where.id)
        console.print(f"Retracted {count(retracted, 'label')} from {where.chat}.")
        classifier = evaluator.scorer.classifier
        if withdrawn and (refitted := refit(database, where.id, settings, classifier, time.time())):
            console.print("Every version that was fitted on them is withdrawn.")
            view = retraining_view(refitted)
            title = view.title if refitted.promoted else "The base model is now in use alone"
            console.print(draw_view(replace(view, title=title)))


def _read(file: Path) -> MarkedUp:
    from upstander.files.examples import read_marked_up

    marked = read_marked_up(file)
    if not marked.examples:
        raise UpstanderError(f"{file} has no labelled row. In `label`, put 1 for abusive and 0 for not.")
    return marked


def _scored(marked: MarkedUp, evaluator: Evaluator) -> list[Label]:
    from upstander.admin.learning.examples import as_labels
    from upstander.cli.output import stderr

    with stderr.status("Scoring the examples"):
        return as_labels(marked.examples, evaluator.scorer.classifier, evaluator.picture, time.time())


def _known(store: Store, name: str | None) -> Community | None:
    """Finds the community to import into, or None if it has yet to be made."""
    from upstander.cli.options import the_one

    if name is not None and not name.strip():
        raise UpstanderError("The community's name is blank. Give one, as in --community my-server.")
    chats = [one.chat for one in store.communities.all()]
    if any(name in (None, chat.id) or str(name).casefold() == chat.name.casefold() for chat in chats):
        return the_one(store, name)
    return None


def _make_local(store: Store, name: str | None) -> Community:
    from upstander.domain.message import Chat
    from upstander.domain.retraining import LOCAL

    made = store.communities.get_or_create(Chat(name or LOCAL, name or LOCAL, LOCAL))
    assert made
    return made

"""A whole training run, which can be stopped and started again without losing what it has fitted."""

import csv
import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from upstander.classifiers.manifest import MANIFEST
from upstander.classifiers.text.model import SHIPPED_MODEL, TextModel, save_model
from upstander.classifiers.text.scorers import scorer_class
from upstander.classifiers.text.scorers.base import Progress, Rows, Scorer, Step
from upstander.classifiers.text.stacker import Stacker
from upstander.classifiers.training.corpus import Corpus
from upstander.classifiers.training.recipe import TEACHER, Recipe
from upstander.errors import UpstanderError

Curve = list[dict[str, float]]

CHART = "curves.png"
_PANELS = {"Loss": {"loss": "training", "dev_loss": "held out"}, "ROC AUC": {"dev_auc": "held out"}}


def write_curves(curves: Mapping[str, Curve], folder: Path) -> None:
    points = [{"scorer": name, **point} for name, curve in curves.items() for point in curve]
    with (folder / "curves.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(column for point in points for column in point)))
        writer.writeheader()
        writer.writerows(points)

    figure = Figure(figsize=(9, 3 * len(curves)), layout="constrained")
    rows = figure.subplots(len(curves), len(_PANELS), squeeze=False)
    for (name, curve), row in zip(curves.items(), rows, strict=True):
        for (title, lines), axes in zip(_PANELS.items(), row, strict=True):
            axes.set(title=f"{name}: {title}", xlabel="Share of the training", xlim=(0, 1.02))
            for column, label in lines.items():
                if known := [(point["done"], point[column]) for point in curve if column in point]:
                    axes.plot(*zip(*known, strict=True), marker="o", label=label)
                    axes.legend()
    figure.savefig(folder / CHART)


def new_scorers(recipe: Recipe) -> dict[str, Scorer[Any]]:
    """Any teacher comes first. Made before any is fitted, so that a wrong option is found at once."""
    teacher = {} if recipe.teacher is None else {TEACHER: scorer_class("encoder")(**recipe.teacher)}
    return teacher | {name: scorer_class(name)(**options) for name, options in recipe.scorers.items()}


def tuning_places(corpus: Corpus, each: int = 1200) -> NDArray[np.intp]:
    """At most `each` held-out rows of a source, so that no source decides the calibration alone."""
    counts: Counter[str] = Counter()
    kept = []
    for index in np.random.default_rng(0).permutation(len(corpus.dev)):
        counts[source := corpus.dev_sources[index]] += 1
        if counts[source] <= each:
            kept.append(index)
    return np.array(kept)


def join_scorers(scorers: Mapping[str, Scorer[Any]], held_out: Rows, exit_below: float) -> TextModel:
    opinions = [scorer.score_heads(held_out.texts) for scorer in scorers.values()]
    first_stage, stacker = (Stacker.fit(some, held_out.targets) for some in (opinions[:1], opinions))
    return TextModel(scorers, first_stage, stacker, exit_below)


_UNFINISHED = "unfinished"


def require_place(out: Path) -> None:
    """Before the minutes of training, so that a wrong path costs nothing and overwrites nothing."""
    if out.resolve() == SHIPPED_MODEL.resolve():
        raise UpstanderError("That is the shipped model, which is read-only. Choose another --out.")
    try:
        names = {path.name for path in out.iterdir()} if out.exists() else set()
        if names - {_UNFINISHED} and not {MANIFEST, "ensemble.json"} <= names:
            raise UpstanderError(f"{out} holds other files than a text model. Choose a new or empty folder.")
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(out, error) from None


def train_model(
    scorers: Mapping[str, Scorer[Any]],
    corpus: Corpus,
    recipe: Recipe,
    out: Path,
    progress_of: Callable[[str], Progress],
) -> None:
    """A model that is already in `out` stays usable until the new one is whole."""
    work, held_out = out / _UNFINISHED, corpus.dev.take(tuning_places(corpus))
    fitted, curves = {}, {}
    try:
        for name, scorer in scorers.items():
            rows = corpus.lessons(name, recipe)
            if not len(rows):
                raise UpstanderError(
                    f"No row is left for the {name} to learn from. Give a source `emphasis.{name}`."
                )
            folder = work / f"{name}-{_fingerprint(scorer, rows)}"
            fitted[name], curves[name] = _fit(scorer, rows, held_out, folder, progress_of(name))
            if name == TEACHER:
                corpus = corpus.taught_by(fitted.pop(name), recipe, progress_of("teaching"))
        model = join_scorers(fitted, held_out, recipe.exit_below)
        draft = work / "model"
        shutil.rmtree(draft, ignore_errors=True)
        save_model(model, draft, _about(corpus, curves))
        write_curves(curves, draft)
        for path in sorted(filter(Path.is_file, draft.rglob("*")), key=lambda path: path.name == MANIFEST):
            place = out / path.relative_to(draft)
            place.parent.mkdir(exist_ok=True)
            path.replace(place)
        shutil.rmtree(work)
    except OSError as error:
        raise _unwritable(out, error) from None


def _fit(
    scorer: Scorer[Any], rows: Rows, held_out: Rows, folder: Path, progress: Progress
) -> tuple[Scorer[Any], Curve]:
    curve: Curve = []

    def watch(step: Step) -> None:
        if step.figures:
            curve.append({"done": step.done} | {name: float(value) for name, value in step.figures.items()})
        progress(step)

    finished = folder / "curve.json"
    if not finished.exists():
        folder.mkdir(parents=True, exist_ok=True)
        scorer.checkpoint = folder / "checkpoint.npz"
        scorer.fit(rows, held_out, watch).save(folder / "fitted")
        finished.write_text(json.dumps(curve), "utf-8")
    progress(Step(1))
    return type(scorer).load(folder / "fitted"), json.loads(finished.read_bytes())


def _fingerprint(scorer: Scorer[Any], rows: Rows) -> str:
    """Work is taken up again only with the same options and the same rows."""
    digest = hashlib.sha256("\0".join([scorer.options.model_dump_json(), *rows.texts]).encode())
    digest.update(rows.targets.tobytes() + rows.weights.tobytes())
    return digest.hexdigest()[:12]


def _about(corpus: Corpus, curves: Mapping[str, Curve]) -> dict[str, Any]:
    return {
        "sources": dict(sorted(Counter(corpus.train_sources).items())),
        "figures": {name: curve[-1] for name, curve in curves.items() if curve},
    }


def _unwritable(out: Path, error: OSError) -> UpstanderError:
    return UpstanderError(f"Cannot write to {out}: {error.strerror}. Mend that, or choose another --out.")

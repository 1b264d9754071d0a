"""A whole training run, which can be stopped and started again without losing what it has fitted."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from upstander.classifiers.manifest import MANIFEST
from upstander.classifiers.model import SHIPPED_MODEL, save_model
from upstander.classifiers.scorers.base import Progress, Rows, Scorer, Step
from upstander.classifiers.training.corpus import Corpus
from upstander.classifiers.training.curves import Curve, write_curves
from upstander.classifiers.training.ensemble import join_scorers, tuning_places
from upstander.classifiers.training.recipe import TEACHER, Recipe
from upstander.errors import UpstanderError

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

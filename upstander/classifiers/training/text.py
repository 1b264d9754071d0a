"""A whole training run, which can be stopped and started again without losing what it has fitted."""

import hashlib
import json
import os
import shutil
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from upstander.classifiers.onnx import import_keras
from upstander.classifiers.text.model import ENSEMBLE, SHIPPED_MODEL, TextModel, save_model
from upstander.classifiers.text.scorers import scorer_class
from upstander.classifiers.text.scorers.base import Floats, Progress, Rows, Scorer, Step
from upstander.classifiers.text.scorers.encoder import EncoderScorer
from upstander.classifiers.text.stacker import Stacker
from upstander.classifiers.training.corpus import Corpus
from upstander.classifiers.training.curves import Curve, write_curves
from upstander.classifiers.training.output import UNFINISHED, check_output_folder, publish, writing_to
from upstander.classifiers.training.recipe import FIRST_PHASE, SECOND_PHASE, TEACHER, Recipe
from upstander.errors import UpstanderError

_SCORED_AT_ONCE = 2000
_CHAT_CHARACTERS = 100


def new_scorers(recipe: Recipe) -> dict[str, Scorer[Any]]:
    """Makes everything that the recipe fits, before any is fitted, to find a wrong option at once."""
    scorers = {name: scorer_class(name)(**options) for name, options in recipe.scorers.items()}
    if recipe.teacher is not None:
        scorers[TEACHER] = EncoderScorer(**recipe.teacher)
    for phase, changes in ((FIRST_PHASE, recipe.first_phase), (SECOND_PHASE, recipe.second_phase)):
        if changes is not None:
            if "encoder" not in scorers:
                raise UpstanderError(
                    f"[{phase}] is a phase of the encoder. Add [scorers.encoder] to the recipe."
                )
            scorers[phase] = EncoderScorer(**recipe.scorers["encoder"] | changes)
    return scorers


def check_text_folder(out: Path) -> None:
    check_output_folder(out, SHIPPED_MODEL, "a text model", ENSEMBLE)


def train_model(
    scorers: Mapping[str, Scorer[Any]],
    corpus: Corpus,
    recipe: Recipe,
    out: Path,
    progress_of: Callable[[str], Progress],
    data: Mapping[str, str] | None = None,
) -> None:
    """Fits and saves a model. One that is already in `out` stays usable until the new one is whole.

    `data` names the files that were read, with their hashes, for the manifest.
    """
    run, fitted = _Run(out / UNFINISHED, corpus.dev, progress_of), {}
    first, *later = recipe.scorers
    with writing_to(out):
        start = None
        for name in (*corpus.phases, "encoder"):
            if isinstance(encoder := scorers.get(name), EncoderScorer):
                encoder.start = start
                if name in corpus.phases:
                    start = run.phase(name, encoder, corpus.phases[name])
        if TEACHER in scorers:
            teacher = run.fit(TEACHER, scorers[TEACHER], corpus.rows_for(TEACHER, recipe))
            corpus = replace(corpus, train=run.taught(corpus.train, teacher, corpus.taught_shares(recipe), 1))
        distils = recipe.distil and later
        for name in later if distils else recipe.scorers:
            fitted[name] = run.fit(name, scorers[name], corpus.rows_for(name, recipe))
        if distils:
            rows = corpus.rows_to_distil(first, recipe)
            rows = run.taught(rows, fitted[later[-1]], _to_distil(rows) * np.float32(recipe.distil))
            fitted = {first: run.fit(first, scorers[first], rows), **fitted}
        model = join_scorers(fitted, corpus.dev, recipe.exit_below)
        draft = run.folder / "model"
        shutil.rmtree(draft, ignore_errors=True)
        about = {
            "recipe": recipe.model_dump(exclude_defaults=True),
            "data": data or {},
            "sources": dict(sorted(Counter(corpus.train_sources).items())),
            "figures": {name: curve[-1] for name, curve in run.curves.items() if curve},
        }
        save_model(model, draft, about)
        write_curves(run.curves, draft)
        publish(draft, out)


def join_scorers(scorers: Mapping[str, Scorer[Any]], held_out: Rows, exit_below: float) -> TextModel:
    scores = [scorer.score_heads(held_out.texts) for scorer in scorers.values()]
    first_stage, stacker = (Stacker.fit(some, held_out.targets) for some in (scores[:1], scores))
    return TextModel(scorers, first_stage, stacker, exit_below)


@dataclass(slots=True)
class _Run:
    """Keeps each step's result in `folder`, under a hash of its inputs, and takes it from there if it can."""

    folder: Path
    held_out: Rows
    progress_of: Callable[[str], Progress]
    curves: dict[str, Curve] = field(default_factory=dict)
    _last: str = ""
    """The name of the last step's folder: whatever a step does may depend on the one before."""

    def phase(self, name: str, encoder: EncoderScorer, rows: Rows) -> Path:
        """Tunes the encoder, and returns the file of its weights."""

        def tune_into(folder: Path, progress: Progress) -> None:
            import_keras()
            from upstander.classifiers.training.encoder.fit import tune

            tuned = tune(encoder.options, rows, self.held_out, progress, encoder.checkpoint, encoder.start)
            tuned.save(folder / "weights")

        return self._once(name, encoder, rows, tune_into) / "weights"

    def fit(self, name: str, scorer: Scorer[Any], rows: Rows) -> Scorer[Any]:
        def fit_into(folder: Path, progress: Progress) -> None:
            scorer.fit(rows, self.held_out, progress).save(folder / "fitted")

        return type(scorer).load(self._once(name, scorer, rows, fit_into) / "fitted")

    def taught(self, rows: Rows, teacher: Scorer[Any], shares: Floats, heads: int | None = None) -> Rows:
        """Mixes the teacher's scores into the rows' first `heads` targets. It has all of an unknown one."""
        chosen, targets = np.flatnonzero(shares), rows.targets.copy()
        texts = rows.take(chosen).texts
        path = self.folder / self._last / f"scores-{_digest(texts)}.npy"
        if not path.exists():
            np.save(
                draft := path.with_suffix(".new.npy"), _scores(teacher, texts, self.progress_of("teaching"))
            )
            draft.replace(path)
        scores = np.load(path)[:, :heads]
        own = targets[chosen, : scores.shape[1]]
        mixed = own + shares[chosen, None] * (scores - own)
        targets[chosen, : scores.shape[1]] = np.where(np.isnan(own), scores, mixed)
        return replace(rows, targets=targets)

    def _once(
        self, name: str, scorer: Scorer[Any], rows: Rows, work: Callable[[Path, Progress], None]
    ) -> Path:
        if not len(rows):
            raise UpstanderError(
                f"No row is left for the {name} to learn from. Give a source `emphasis.{name}`."
            )
        inputs = [self._last, scorer.options.model_dump_json(), *rows.texts]
        self._last = f"{name}-{_digest(inputs, rows.targets.tobytes(), rows.weights.tobytes())}"
        folder, progress = self.folder / self._last, self.progress_of(name)
        points, finished = folder / "curve.jsonl", folder / "finished"

        def watch(step: Step) -> None:
            if step.figures:
                point = {"done": step.done} | {key: float(value) for key, value in step.figures.items()}
                with points.open("a", encoding="utf-8") as file:
                    print(json.dumps(point), file=file)
            progress(step)

        if not finished.exists():
            folder.mkdir(parents=True, exist_ok=True)
            points.touch()
            scorer.checkpoint = folder / "checkpoint.npz"
            work(folder, watch)
            finished.touch()
        progress(Step(1))
        curve = {point["done"]: point for point in map(json.loads, points.read_bytes().splitlines())}
        self.curves[name] = [curve[done] for done in sorted(curve)]
        return folder


def _to_distil(rows: Rows) -> Floats:
    """Marks the rows that are as short as chat and lack some target. Longer ones would take hours."""
    is_short = np.array([len(text) <= _CHAT_CHARACTERS for text in rows.texts])
    marks: Floats = (is_short & np.isnan(rows.targets).any(1)).astype(np.float32)
    return marks


def _scores(teacher: Scorer[Any], texts: Sequence[str], progress: Progress) -> Floats:
    parts = [teacher.score_heads([])]
    with ThreadPoolExecutor(os.process_cpu_count()) as threads:
        for part in threads.map(
            teacher.score_heads, batched(texts, _SCORED_AT_ONCE, strict=False), buffersize=8
        ):
            parts.append(part)
            progress(Step(sum(map(len, parts)) / len(texts)))
    return np.concatenate(parts)


def _digest(texts: Sequence[str], *arrays: bytes) -> str:
    return hashlib.sha256(b"\0".join([*map(str.encode, texts), *arrays])).hexdigest()[:12]

"""A text model on disk: a folder for each scorer, the stackers, and a manifest that vouches for them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from upstander.classifiers.manifest import checked_version, write_manifest
from upstander.classifiers.text.scorers import scorer_class
from upstander.classifiers.text.scorers.base import Scorer
from upstander.classifiers.text.stacker import Stacker
from upstander.errors import UpstanderError

SHIPPED_MODEL = Path(__file__).parents[1] / "models" / "text"
ENSEMBLE = "ensemble.json"


class DamagedModelError(UpstanderError):
    def __init__(self, folder: Path, fault: str) -> None:
        remedy = "Reinstall Upstander" if folder == SHIPPED_MODEL else "Restore it, or run `upstander train`"
        super().__init__(f"Cannot use the text model in {folder}: {fault}. {remedy}.")


@dataclass(frozen=True, slots=True)
class TextModel:
    scorers: Mapping[str, Scorer[Any]]
    """In order: the first reads every message."""
    first_stage: Stacker
    """Calibrates the first scorer alone."""
    stacker: Stacker
    exit_below: float
    version: str = "unsaved"


def save_model(model: TextModel, folder: Path, about: Mapping[str, Any]) -> None:
    """`about` goes into the manifest, for people to read: sources and figures."""
    for name, scorer in model.scorers.items():
        scorer.save(folder / name)
    ensemble = {
        "scorers": list(model.scorers),
        "exit_below": model.exit_below,
        "first_stage": model.first_stage.weights.round(5).tolist(),
        "stacker": model.stacker.weights.round(5).tolist(),
    }
    # With no line break in it, the file keeps its hash in a checkout that changes line endings.
    (folder / ENSEMBLE).write_text(json.dumps(ensemble), "utf-8")
    paths = [folder / ENSEMBLE, *(path for name in model.scorers for path in (folder / name).rglob("*"))]
    write_manifest(folder, paths, about)


def model_version(folder: Path | None) -> str:
    """Of the model in a folder, or else the shipped one, once its files are found to match the manifest."""
    return checked_version(folder or SHIPPED_MODEL, DamagedModelError)


def load_model(folder: Path) -> TextModel:
    version = model_version(folder)
    ensemble = json.loads((folder / ENSEMBLE).read_bytes())
    return TextModel(
        {name: scorer_class(name).load(folder / name) for name in ensemble["scorers"]},
        Stacker(np.array(ensemble["first_stage"])),
        Stacker(np.array(ensemble["stacker"])),
        ensemble["exit_below"],
        version,
    )

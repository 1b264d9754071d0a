"""A text model on disk: a folder for each scorer, the stackers, and a manifest that vouches for them."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from upstander.classifiers.scorers import scorer_class
from upstander.classifiers.scorers.base import Scorer
from upstander.classifiers.stacker import Stacker
from upstander.errors import UpstanderError

SHIPPED_MODEL = Path(__file__).parent / "models" / "text"
MANIFEST = "manifest.json"
_ENSEMBLE = "ensemble.json"
_FORMAT = 1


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
    (folder / _ENSEMBLE).write_text(json.dumps(ensemble), "utf-8")
    paths = [folder / _ENSEMBLE, *(path for name in model.scorers for path in (folder / name).rglob("*"))]
    files = {path.relative_to(folder).as_posix(): _hash(path) for path in sorted(paths) if path.is_file()}
    manifest = {"format": _FORMAT, "version": _version(files), "files": files, **about}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")


def model_version(folder: Path | None) -> str:
    """Of the model in a folder, or else the shipped one, once its files are found to match the manifest."""
    folder = folder or SHIPPED_MODEL
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != _FORMAT:
            raise DamagedModelError(folder, "another version of Upstander made it")
        for name, expected in manifest["files"].items():
            if _hash(folder / name) != expected:
                raise DamagedModelError(folder, f"{name} is damaged, as it does not match the manifest")
        if manifest["version"] != _version(manifest["files"]):
            raise DamagedModelError(folder, f"{MANIFEST} is damaged")
    except OSError as error:
        raise DamagedModelError(folder, f"{Path(error.filename).name}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise DamagedModelError(folder, f"{MANIFEST} is damaged") from None
    return str(manifest["version"])


def load_model(folder: Path) -> TextModel:
    version = model_version(folder)
    ensemble = json.loads((folder / _ENSEMBLE).read_bytes())
    return TextModel(
        {name: scorer_class(name).load(folder / name) for name in ensemble["scorers"]},
        Stacker(np.array(ensemble["first_stage"])),
        Stacker(np.array(ensemble["stacker"])),
        ensemble["exit_below"],
        version,
    )


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _version(files: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()[:12]

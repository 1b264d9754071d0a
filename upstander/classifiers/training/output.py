"""The folder that a training run writes to: checked first, and changed only when a model is whole."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from upstander.classifiers.manifest import MANIFEST
from upstander.errors import UpstanderError

UNFINISHED = "unfinished"
"""The subfolder that holds a run's work until it ends."""


def check_output_folder(out: Path, shipped: Path, kind: str, own_file: str) -> None:
    """Makes the folder, and refuses one that holds anything but a model of this kind, known by `own_file`."""
    if out.resolve() == shipped.resolve():
        raise UpstanderError("That is the shipped model, which is read-only. Choose another --out.")
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in out.iterdir()} - {UNFINISHED}
    if names and not {MANIFEST, own_file} <= names:
        raise UpstanderError(f"{out} holds other files than {kind}. Choose a new or empty folder.")


@contextmanager
def writing_to(out: Path) -> Iterator[None]:
    """Turns a failure to write into an error that names the folder."""
    try:
        yield
    except OSError as error:
        raise UpstanderError(
            f"Cannot write to {out}: {error.strerror}. Fix that, or choose another --out."
        ) from None


def publish(draft: Path, out: Path) -> None:
    """Moves a finished model into place, its manifest last, and deletes the run's other work."""
    for path in sorted(filter(Path.is_file, draft.rglob("*")), key=lambda path: path.name == MANIFEST):
        place = out / path.relative_to(draft)
        place.parent.mkdir(exist_ok=True)
        path.replace(place)
    shutil.rmtree(out / UNFINISHED)

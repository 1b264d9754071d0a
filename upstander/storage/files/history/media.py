"""The pictures that a chat export refers to."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from upstander.storage.files.text_file import is_file

_ENDINGS = (
    ".jpg",
    ".jpeg",
    ".jfif",
    ".png",
    ".apng",
    ".gif",
    ".webp",
    ".avif",
    ".bmp",
    ".mp4",
    ".webm",
    ".mov",
)


def is_picture(reference: str) -> bool:
    return reference.partition("?")[0].lower().endswith(_ENDINGS)


def find_pictures(folder: Path, references: Iterable[str]) -> tuple[tuple[Path, ...], int]:
    """The pictures that are in the export's folder, and how many are not.

    An export may come from anyone, so nothing is fetched and no path may lead out of its folder.
    """
    found = [_inside(folder, reference) for reference in dict.fromkeys(references)]
    return tuple(path for path in found if path), found.count(None)


def _inside(folder: Path, reference: str) -> Path | None:
    # Read as a Windows path, which may have either kind of slash.
    written = PureWindowsPath(reference)
    path = folder / written.as_posix()
    if written.anchor or not is_file(path):
        return None
    return path if path.resolve().is_relative_to(folder.resolve()) else None

"""The manifest that vouches for a model's files, and says where the model came from."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

MANIFEST = "manifest.json"
_FORMAT = 1


def write_manifest(folder: Path, paths: Iterable[Path], about: Mapping[str, Any]) -> None:
    """Writes the files' hashes and the version that they make. `about` holds sources and figures."""
    files = {path.relative_to(folder).as_posix(): _hash(path) for path in sorted(paths) if path.is_file()}
    manifest = {"format": _FORMAT, "version": _version(files), "files": files, **about}
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")


def checked_version(folder: Path, damaged: Callable[[Path, str], Exception]) -> str:
    """Checks the files against the manifest, and gives the version. `damaged` makes the error."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != _FORMAT:
            raise damaged(folder, "another version of Upstander made it")
        for name, expected in manifest["files"].items():
            if _hash(folder / name) != expected:
                raise damaged(folder, f"{name} is damaged, as it does not match the manifest")
        if manifest["version"] != _version(manifest["files"]):
            raise damaged(folder, f"{MANIFEST} is damaged")
    except OSError as error:
        raise damaged(folder, f"{Path(error.filename).name}: {error.strerror}") from None
    except ValueError, LookupError, TypeError, AttributeError:
        raise damaged(folder, f"{MANIFEST} is damaged") from None
    return str(manifest["version"])


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _version(files: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()[:12]

"""Writing a file all at once, so that a crash or a full disk leaves the old one as it was."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from upstander.errors import UpstanderError


class UnwritableFileError(UpstanderError):
    """A file could not be written."""


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Opens a file that takes the place of `path` if the block ends well.

    Only its owner can read it, since what is written here is tokens or members' messages.
    """
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device such as /dev/stdout is written to, never replaced.
            with path.open("wb") as device:
                yield device
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=".upstander-")
        draft = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(descriptor)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UnwritableFileError(
            f"Cannot write {path}: {error.strerror or error}. Fix that, or choose another place."
        ) from error

"""What runs in the image process. The parent imports this module too, so it imports the reader late."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from upstander.classifiers.images.limits import UnreadableImageError
from upstander.classifiers.images.memory import Heap
from upstander.domain.picture import Picture
from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.classifiers.images.reader import PictureReader


class ModelError(UnreadableImageError):
    """The fault lies with the models, so the file may be read once they are mended."""


def settle() -> None:
    """Keep to one core, give way to text, and never outlive the bot."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1")
    if sys.platform != "win32":
        os.nice(10)
    with suppress(OSError):
        # If the machine runs out of memory, Linux is to end this process and not the bot.
        Path("/proc/self/oom_score_adj").write_text("1000")
    # Decoders print their complaints, which may quote the file.
    warnings.simplefilter("ignore")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def read(model: Path, data: bytes, cpu_seconds: float) -> Picture:
    try:
        reader = _reader(model)
    except UpstanderError as error:
        raise ModelError(str(error)) from None
    except Exception as error:
        raise ModelError(f"The image models could not be loaded: {error}") from None
    try:
        with _heap().in_use(), _cpu_limit(cpu_seconds):
            return reader.read(data)
    except UpstanderError:
        raise
    except Exception as error:
        raise UnreadableImageError(f"Reading the picture failed ({type(error).__name__}).") from None


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


@cache
def _reader(model: Path) -> "PictureReader":
    from upstander.classifiers.images.reader import PictureReader

    reader = PictureReader(model)
    _heap().give_back()
    return reader


_heap = cache(Heap)


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    """Have the kernel end this process, which works even inside a decoder's loop."""
    if sys.platform == "win32":
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)

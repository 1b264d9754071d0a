"""The image process: `python -m upstander.classifiers.images.child MODEL CPU_SECONDS`.

It ends when its input closes, and so never outlives the bot.
"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, TYPE_CHECKING

import msgspec

from upstander.classifiers.images.decoding import Frames, decode
from upstander.classifiers.images.memory import Heap
from upstander.classifiers.images.pipe import MAKING_ROOM, Answer, receive, send
from upstander.errors import UpstanderError
from upstander.processes import exit_after, lower_priority

if TYPE_CHECKING:
    from upstander.classifiers.images.reader import PictureReader


def main() -> None:
    _give_way()
    # Decoders print their complaints, which must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    files: SimpleQueue[bytes] = SimpleQueue()
    exit_after(partial(_listen, os.fdopen(os.dup(0), "rb"), answers, files))
    child = _Child(Path(sys.argv[1]), float(sys.argv[2]))
    while True:
        send(answers, msgspec.msgpack.encode(child.answer(files.get())))


class _Child:
    def __init__(self, model: Path, cpu_seconds: float) -> None:
        self._model, self._cpu_seconds = model, cpu_seconds
        self._heap = Heap()
        self._reader: PictureReader | None = None

    def answer(self, data: bytes) -> Answer:
        try:
            with self._heap.in_use(), _cpu_limit(self._cpu_seconds):
                return self._read(decode(data, self._make_room))
        except UpstanderError as error:
            return Answer(str(error))
        except Exception as error:
            return Answer(f"Reading the picture failed ({type(error).__name__}).")

    def _read(self, frames: Frames) -> Answer:
        try:
            self._reader = self._reader or self._load()
        except UpstanderError as error:
            return Answer(str(error), final=False)
        except Exception as error:
            return Answer(f"The image models could not be loaded: {error}", final=False)
        return Answer(self._reader.read(frames))

    def _load(self) -> PictureReader:
        self._heap.give_back()
        from upstander.classifiers.images.reader import PictureReader

        reader = PictureReader(self._model)
        self._heap.give_back()
        return reader

    def _make_room(self) -> None:
        """Ends a child that has loaded the networks: a new one decodes first, so the two never add up."""
        if self._reader:
            os._exit(MAKING_ROOM)


def _give_way() -> None:
    # A signal to the bot's whole group is the bot's to act on, and it finishes the picture in hand first.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_IGN)
    lower_priority()
    with suppress(OSError):
        # If the machine runs out of memory, Linux is to end this process and not the bot.
        Path("/proc/self/oom_score_adj").write_text("1000")


def _listen(orders: IO[bytes], answers: IO[bytes], files: SimpleQueue[bytes]) -> None:
    while True:
        data = receive(orders)
        send(answers, b"")
        files.put(data)
        del data


@contextmanager
def _cpu_limit(seconds: float) -> Iterator[None]:
    """Have the kernel end this process, which works even inside a decoder's loop."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    main()

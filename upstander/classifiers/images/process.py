"""Pictures are read in a child process, which a bad file can crash or stall at no cost to the bot."""

import hashlib
import signal
import sys
import threading
from collections import OrderedDict
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.context import SpawnContext, SpawnProcess
from pathlib import Path
from types import ModuleType
from typing import Self

from pebble import ProcessExpired, ProcessPool

from upstander.classifiers.images import child, limits
from upstander.classifiers.images.limits import UnreadableImageError
from upstander.domain.picture import Picture

SHIPPED_MODEL = Path(__file__).parents[1] / "models" / "image"
_CLOSED = "Upstander was stopping, so the picture was not read."


class _Process(SpawnProcess):
    def start(self) -> None:
        # A spawned child first runs its parent's main script. That of a bot which has us as a plugin
        # often has no `__main__` guard, and would log in a second time.
        main = sys.modules["__main__"]
        sys.modules["__main__"] = ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = main


class _Context(SpawnContext):
    Process = _Process


class ImageProcess:
    """Reads one file at a time, in the order given. The child starts with the first."""

    def __init__(self, model: Path = SHIPPED_MODEL) -> None:
        self._model = model
        # Files wait here and not in the pool, so that one crash costs one file.
        self._queue = ThreadPoolExecutor(1, thread_name_prefix="images")
        self._lock = threading.Lock()
        self._pool: ProcessPool | None = None
        self._closed = False
        self._remembered: OrderedDict[bytes, Picture | str] = OrderedDict()

    def read(self, data: bytes) -> Future[Picture]:
        """The picture in a file. Whatever is wrong with it arrives as the future's `UnreadableImageError`."""
        answer: Future[Picture] = Future()
        try:
            limits.check_bytes(len(data))
            key = hashlib.sha256(data).digest()
            if picture := self._recall(key):
                answer.set_result(picture)
                return answer
            with self._lock:
                self._check_open()
                return self._queue.submit(self._read, key, data)
        except UnreadableImageError as error:
            answer.set_exception(error)
            return answer

    def read_file(self, path: Path) -> Picture:
        """Like `read`, for a file on disk, and waiting for the answer."""
        try:
            with path.open("rb") as file:
                data = file.read(limits.MAX_BYTES + 1)
        except OSError as error:
            raise UnreadableImageError(f"{error.strerror}. Check the path.") from None
        return self.read(data).result()

    def close(self) -> None:
        """End the child now. Files that are still waiting fail."""
        with self._lock:
            self._closed = True
        self._stop_child()
        self._queue.shutdown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, key: bytes, data: bytes) -> Picture:
        # The same file may have been ahead of this one in the queue.
        if picture := self._recall(key):
            return picture
        try:
            picture = self._ask_child(data)
        except child.ModelError:
            raise
        except UnreadableImageError as error:
            self._remember(key, str(error))
            raise
        except ProcessExpired as error:
            if sys.platform != "win32" and error.exitcode == -signal.SIGPROF:
                message = f"Reading the file took more than the limit of {limits.MAX_CPU_SECONDS} seconds."
                self._remember(key, message)
                raise UnreadableImageError(message) from None
            # Not remembered, since a shortage of memory may have ended the child, and not this file.
            raise UnreadableImageError("The image process crashed while it read the file.") from None
        except TimeoutError:
            raise UnreadableImageError(
                "The image process stopped answering while it read the file."
            ) from None
        except BrokenProcessPool:
            raise UnreadableImageError("The image process ended before it could read the file.") from None
        self._remember(key, picture)
        return picture

    def _ask_child(self, data: bytes) -> Picture:
        # The child may have died just before it was given this file.
        with suppress(BrokenProcessPool):
            return self._ask_pool(data)
        return self._ask_pool(data)

    def _ask_pool(self, data: bytes) -> Picture:
        with self._lock:
            self._check_open()
            # Pebble gives a pool up when its child dies while idle.
            if self._pool is None or not self._pool.active:
                self._pool = ProcessPool(1, initializer=child.settle, context=_Context())
            answer: Future[Picture] = self._pool.schedule(
                child.read, (self._model, data, limits.MAX_CPU_SECONDS), timeout=limits.MAX_WAIT_SECONDS
            )
        # A stopped pool leaves its futures unanswered.
        answered = threading.Event()
        answer.add_done_callback(lambda _: answered.set())
        while not answered.wait(0.1):
            self._check_open()
        return answer.result()

    def _check_open(self) -> None:
        if self._closed:
            raise UnreadableImageError(_CLOSED)

    def _stop_child(self) -> None:
        if self._pool is not None:
            self._pool.stop()  # type: ignore[no-untyped-call]
            self._pool.join()

    def _recall(self, key: bytes) -> Picture | None:
        with self._lock:
            outcome = self._remembered.get(key)
            if outcome is not None:
                self._remembered.move_to_end(key)
        if isinstance(outcome, str):
            raise UnreadableImageError(outcome)
        return outcome

    def _remember(self, key: bytes, outcome: Picture | str) -> None:
        with self._lock:
            self._remembered[key] = outcome
            if len(self._remembered) > limits.REMEMBERED_FILES:
                self._remembered.popitem(last=False)

"""Pictures are read in a child process, which a bad file can crash or stall at no cost to the bot."""

import hashlib
import signal
import subprocess
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec
from cachetools import LRUCache

from upstander.classifiers.images import limits
from upstander.classifiers.images.limits import UnreadableImageError
from upstander.classifiers.images.memory import TUNABLES
from upstander.classifiers.images.pipe import MAKING_ROOM, Answer, receive, send
from upstander.domain.picture import Picture
from upstander.processes import child_command, child_environment

SHIPPED_MODEL = Path(__file__).parents[1] / "models" / "image"


class ImageProcess:
    """Reads one file at a time, in the order given. The child starts with the first."""

    def __init__(self, model: Path = SHIPPED_MODEL) -> None:
        self._model = model
        # Files wait here and not in the child, so that one crash costs one file.
        self._queue = ThreadPoolExecutor(1, thread_name_prefix="images")
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._remembered: LRUCache[bytes, Picture | str] = LRUCache(limits.REMEMBERED_FILES)

    def read(self, data: bytes) -> Future[Picture]:
        """Queues a file to be read. Whatever is wrong with it is the future's `UnreadableImageError`."""
        answer: Future[Picture] = Future()
        try:
            limits.check_bytes(len(data))
            key = hashlib.sha256(data).digest()
            if outcome := self._recall(key):
                answer.set_result(_picture(outcome))
                return answer
            with self._lock:
                self._check_open()
                return self._queue.submit(self._read, key, data)
        except UnreadableImageError as error:
            answer.set_exception(error)
            return answer

    def read_file(self, path: Path) -> Picture:
        """Reads a file from disk, and waits for the answer."""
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
            if self._child:
                self._child.kill()
        self._queue.shutdown()
        self._end_child()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read(self, key: bytes, data: bytes) -> Picture:
        # The same file may have been ahead of this one in the queue.
        if outcome := self._recall(key):
            return _picture(outcome)
        if not (answer := self._ask(data) or self._ask(data)):
            raise UnreadableImageError("The image process ended before it could read the file.")
        if answer.final:
            self._remember(key, answer.outcome)
        return _picture(answer.outcome)

    def _ask(self, data: bytes) -> Answer | None:
        """Has the child read a file. None if it had died beforehand, or has made way for a new one."""
        with self._lock:
            self._check_open()
            child = self._child = self._child or _start(self._model)
        assert child.stdin and child.stdout
        patience = threading.Timer(limits.MAX_WAIT_SECONDS, child.kill)
        patience.start()
        taken = False
        try:
            send(child.stdin, data)
            taken = receive(child.stdout) == b""
            return msgspec.msgpack.decode(receive(child.stdout), type=Answer)
        except OSError, msgspec.DecodeError:
            self._end_child()
        finally:
            patience.cancel()
        self._check_open()
        if not taken or child.returncode == MAKING_ROOM:
            return None
        if child.returncode == -signal.SIGPROF:
            return Answer(f"Reading the file took more than the limit of {limits.MAX_CPU_SECONDS} seconds.")
        # A shortage of memory may have ended the child, and not this file.
        return Answer("The image process crashed or stalled while it read the file.", final=False)

    def _check_open(self) -> None:
        if self._closed:
            raise UnreadableImageError("Upstander was stopping, so the picture was not read.")

    def _end_child(self) -> None:
        with self._lock:
            child, self._child = self._child, None
        if child:
            # Leaving the block closes its pipes and waits for it.
            with suppress(OSError), child:
                child.kill()

    def _recall(self, key: bytes) -> Picture | str | None:
        with self._lock:
            return self._remembered.get(key)

    def _remember(self, key: bytes, outcome: Picture | str) -> None:
        with self._lock:
            self._remembered[key] = outcome


def _start(model: Path) -> subprocess.Popen[bytes]:
    """Starts the child. It opens strangers' files, so what it prints is thrown away."""
    try:
        return subprocess.Popen(
            child_command(f"{__package__}.child", model, limits.MAX_CPU_SECONDS),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=child_environment() | TUNABLES,
        )
    except OSError as error:
        raise UnreadableImageError(f"The image process could not be started: {error.strerror}.") from None


def _picture(outcome: Picture | str) -> Picture:
    if isinstance(outcome, str):
        raise UnreadableImageError(outcome)
    return outcome

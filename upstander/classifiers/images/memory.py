"""When the image process keeps freed memory, and when it gives it back.

Left alone, the GNU C library does the worst of both: it returns and regains the networks' buffers for every
line, which takes a quarter of the time, and still holds 100 MB while idle. Elsewhere this does nothing.
"""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_IDLE_SECONDS = 1
# The library reads these from the environment as a process starts. Its caches of small blocks would pin the
# scraps beside each freed buffer, so that the next one would not fit in its place: 28 MB more in all.
_SETTINGS = {"mmap_threshold": 32 * 2**20, "trim_threshold": 128 * 2**20, "tcache_count": 0, "mxfast": 0}
TUNABLES = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _SETTINGS.items())}


class Heap:
    def __init__(self) -> None:
        library = ctypes.CDLL(None) if sys.platform == "linux" else None
        self._trim = getattr(library, "malloc_trim", lambda _: None)
        self._timer: threading.Timer | None = None

    def give_back(self) -> None:
        self._trim(0)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps freed memory during the block, and gives it back soon after, unless another has begun."""
        if self._timer:
            self._timer.cancel()
        try:
            yield
        finally:
            self._timer = threading.Timer(_IDLE_SECONDS, self.give_back)
            self._timer.daemon = True
            self._timer.start()

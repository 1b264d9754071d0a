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
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


class Heap:
    def __init__(self) -> None:
        library = ctypes.CDLL(None) if sys.platform == "linux" else None
        self._trim = getattr(library, "malloc_trim", lambda _: None)
        self._timer: threading.Timer | None = None
        if option := getattr(library, "mallopt", None):
            option(_M_MMAP_THRESHOLD, 32 * 2**20)
            option(_M_TRIM_THRESHOLD, 128 * 2**20)

    def give_back(self) -> None:
        self._trim(0)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Memory is given back soon after the block, unless another has begun."""
        if self._timer:
            self._timer.cancel()
        try:
            yield
        finally:
            self._timer = threading.Timer(_IDLE_SECONDS, self.give_back)
            self._timer.daemon = True
            self._timer.start()

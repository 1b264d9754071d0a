"""Keeping a child process from slowing moderation."""

import os
import sys

_ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
# On a full core it gets a tenth of the time, which is still enough to finish.
_NICENESS = 10


def lower_priority() -> None:
    """Call it before NumPy is imported, which is when its threads are counted."""
    os.environ.update(_ONE_CORE)
    if sys.platform != "win32":
        os.nice(_NICENESS)

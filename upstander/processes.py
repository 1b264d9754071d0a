"""Child processes. Each starts without the bot's secrets, uses one core, and never outlives the bot."""

import os
import sys
import threading
from collections.abc import Callable

from upstander.config.sources import PREFIX

_ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"}
# On a full core it gets a tenth of the time, which is still enough to finish.
_NICENESS = 10


def child_command(module: str, *arguments: object) -> list[str]:
    """Runs a module in this interpreter, without the working folder on its path."""
    return [sys.executable, "-P", "-m", module, *map(str, arguments)]


def child_environment() -> dict[str, str]:
    """This process's environment without its settings, among which are the tokens and the key."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    return inherited | _ONE_CORE | {"PYTHONPATH": os.pathsep.join(sys.path)}


def lower_priority() -> None:
    """Makes the calling process give way to the bot."""
    os.nice(_NICENESS)


def exit_after(listen: Callable[[], object]) -> None:
    """Reads the bot's input in the background, and ends this process as soon as `listen` ends."""

    def run() -> None:
        try:
            listen()
        finally:
            os._exit(1)

    threading.Thread(target=run, daemon=True).start()

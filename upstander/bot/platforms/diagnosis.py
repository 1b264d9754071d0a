"""One line of what `upstander doctor` finds. It imports nothing heavy, so that `--help` stays quick."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Diagnosis:
    subject: str
    healthy: bool
    detail: str
    """What was found and, if it is wrong, how to mend it."""

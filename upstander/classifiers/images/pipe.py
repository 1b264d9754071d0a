"""What the bot and its image process say to each other.

The bot sends a file. The child sends an empty message to show that it has it, and then its answer.
"""

from dataclasses import dataclass
from typing import IO

from upstander.domain.picture import Picture

# The exit status of a child that leaves a file to a new one, which has more room for it.
MAKING_ROOM = 75
_LENGTH_BYTES = 4


@dataclass(frozen=True, slots=True)
class Answer:
    outcome: Picture | str
    """Or why there is none."""
    final: bool = True
    """False where the fault is not the file's, so that it may be read another time."""


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    return _exactly(pipe, int.from_bytes(_exactly(pipe, _LENGTH_BYTES)))


def _exactly(pipe: IO[bytes], count: int) -> bytes:
    if len(data := pipe.read(count)) < count:
        raise BrokenPipeError
    return data

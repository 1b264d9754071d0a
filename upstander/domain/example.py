"""A labelled text or image, to train on or to measure with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True, slots=True)
class Example:
    text: str
    abusive: bool | None
    """None where the file labels something else, such as sentiment."""
    image: Path | None = None
    source: str = ""
    """The name of the file it came from, without its endings."""
    split: str = ""
    lang: str = ""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """The row's other columns, such as `categories`, `score`, `group` and `sentiment`."""

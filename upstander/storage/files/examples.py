"""Labelled examples from files."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from upstander.domain.example import Example


def read_examples(path: Path) -> Iterator[Example]:
    """The examples in a file, or in every data file directly inside a folder, by name."""
    for file in sorted(path.glob("*.jsonl*")) if path.is_dir() else [path]:
        source = file.name.split(".")[0]
        if source == "labels":
            source = file.resolve().parent.name
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8-sig") as lines:
            for line in lines:
                row = json.loads(line)
                label, image = row.pop("label", None), row.pop("image", None)
                yield Example(
                    text=row.pop("text", ""),
                    abusive=None if label is None else bool(label),
                    image=file.parent / image if image else None,
                    source=source,
                    split=row.pop("split", ""),
                    lang=row.pop("lang", ""),
                    extra=row,
                )

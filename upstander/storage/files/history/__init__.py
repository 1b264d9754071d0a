"""A chat's history, read from an export or a table one message at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path

from upstander.storage.files.history.entry import HistoryEntry
from upstander.storage.files.history.exports import is_export, read_export
from upstander.storage.files.history.tables import read_table
from upstander.storage.files.table import data_files
from upstander.storage.files.text_file import is_file, open_text

__all__ = ["HistoryEntry", "read_history"]

_PROGRESS_EVERY = 100


def read_history(
    path: Path, on_progress: Callable[[int, int], object] | None = None
) -> Iterator[HistoryEntry]:
    """The messages in a file, or in each export in a folder, in the order they are written.

    `on_progress` hears how many bytes have been read, and how many there are in all (0 for a pipe).
    """
    sizes = {source: source.stat().st_size if is_file(source) else 0 for source in data_files(path)}
    done, total = 0, sum(sizes.values())
    for source, size in sizes.items():
        with open_text(source) as file:
            for count, entry in enumerate(read_export(file) if is_export(file) else read_table(file)):
                if on_progress and count % _PROGRESS_EVERY == 0:
                    on_progress(done + file.bytes_read, total)
                yield entry
        done += size
        if on_progress:
            on_progress(done, total)

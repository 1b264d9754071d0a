"""A chat's history, read from an export or a table one message at a time."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from upstander.files.exports.documents import is_export, read_export
from upstander.files.exports.entry import HistoryEntry
from upstander.files.exports.folders import history_files
from upstander.files.exports.tables import read_table
from upstander.files.exports.transcripts import is_transcript, read_transcript
from upstander.files.exports.unsupported import refuse_unsupported_file
from upstander.files.text import TextFile, UnreadableFileError, open_text

__all__ = ["HistoryEntry", "read_history"]

log = logging.getLogger(__name__)

_PROGRESS_EVERY = 100
_ALL_EMPTY = (
    "every message is empty, so there was nothing to judge. If DiscordChatExporter made this with a bot's "
    "token, switch on that bot's Message Content Intent and export again"
)


def read_history(
    path: Path, on_progress: Callable[[int, int], object] | None = None
) -> Iterator[HistoryEntry]:
    """The messages in a file, or in each export in a folder, in the order they are written.

    `on_progress` hears how many bytes have been read, and how many there are in all (0 for a pipe).
    """
    found = history_files(path)
    if left_out := found.left_out:
        more = f" and {len(left_out) - 1} more" if left_out[1:] else ""
        first = left_out[0].relative_to(path)
        cause = f"left out {first}{more}. Name such a file, or its folder, to have it read"
        log.warning("%s", UnreadableFileError(path, None, cause))
    sizes = {source: source.stat().st_size if source.is_file() else 0 for source in found.read}
    done, total = 0, sum(sizes.values())
    for source, size in sizes.items():
        count, has_content = 0, False
        with open_text(source) as file:
            for entry in _entries(file):
                if on_progress and count % _PROGRESS_EVERY == 0:
                    on_progress(done + file.bytes_read, total)
                count, has_content = (
                    count + 1,
                    has_content or bool(entry.text or entry.images or entry.missing_images),
                )
                yield entry
        if count and not has_content:
            log.warning("%s", UnreadableFileError(source, None, _ALL_EMPTY))
        done += size
        if on_progress:
            on_progress(done, total)


def _entries(file: TextFile) -> Iterator[HistoryEntry]:
    refuse_unsupported_file(file)
    if is_export(file):
        return read_export(file)
    return read_transcript(file) if is_transcript(file) else read_table(file)

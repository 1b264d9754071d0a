"""A text file being read: UTF-8, gzipped or not, with its line number at hand for errors."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from upstander.errors import UpstanderError

# The longest line, cell or message, in characters. It bounds memory, whatever a file unpacks to.
MAX_RECORD = 5_000_000
TOO_LONG = f"this runs past the limit of {MAX_RECORD:,} characters. Shorten it or remove it"
CHUNK = 1 << 16


class UnreadableFileError(UpstanderError):
    """A file cannot be read, or could be read in more than one way."""

    def __init__(self, path: Path, line: int | None, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}." if line else f"{path}: {cause}.")


def ending(path: Path) -> str:
    """What a file's name says of its format: `.csv` for `Chat.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def quoted(value: object) -> str:
    """A value from a file, short and inert enough for an error message."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:57]}..."


class TextFile:
    def __init__(self, path: Path, stored: io.BufferedReader) -> None:
        self.path = path
        self.line = 0
        """The number of the line that was read last."""
        self._at_line_start = True
        self._stored = stored
        content = io.BufferedReader(gzip.GzipFile(fileobj=stored) if is_gzipped(path) else stored, CHUNK)
        self.head = content.peek(CHUNK).decode("utf-8-sig", "ignore").lstrip()
        """How the file starts, seen without using it up, since it may be a pipe."""
        self._text = io.TextIOWrapper(content, encoding="utf-8-sig", newline="")

    @property
    def bytes_read(self) -> int:
        return self._stored.tell() if self._stored.seekable() else 0

    def lines(self) -> Iterator[str]:
        while line := self.read_line(MAX_RECORD + 1):
            if len(line) > MAX_RECORD:
                raise self.error(TOO_LONG)
            yield line

    def read_line(self, most: int) -> str:
        """The next line with its end, or as much of it as is allowed."""
        try:
            piece = self._text.readline(most)
        except UnicodeDecodeError as error:
            line = self.line + self._at_line_start + error.object.count(b"\n", 0, error.start)
            cause = 'this is not UTF-8 text. Save the file as UTF-8 (in Excel, "CSV UTF-8")'
            raise UnreadableFileError(self.path, line, cause) from None
        if piece:
            self.line += self._at_line_start
            self._at_line_start = piece[-1] in "\r\n"
        return piece

    def error(self, cause: str) -> UnreadableFileError:
        return UnreadableFileError(self.path, self.line, cause)

    def close(self) -> None:
        self._text.close()


@contextmanager
def open_text(path: Path) -> Iterator[TextFile]:
    try:
        with path.open("rb") as stored, closing(TextFile(path, stored)) as file:
            yield file
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise UnreadableFileError(
            path, None, "this is not a whole gzip file. Copy or pack it again"
        ) from None
    except OSError as error:
        raise UnreadableFileError(path, None, f"{error.strerror}. Check the path") from None

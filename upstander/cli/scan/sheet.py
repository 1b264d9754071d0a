"""The CSV that a moderator marks up in a spreadsheet, and `labels import` reads back."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from upstander.cli.scan.replay import AssessedEntry
from upstander.config.atomic import UnwritableFileError
from upstander.files.table import DELIMITED, read_rows
from upstander.files.text import UnreadableFileError, ending, open_text
from upstander.files.writing import csv_writer

# Training takes a plain `score` column for the share of people who found a text abusive, which ours is not.
COLUMNS = (
    "label",
    "text",
    "image",
    "bot_score",
    "bot_decision",
    "bot_category",
    "id",
    "author",
    "author_id",
    "channel",
    "sent_at",
)


@contextmanager
def marking_sheet(path: Path) -> Iterator[Callable[[AssessedEntry], None]]:
    """A function that writes a message's rows: its words and each picture are labelled apart."""
    if ending(path) not in DELIMITED:
        raise UnwritableFileError(f"End the name of {path} in .csv or .tsv, so that it can be read back.")
    if _is_marked_up(path):
        raise UnwritableFileError(
            f"{path} holds labels, which would be lost. Give the new sheet another name."
        )
    folder = path.absolute().parent

    def write(judged: AssessedEntry) -> None:
        entry, assessment = judged.entry, judged.assessment
        about = {
            "id": entry.id,
            "author": entry.author.name,
            # A spreadsheet would round a bare Discord id, and erasure could then not reach the label.
            "author_id": f"#{entry.author.id}" if entry.author.id.isdigit() else entry.author.id,
            "channel": entry.channel.name,
            "sent_at": entry.sent_at,
        }
        files = {(one.features, one.words): file for file, one in judged.pictures.items()}
        for finding in assessment.findings:
            if picture := finding.picture:
                content = {
                    "image": Path(os.path.relpath(files[picture.features, picture.words], folder)).as_posix()
                }
            elif finding.text.strip():
                content = {"text": finding.text}
            else:
                continue
            decision = assessment.decision if finding is assessment.worst else assessment.decision_on(finding)
            category = "" if decision == "allow" else finding.category
            verdict = {
                "bot_score": round(finding.score, 3),
                "bot_decision": decision,
                "bot_category": category,
            }
            write_row(about | content | verdict)

    with csv_writer(path, COLUMNS) as write_row:
        yield write


def _is_marked_up(path: Path) -> bool:
    if path.is_file():
        with suppress(UnreadableFileError), open_text(path) as file:
            return any(row.text("label").strip() for row in read_rows(file))
    return False

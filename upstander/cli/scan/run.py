"""A scan from start to end: read, replay, and write each output as the verdicts come."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from rich.progress import Progress, TextColumn

from upstander.admin.pages import render
from upstander.cli.output import console, print_json, stderr, verdict_record
from upstander.cli.scan.case_finder import case_record
from upstander.cli.scan.findings import Findings, OnCase
from upstander.cli.scan.replay import AssessedEntry, replaying
from upstander.cli.scan.sheet import marking_sheet
from upstander.cli.scan.summary import show_summary
from upstander.config.atomic import replacing
from upstander.config.settings import load_settings
from upstander.errors import UpstanderError
from upstander.files.exports import HistoryEntry, read_history
from upstander.files.writing import require_apart


def run_scan(
    file: Path,
    *,
    as_json: bool,
    page: Path | None,
    sheet: Path | None,
    community: str | None,
    split: str | None,
    cases: Path | None = None,
) -> None:
    outputs = [path for path in (page, sheet, cases) if path]
    require_apart([file], outputs)
    findings = Findings(file.resolve().name, community)
    with ExitStack() as stack:
        # Opened first, so that a place that cannot be written is known before the wait and not after.
        page_file = page and stack.enter_context(replacing(page))
        write_rows = sheet and stack.enter_context(marking_sheet(sheet))
        write_case = stack.enter_context(_case_lines(cases)) if cases else None
        replay = stack.enter_context(replaying(load_settings(), community, every_case=bool(cases)))
        with _progress(findings, hidden=as_json and console.is_terminal) as stage:
            for judged in replay.assess(_in_split(read_history(file, stage("Scanning")), split)):
                findings.add(judged)
                if as_json:
                    print_json(_record(judged))
                if write_rows:
                    write_rows(judged)
            findings.close(replay.case_finder, stage("Following conversations"), write_case)
        if split is not None and not findings.messages:
            raise UpstanderError(f"No row of {file} has {split!r} in a split column. Leave out --split.")
        if page_file:
            page_file.write(render("scan.html", scan=findings).encode(errors="replace"))
    if not as_json:
        show_summary(findings)
    for caveat in findings.caveats:
        stderr.print(caveat, style="yellow", soft_wrap=True)
    for path in outputs:
        stderr.print(f"Wrote {path}", soft_wrap=True)


def _in_split(entries: Iterator[HistoryEntry], split: str | None) -> Iterator[HistoryEntry]:
    return entries if split is None else (entry for entry in entries if entry.split == split.lower())


def _record(judged: AssessedEntry) -> dict[str, Any]:
    assessment = judged.assessment
    unread = {"unread": assessment.unread} if assessment.unread else {}
    return verdict_record(judged.entry.id, assessment.verdict, assessment.decision) | unread


@contextmanager
def _case_lines(path: Path) -> Iterator[OnCase]:
    with replacing(path) as file:
        yield lambda case, evidence: file.write(f"{json.dumps(case_record(case, evidence))}\n".encode())


@contextmanager
def _progress(findings: Findings, hidden: bool) -> Iterator[Callable[[str], Callable[[int, int], None]]]:
    """Gives, for the name of a stage, a function that hears how far it has come."""
    with Progress(
        *Progress.get_default_columns(),
        TextColumn("{task.fields[findings].messages:,} messages"),
        console=stderr,
        transient=True,
        redirect_stdout=False,
        disable=hidden or not stderr.is_terminal,
    ) as bar:

        def stage(name: str) -> Callable[[int, int], None]:
            task = bar.add_task(name, total=None, findings=findings)
            return lambda done, total: bar.update(task, completed=done, total=total or None)

        yield stage

"""`upstander check`: one verdict, with its reasons."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.classifiers.classifier import Classifier
    from upstander.domain.picture import Picture
    from upstander.domain.verdict import Verdict

_MEANINGS = {
    "allow": "left alone",
    "review": "put before moderators",
    "remove": "put before moderators, and removed in enforce mode",
}
_BAR_WIDTH = 20


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: "Verdict"
    driving_words: list[str]
    picture: "Picture | None"


def check(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="TEXT", help="The message, or - to read it from standard input."),
    ] = None,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A picture, GIF or short video. TEXT is its caption.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the verdict as a line of JSON.")] = False,
) -> None:
    """Judge one message or picture, and say why."""
    if words is None and image is None:
        raise UpstanderError('There is nothing to check. Try: upstander check "a message", or --image FILE.')

    from upstander.classifiers.classifier import Classifier
    from upstander.config.settings import load_settings

    settings = load_settings()
    text = _standard_input() if words == ["-"] else " ".join(words or ())
    picture = _read_picture(image, settings.image_model) if image else None
    finding = _judge(Classifier.load(settings.model), text, picture)
    if as_json:
        _print_line(finding)
    else:
        show(finding)


def _standard_input() -> str:
    from upstander.classifiers.classifier import MAX_CHARACTERS

    try:
        with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as stream:
            text = stream.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise UpstanderError("Standard input is not UTF-8 text. For a picture, use --image FILE.") from None
    if len(text) > MAX_CHARACTERS:
        raise UpstanderError(
            f"Standard input is past the limit of {MAX_CHARACTERS:,} characters for one message. "
            "For many messages, use upstander scan."
        )
    return text.removesuffix("\n")


def _read_picture(path: Path, model: Path | None) -> "Picture":
    from upstander.classifiers.images.limits import UnreadableImageError
    from upstander.classifiers.images.process import SHIPPED_MODEL, ImageProcess

    try:
        with ImageProcess(model or SHIPPED_MODEL) as process:
            return process.read_file(path)
    except UnreadableImageError as error:
        raise UnreadableImageError(f"{path}: {error}") from None


def _judge(classifier: "Classifier", text: str, picture: "Picture | None") -> Finding:
    """A picture and its caption are judged apart, and the worse one decides."""
    (verdict,) = classifier.classify([text])
    if picture:
        from upstander.classifiers.images.verdict import judge_pictures, passages

        (of_picture,) = judge_pictures(classifier, [picture])
        concern = max(verdict.concern, of_picture.concern)
        if of_picture.score >= verdict.score:
            verdict = of_picture
            text = max(
                passages(picture.words), key=lambda read: classifier.classify([read])[0].score, default=""
            )
        verdict = replace(verdict, concern=concern)
    return Finding(verdict, classifier.explain(text), picture)


def _print_line(finding: Finding) -> None:
    from upstander.cli.terminal import print_json, verdict_record

    reasons = {"concern": finding.verdict.concern, "words": finding.driving_words}
    read = {"image_text": finding.picture.words} if finding.picture else {}
    print_json(verdict_record(1, finding.verdict) | reasons | read)


def show(finding: Finding) -> None:
    from rich.table import Table
    from rich.text import Text

    from upstander.cli.terminal import DECISION_STYLES, console, member_text
    from upstander.config.thresholds import CONCERN_THRESHOLD

    verdict, picture = finding.verdict, finding.picture
    style = DECISION_STYLES[verdict.decision]
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row("Decision", Text.assemble((verdict.decision, style), f": {_MEANINGS[verdict.decision]}"))
    table.add_row("Score", Text(_gauge(verdict.score), style))
    for name, score in verdict.categories.items():
        table.add_row(Text(f"  {name.replace('_', ' ')}", "not bold"), _gauge(score))
    if finding.driving_words:
        table.add_row("Weighed most", member_text(", ".join(finding.driving_words)))
    if picture:
        table.add_row("Picture alone", _gauge(picture.score))
        lines = [member_text(line) for line in picture.words.splitlines()]
        table.add_row("Read in it", Text("\n").join(lines) or Text("no words", "dim"))
    if verdict.concern >= CONCERN_THRESHOLD:
        table.add_row(
            "Concern", Text("The writer may be at risk of hurting themselves. Reach out.", "magenta")
        )
    console.print(table)


def _gauge(score: float) -> str:
    return f"{score:.2f} {'━' * round(score * _BAR_WIDTH)}"

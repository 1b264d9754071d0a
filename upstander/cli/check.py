"""`upstander check`: one verdict, with its reasons."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.classifiers.classifier import Classifier
    from upstander.cli.examining import Examiner
    from upstander.config.thresholds import Decision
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
    decision: "Decision"
    taught: str = ""
    """What in a community made this differ from the base model's verdict."""


def check(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="TEXT", help="The message, or - to read it from standard input."),
    ] = None,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A picture, GIF or short video. TEXT is its caption.")
    ] = None,
    community: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Judge by this community's settings and what it taught."),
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
    if community is None:
        finding = _judge(Classifier.load(settings.model), text, picture)
    else:
        from upstander.cli.examining import examining

        with examining(None, community) as examiner:
            finding = _judge_within(examiner, text, picture)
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
    decision = verdict.decision
    if picture:
        from upstander.classifiers.images.verdict import judge_pictures, passages, picture_decision
        from upstander.domain.judgement import SEVERITY

        (of_picture,) = judge_pictures(classifier, [picture])
        decision = max(decision, picture_decision(picture, of_picture), key=SEVERITY.__getitem__)
        concern = max(verdict.concern, of_picture.concern)
        if of_picture.score >= verdict.score:
            verdict = of_picture
            text = max(
                passages(picture.words), key=lambda read: classifier.classify([read])[0].score, default=""
            )
        verdict = replace(verdict, concern=concern)
    return Finding(verdict, classifier.explain(text), picture, decision)


def _judge_within(examiner: "Examiner", text: str, picture: "Picture | None") -> Finding:
    from upstander.domain.judgement import Basis

    assert examiner.within
    base = _judge(examiner.judge.classifier, text, picture)
    judgement = examiner.judge.examine(*examiner.within, text, [picture] if picture else [])
    worst = judgement.worst
    categories = {name: worst.categories.get(name, 0.0) for name in base.verdict.categories}
    causes = {Basis.REPEAT: "a moderator's label of the same", Basis.BLOCKED_WORD: "a blocked word"}
    cause = causes.get(worst.basis, "this community's model and settings")
    moved = f"{worst.score:.2f}" != f"{base.verdict.score:.2f}"
    return replace(
        base,
        verdict=replace(base.verdict, score=worst.score, categories=categories),
        driving_words=examiner.judge.explainer(*examiner.within)(worst.text),
        decision=judgement.decision,
        taught=f"{base.verdict.score:.2f} by the base model, changed by {cause}" if moved else "",
    )


def _print_line(finding: Finding) -> None:
    from upstander.cli.terminal import print_json, verdict_record

    reasons = {"concern": finding.verdict.concern, "words": finding.driving_words}
    read = {"image_text": finding.picture.words} if finding.picture else {}
    print_json(verdict_record(1, finding.verdict, finding.decision) | reasons | read)


def show(finding: Finding) -> None:
    from rich.table import Table
    from rich.text import Text

    from upstander.cli.terminal import DECISION_STYLES, console, member_text
    from upstander.config.thresholds import CONCERN_THRESHOLD

    verdict, picture = finding.verdict, finding.picture
    style = DECISION_STYLES[finding.decision]
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row("Decision", Text.assemble((finding.decision, style), f": {_MEANINGS[finding.decision]}"))
    table.add_row("Score", Text(_gauge(verdict.score), style))
    for name, score in verdict.categories.items():
        table.add_row(Text(f"  {name.replace('_', ' ')}", "not bold"), _gauge(score))
    if finding.taught:
        table.add_row("Community", finding.taught)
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

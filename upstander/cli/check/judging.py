"""What the bot would make of one message. Only a community's own settings need the database loaded."""

from dataclasses import dataclass, replace
from pathlib import Path

from upstander.classifiers.images.verdict import judge_pictures, passages, picture_decision
from upstander.classifiers.text.classifier import Classifier
from upstander.cli.pictures import picture_process, read_picture
from upstander.config.settings import load_settings
from upstander.config.thresholds import CONCERN_THRESHOLD, Decision
from upstander.domain.assessment import SEVERITY, Basis
from upstander.domain.picture import Picture
from upstander.domain.verdict import Verdict


@dataclass(frozen=True, slots=True)
class Checked:
    verdict: Verdict
    driving_words: list[str]
    picture: Picture | None
    decision: Decision
    taught: str = ""
    """What in a community made this differ from the base model's verdict."""


def judge(text: str, image: Path | None, community: str | None) -> Checked:
    settings, picture = load_settings(), None
    if image:
        with picture_process(settings) as process:
            picture = read_picture(process, image)
    if community is None:
        return _by_default(Classifier.load(settings.model), text, picture)
    return _within(community, text, picture)


def _by_default(classifier: Classifier, text: str, picture: Picture | None) -> Checked:
    """A picture and its caption are judged apart, and the worse one decides."""
    (verdict,) = classifier.classify([text])
    decision, at_risk = verdict.decision, verdict.concern >= CONCERN_THRESHOLD
    if picture:
        (of_picture,) = judge_pictures(classifier, [picture])
        decision = max(decision, picture_decision(picture, of_picture), key=SEVERITY.__getitem__)
        concern = max(verdict.concern, of_picture.concern)
        if of_picture.score >= verdict.score:
            verdict = of_picture
            text = max(
                passages(picture.words), key=lambda read: classifier.classify([read])[0].score, default=""
            )
        verdict = replace(verdict, concern=concern)
    # Words of despair are no offence.
    return Checked(verdict, classifier.explain(text), picture, Decision.ALLOW if at_risk else decision)


def _within(community: str, text: str, picture: Picture | None) -> Checked:
    from upstander.cli.scoring import evaluating

    with evaluating(None, community) as evaluator:
        assert evaluator.within
        base = _by_default(evaluator.scorer.classifier, text, picture)
        assessment = evaluator.scorer.score_text(*evaluator.within, text, [picture] if picture else [])
        explain = evaluator.scorer.explainer(*evaluator.within)
    worst = assessment.worst
    categories = {name: worst.categories.get(name, 0.0) for name in base.verdict.categories}
    causes = {Basis.REPEAT: "a moderator's label of the same", Basis.BLOCKED_WORD: "a blocked word"}
    cause = causes.get(worst.basis, "this community's model and settings")
    moved = f"{worst.score:.2f}" != f"{base.verdict.score:.2f}"
    return replace(
        base,
        verdict=replace(base.verdict, score=worst.score, categories=categories),
        driving_words=explain(worst.text),
        decision=assessment.decision,
        taught=f"{base.verdict.score:.2f} by the base model, changed by {cause}" if moved else "",
    )

"""What the bot would make of one message. Only a community's own settings need the database loaded."""

from dataclasses import dataclass
from pathlib import Path

from upstander.bot.pipeline.base_scoring import assess_by_base
from upstander.classifiers.images.verdict import passages
from upstander.classifiers.text.classifier import Classifier
from upstander.cli.pictures import picture_process, read_picture
from upstander.config.settings import load_settings
from upstander.config.thresholds import Decision
from upstander.domain.assessment import Assessment, Basis, ScoringInput
from upstander.domain.label import BASE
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
    pictures = [picture] if picture else []
    if community is None:
        classifier = Classifier.load(settings.model)
        (assessment,) = assess_by_base(classifier, [ScoringInput.of_text(text, pictures)])
        words, taught = classifier.explain(_worst_text(classifier, assessment)), ""
    else:
        from upstander.cli.scoring import evaluating

        with evaluating(None, community) as evaluator:
            assert evaluator.within
            assessment = evaluator.scorer.score_text(*evaluator.within, text, pictures)
            explain = evaluator.scorer.explainer(*evaluator.within)
        words, taught = explain(_worst_text(evaluator.scorer.classifier, assessment)), _taught(assessment)
    return Checked(assessment.verdict, words, picture, assessment.decision, taught)


def _worst_text(classifier: Classifier, assessment: Assessment) -> str:
    """The text that gave the score; of a picture, its worst passage."""
    if not assessment.worst.picture:
        return assessment.worst.text
    return max(
        passages(assessment.worst.text), key=lambda one: classifier.classify([one])[0].score, default=""
    )


def _taught(assessment: Assessment) -> str:
    base = max((finding.scores[BASE] for finding in assessment.findings), default=0.0)
    causes = {Basis.REPEAT: "a moderator's label of the same", Basis.BLOCKED_WORD: "a blocked word"}
    cause = causes.get(assessment.worst.basis, "this community's model and settings")
    moved = f"{assessment.worst.score:.2f}" != f"{base:.2f}"
    return f"{base:.2f} by the base model, changed by {cause}" if moved else ""

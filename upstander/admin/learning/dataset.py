"""From stored labels to what a community's model is fitted on."""

from collections.abc import Sequence
from dataclasses import replace

from upstander.classifiers.community.inputs import ImageInput, Sample, TextInput
from upstander.classifiers.community.model import network_score
from upstander.classifiers.images.verdict import judge_pictures
from upstander.classifiers.text.classifier import Classifier
from upstander.classifiers.text.normalise import normalise
from upstander.domain.label import BASE, EXAMPLES, IMAGE, Label, Origin, scores_of
from upstander.domain.picture import Picture
from upstander.domain.retraining import Level


def current_labels(labels: Sequence[Label], level: Level) -> list[Label]:
    """The latest word on each text or picture, without the content that the level does not allow."""
    allowed = [
        label if level is Level.CONTENT or label.origin in EXAMPLES else replace(label, content=None)
        for label in labels
        if label.origin is not Origin.BESIDE
    ]
    latest: dict[object, Label] = {}
    for label in allowed:
        earlier = latest.pop(key := label.digest or label.id, None)
        # A repeat that agrees and brings no content adds nothing.
        adds_nothing = earlier and earlier.abusive == label.abusive and earlier.content and not label.content
        latest[key] = earlier if earlier and adds_nothing else label
    return sorted(latest.values(), key=lambda label: label.id)


def rescored(labels: Sequence[Label], classifier: Classifier) -> list[Label]:
    """Those with content that this base model has not scored yet, with its scores."""
    stale = [(one, one.content) for one in labels if one.content and not _is_current(one, classifier.version)]
    texts = [(label, content.text) for label, content in stale if IMAGE not in label.scores]
    pictures = [
        (label, Picture(content.text, b"", content.features, label.scores[IMAGE], b""))
        for label, content in stale
        if IMAGE in label.scores
    ]
    verdicts = classifier.classify([text for _, text in texts])
    verdicts += judge_pictures(classifier, [picture for _, picture in pictures])
    return [
        replace(label, scores=scores_of(verdict), model_version=classifier.version)
        for (label, _), verdict in zip([*texts, *pictures], verdicts, strict=True)
    ]


def samples_from(labels: Sequence[Label], base_version: str) -> list[Sample]:
    """Of another base model's scores only the overall one counts, since every base model calibrates it."""
    return [_sample(label, _is_current(label, base_version)) for label in labels if BASE in label.scores]


def _is_current(label: Label, base_version: str) -> bool:
    return label.model_version == base_version and BASE in label.scores


def _sample(label: Label, is_current: bool) -> Sample:
    scorers = dict(label.scores)
    score, by_network, content = scorers.pop(BASE), scorers.pop(IMAGE, None), label.content
    scorers = scorers if is_current else {}
    if by_network is None:
        text_input, image_input = TextInput(normalise(content.text) if content else "", score, scorers), None
    else:
        image_input = ImageInput(network_score(by_network), content.features if content else b"")
        text_input = TextInput("", score if score > image_input.score else 0.0, scorers)
    # An example that names no writer is nobody's message, and stands for itself.
    author = label.author or (f"example {label.id}" if label.origin in EXAMPLES else "")
    duplicate_group = -label.case_id if label.case_id else label.id
    return Sample(
        text_input,
        label.abusive,
        label.origin,
        image_input,
        label.id,
        author,
        duplicate_group=duplicate_group,
    )

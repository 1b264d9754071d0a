"""From stored labels to what a community's model is fitted on."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from upstander.classifiers.community.inputs import ENCODED_FROM, ImageInput, Sample, TextInput
from upstander.classifiers.community.model import network_score
from upstander.classifiers.images.verdict import judge_pictures
from upstander.classifiers.text.classifier import Classifier
from upstander.classifiers.text.normalise import normalise
from upstander.config.units import DAY
from upstander.domain.label import (
    AMONG_FRIENDS,
    BASE,
    EXAMPLES,
    HAS_SIGNALS,
    IMAGE,
    Label,
    Origin,
    coarse,
    scores_of,
    signals_in,
)
from upstander.domain.picture import Picture
from upstander.domain.retraining import Level
from upstander.storage.queries.uncertain import Traffic

# Stored scores have two places, and a picture's two were rounded apart.
_ROUNDING = 0.02


def current_labels(labels: Sequence[Label], level: Level) -> list[Label]:
    """Keeps the latest label of each text or picture, without the content that the level does not allow."""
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
    """Scores the labels that have content and that this base model has not scored yet, and returns them."""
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
        replace(label, scores=coarse(scores_of(verdict) | _reading(label)), model_version=classifier.version)
        for (label, _), verdict in zip([*texts, *pictures], verdicts, strict=True)
    ]


def samples_from(labels: Sequence[Label]) -> list[Sample]:
    """Turns scored labels into samples. Every base model calibrates its scores, so an earlier one's count."""
    return [_sample(label) for label in labels if BASE in label.scores]


def traffic_from(traffic: Traffic, labels: Sequence[Label]) -> list[Sample]:
    """Turns the sample of passed messages into samples that stand for the whole time of the reports."""
    reports = [one.at for one in labels if one.origin is Origin.REPORTED and HAS_SIGNALS in one.scores]
    if not reports or not traffic.scores:
        return []
    first, last = traffic.scores[0][0], traffic.scores[-1][0]
    # Labels outlive verdicts.
    stretch = max(1, (max(last, *reports) - min(reports)) / max(last - first, DAY))
    times, weight = [label.at for label in labels], stretch * traffic.messages / len(traffic.scores)
    return [
        Sample(
            TextInput("", coarse(scores)[BASE], signals_in(scores)),
            False,
            None,
            # It is as new to the live model as the next label is.
            label_id=labels[min(bisect_left(times, at), len(labels) - 1)].id,
            weight=weight,
            duplicate_group=labels[-1].id + number,
        )
        for number, (at, scores) in enumerate(traffic.scores, 1)
    ]


def _reading(label: Label) -> dict[str, float]:
    """Gives what the conversation showed, which the words alone cannot tell again."""
    return {AMONG_FRIENDS: 1.0} if AMONG_FRIENDS in label.scores else {}


def _is_current(label: Label, base_version: str) -> bool:
    return label.model_version == base_version and HAS_SIGNALS in label.scores


def _sample(label: Label) -> Sample:
    score, by_network, content = label.scores[BASE], label.scores.get(IMAGE), label.content
    signals = signals_in(label.scores)
    if by_network is None:
        plain = normalise(content.text) if content else ""
        text_input, image_input = TextInput(plain, score, signals, score >= ENCODED_FROM), None
    else:
        image_input = ImageInput(network_score(by_network), content.features if content else b"")
        text_input = TextInput("", score if score > image_input.score + _ROUNDING else 0.0, signals)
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
        kind=content.kind if content else "",
    )

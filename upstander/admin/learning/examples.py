"""Labelled examples into a community, and its labels out as examples."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from upstander.admin.learning.dataset import current_labels
from upstander.classifiers.images.verdict import judge_pictures
from upstander.classifiers.text.classifier import (
    MAX_CHARACTERS,
    Classifier,
    TextTooLongError,
    classify_on_all_cores,
)
from upstander.classifiers.text.normalise import text_digest
from upstander.config.settings import Settings
from upstander.config.thresholds import Decision
from upstander.domain.community import Community
from upstander.domain.label import IMAGE, Content, Example, Label, Origin, scores_of
from upstander.domain.picture import Picture
from upstander.domain.retraining import level_of
from upstander.storage.database import Database
from upstander.storage.store import Store

_MEMBER_ID = re.compile(r"-?[0-9]{1,20}")


@dataclass(frozen=True, slots=True)
class Imported:
    added: list[Label]
    known: int
    """Those that the community had already, or that the file repeats."""
    changed: int
    """Those of the added that overrule an earlier label."""


def as_labels(
    examples: Sequence[Example], classifier: Classifier, read: Callable[[Path], Picture], now: float
) -> list[Label]:
    """Scores examples as labels, still without the digests that belong to one community."""
    for number, example in enumerate(examples, 1):
        if len(example.text) > MAX_CHARACTERS:
            raise TextTooLongError(
                f"Labelled row {number} is past the limit of {MAX_CHARACTERS:,} characters. Shorten it."
            )
    labels, verdicts = [], classify_on_all_cores(classifier, [example.text for example in examples])
    for example, verdict in zip(examples, verdicts, strict=True):
        author = str(example.extra.get("author_id") or example.extra.get("author") or "").removeprefix("#")
        label = Label(
            bool(example.abusive), Origin.IMPORTED, now, model_version=classifier.version, author=author
        )
        # A row that has both is abusive for its picture, unless its words are enough.
        words_count = not example.image or not example.abusive or verdict.decision is not Decision.ALLOW
        if example.text.strip() and words_count:
            labels.append(replace(label, scores=scores_of(verdict), content=Content(example.text)))
        if example.image:
            picture = read(example.image)
            label = replace(
                label,
                fingerprint=picture.fingerprint,
                scores=scores_of(judge_pictures(classifier, [picture])[0]),
                content=Content(picture.words, picture.features),
            )
            labels.append(replace(label, origin=Origin.BESIDE) if example.abusive and words_count else label)
    return labels


def add_labels(
    store: Store, community_id: int, labels: Sequence[Label], *, scores_only: bool = False
) -> Imported:
    """Stores the labels that are new. Where labels of one text or picture disagree, the last stands."""
    wanted = {(digest := _digest(store, community_id, one)): replace(one, digest=digest) for one in labels}
    stored = store.labels.all(community_id)
    said = {label.digest: label.abusive for label in stored}
    # A label with scores only adds nothing to any other, but an example adds its words.
    examples = {
        (one.digest, one.abusive)
        for one in stored
        if scores_only or one.origin in (Origin.IMPORTED, Origin.BESIDE)
    }
    added = [
        label
        for digest, label in wanted.items()
        if said.get(digest) != label.abusive or (digest, label.abusive) not in examples
    ]
    for label in added:
        # An id lets erasure reach the label. A name only tells writers apart, so it is not kept as it is.
        is_name = label.author and not _MEMBER_ID.fullmatch(label.author)
        author = store.digest(community_id, label.author) if is_name else label.author
        store.labels.add(
            community_id, replace(_without_content(label) if scores_only else label, author=author)
        )
    changed = sum(said.get(label.digest, label.abusive) != label.abusive for label in added)
    return Imported(added, len(labels) - len(added), changed)


def retract_labels(store: Store, community_id: int, labels: Sequence[Label], now: float) -> int:
    """Deletes every label of the same texts and pictures, and withdraws the versions fitted on them."""
    digests = {_digest(store, community_id, label) for label in labels}
    return store.labels.retract_digests(community_id, digests, now)


def stored_examples(database: Database, community: Community, settings: Settings) -> list[Example]:
    """Lists the texts that a community's level lets it learn from, each with its latest label."""
    with database.reading() as store:
        labels = current_labels(store.labels.all(community.id), level_of(community, settings))
    return [
        Example(label.content.text, label.abusive, source="labels", extra={"origin": label.origin.value})
        for label in labels
        if label.content and IMAGE not in label.scores
    ]


def _without_content(label: Label) -> Label:
    return replace(
        label, content=None, origin=Origin.BESIDE if label.origin is Origin.BESIDE else Origin.SCORES_ONLY
    )


def _digest(store: Store, community_id: int, label: Label) -> str:
    assert label.content
    if IMAGE in label.scores:
        return store.digest(community_id, label.fingerprint or label.content.features)
    return text_digest(store, community_id, label.content.text)

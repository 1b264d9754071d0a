"""How well scores agree with labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import confusion_matrix, roc_auc_score

from upstander.domain.label import Example

DEV_SPLITS = ("dev", "val", "valid", "validation")


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A figure is None where it has no meaning, such as recall without any abuse."""

    rows: int
    accuracy: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    roc_auc: float | None
    true_negatives: int
    false_positives: int
    false_negatives: int
    true_positives: int


def evaluate_scores(labels: Sequence[bool], scores: Sequence[float], threshold: float) -> Evaluation:
    flagged = np.array(scores) >= threshold
    left, accused, missed, caught = confusion_matrix(labels, flagged, labels=[False, True]).ravel().tolist()
    return Evaluation(
        len(labels),
        _share(left + caught, len(labels)),
        _share(caught, caught + accused),
        _share(caught, caught + missed),
        _share(2 * caught, 2 * caught + accused + missed),
        float(roc_auc_score(labels, scores)) if len(set(labels)) == 2 else None,
        left,
        accused,
        missed,
        caught,
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def rows_to_measure(examples: Iterable[Example], split: str | None) -> tuple[str, list[Example]]:
    """The labelled rows of a split. Unless one is named: test, or else dev, or else all."""
    labelled = [example for example in examples if example.abusive is not None]
    if split == "all":
        return split, labelled
    for names in [DEV_SPLITS if split in DEV_SPLITS else (split,)] if split else [("test",), DEV_SPLITS]:
        if chosen := [example for example in labelled if example.split in names]:
            return names[0], chosen
    return (split, []) if split else ("all", labelled)

"""From pictures that have been read to a model's folder."""

import shutil
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
from sklearn.metrics import roc_auc_score

from upstander.classifiers.images.network import BACKBONE_FILE, BELIEF_FILE, HEAD_FILE
from upstander.classifiers.images.process import SHIPPED_MODEL
from upstander.classifiers.images.verdict import SURE_NETWORK
from upstander.classifiers.manifest import write_manifest
from upstander.classifiers.text.scorers.base import Progress, quiet
from upstander.classifiers.training.images.fitting import fit_network, labels, scores
from upstander.classifiers.training.images.samples import part
from upstander.classifiers.training.output import UNFINISHED, check_output_folder, publish, writing_to
from upstander.domain.label import Example
from upstander.domain.picture import Picture


class ImageMetrics(msgspec.Struct, frozen=True):
    learnt: int
    held_out: int
    auc: float
    abusive_flagged: float
    """The share of the abusive pictures held out that the network alone would send to review."""
    harmless_flagged: float


def check_image_folder(out: Path) -> None:
    check_output_folder(out, SHIPPED_MODEL, "an image model", BELIEF_FILE)


def train_model(
    read: Sequence[tuple[Example, Picture]], out: Path, progress: Progress = quiet
) -> ImageMetrics:
    """Trains and writes an image model. The backbone stays as shipped, so labels' features stay valid."""
    train, dev = part(read)
    head, network = fit_network(train, dev, progress)
    found, truth = scores(head, network, dev), labels(dev)
    flagged = [
        [score >= SURE_NETWORK for score, label in zip(found, truth, strict=True) if label == kind]
        for kind in (1, 0)
    ]
    shares = (round(sum(each) / len(each), 3) for each in flagged)
    figures = ImageMetrics(len(train), len(dev), round(float(roc_auc_score(truth, found)), 3), *shares)
    about = {
        "sources": dict(sorted(Counter(example.source for example, _ in read).items())),
        "figures": msgspec.to_builtins(figures),
    }
    with writing_to(out):
        (draft := out / UNFINISHED).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(SHIPPED_MODEL / BACKBONE_FILE, draft / BACKBONE_FILE)
        (draft / BELIEF_FILE).write_bytes(network.onnx)
        (draft / HEAD_FILE).write_bytes(msgspec.json.encode(head))
        write_manifest(draft, [draft / name for name in (BACKBONE_FILE, BELIEF_FILE, HEAD_FILE)], about)
        publish(draft, out)
    return figures

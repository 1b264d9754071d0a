"""From pictures that have been read to a model's folder."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
from sklearn.metrics import roc_auc_score

from upstander.classifiers.images.network import BACKBONE_FILE, BELIEF_FILE, HEAD_FILE
from upstander.classifiers.images.process import SHIPPED_MODEL
from upstander.classifiers.images.verdict import SURE_NETWORK
from upstander.classifiers.manifest import MANIFEST, write_manifest
from upstander.classifiers.text.scorers.base import Progress, quiet
from upstander.classifiers.training.images.fitting import fit_network, labels, scores
from upstander.classifiers.training.images.samples import part
from upstander.domain.label import Example
from upstander.domain.picture import Picture
from upstander.errors import UpstanderError

_FILES = (BACKBONE_FILE, BELIEF_FILE, HEAD_FILE, MANIFEST)
_DRAFT = ".unfinished"


class Figures(msgspec.Struct, frozen=True):
    learnt: int
    held_out: int
    auc: float
    abusive_flagged: float
    """The share of the abusive pictures held out that the network alone would send to review."""
    harmless_flagged: float


def check_output_folder(out: Path) -> None:
    """Before the minutes of reading, so that a wrong path costs nothing and overwrites nothing."""
    if out.resolve() == SHIPPED_MODEL.resolve():
        raise UpstanderError("That is the shipped model, which is read-only. Choose another --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        names = {path.name for path in out.iterdir() if not path.name.startswith(_DRAFT)}
    except OSError as error:
        raise _unwritable(out, error) from None
    if names and not names >= {BELIEF_FILE, HEAD_FILE}:
        raise UpstanderError(f"{out} holds other files than an image model. Choose a new or empty folder.")


def train_model(read: Sequence[tuple[Example, Picture]], out: Path, progress: Progress = quiet) -> Figures:
    """The backbone stays as shipped, so the features kept with a community's labels stay valid."""
    train, dev = part(read)
    head, network = fit_network(train, dev, progress)
    found, truth = scores(head, network, dev), labels(dev)
    flagged = [
        [score >= SURE_NETWORK for score, label in zip(found, truth, strict=True) if label == kind]
        for kind in (1, 0)
    ]
    shares = (round(sum(each) / len(each), 3) for each in flagged)
    figures = Figures(len(train), len(dev), round(float(roc_auc_score(truth, found)), 3), *shares)
    about = {
        "sources": dict(sorted(Counter(example.source for example, _ in read).items())),
        "figures": msgspec.to_builtins(figures),
    }
    try:
        with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=out) as folder:
            draft = Path(folder)
            shutil.copyfile(SHIPPED_MODEL / BACKBONE_FILE, draft / BACKBONE_FILE)
            (draft / BELIEF_FILE).write_bytes(network.onnx)
            (draft / HEAD_FILE).write_bytes(msgspec.json.encode(head))
            write_manifest(draft, list(draft.iterdir()), about)
            for name in _FILES:
                (draft / name).replace(out / name)
    except OSError as error:
        raise _unwritable(out, error) from None
    return figures


def _unwritable(out: Path, error: OSError) -> UpstanderError:
    return UpstanderError(f"Cannot write to {out}: {error.strerror}. Mend that, or choose another --out.")

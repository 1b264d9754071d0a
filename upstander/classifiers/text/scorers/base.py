"""The one interface that every scorer has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, ValidationError

from upstander.domain.verdict import SIGNALS
from upstander.errors import UpstanderError

Floats = NDArray[np.float32]

# What a scorer may predict. Every scorer learns the first; the rest are optional. Saved models know heads
# by position, and may hold only the first few, so a new one goes at the end.
HEADS = (
    *("abuse", "insult", "threat", "hate", "sexual_harassment", "profanity", "concern"),
    *("cruelty", "suicide_baiting", "coercion", "doxxing", *SIGNALS),
)
# The heads that say whether a text needs a closer reading.
ALARMS = [HEADS.index("abuse"), HEADS.index("concern")]


@dataclass(frozen=True, slots=True)
class Rows:
    """Normalised texts and what to learn from them."""

    texts: Sequence[str]
    targets: Floats
    """A column for each of `HEADS`, from 0 to 1, and NaN where the source does not say."""
    weights: Floats

    @classmethod
    def of(cls, texts: Sequence[str], labels: Sequence[float]) -> Self:
        """Rows with one yes-or-no label each."""
        targets = np.full((len(texts), len(HEADS)), np.nan, np.float32)
        targets[:, 0] = labels
        return cls(texts, targets, np.ones(len(texts), np.float32))

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def labels(self) -> NDArray[np.int64]:
        """The first head, as 0 or 1."""
        return (self.targets[:, 0] >= 0.5).astype(np.int64)

    def prior_logits(self) -> Floats:
        """Each head's log-odds before a text is read."""
        known = ~np.isnan(self.targets) * self.weights[:, None]
        positive = (np.nan_to_num(self.targets) * known).sum(0)
        logits: Floats = np.log((positive + 0.5) / (known.sum(0) - positive + 5)).astype(np.float32)
        return logits

    def take(self, indices: NDArray[np.intp]) -> Rows:
        return Rows([self.texts[i] for i in indices], self.targets[indices], self.weights[indices])

    def weighted(self) -> Rows:
        """The rows whose weight is above zero."""
        return self.take(np.flatnonzero(self.weights))

    def labelled(self) -> Rows:
        """The rows whose first head is known."""
        return self.take(np.flatnonzero(~np.isnan(self.targets[:, 0])))

    def sample(self, size: int = 3000) -> Rows:
        """Some of the labelled rows, the same each time."""
        rows = self.labelled()
        return rows.take(np.random.default_rng(0).permutation(len(rows))[:size])

    def figures(self, scores: Floats) -> dict[str, float]:
        """How well these scores fit held-out rows."""
        from sklearn.metrics import log_loss, roc_auc_score

        if len(set(self.labels)) < 2:
            return {}
        return {"dev_loss": log_loss(self.labels, scores), "dev_auc": roc_auc_score(self.labels, scores)}


@dataclass(frozen=True, slots=True)
class Step:
    """A point on a learning curve."""

    done: float
    """The share of the fit that is over, from 0 to 1."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """Such as `loss`, `dev_loss` and `dev_auc`. Empty where the step only marks progress."""


Progress = Callable[[Step], None]


def quiet(step: Step) -> None:
    """The `Progress` of a fit that nobody watches."""


class Options(BaseModel):
    """A scorer's settings, as a recipe gives them."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int = 0


class Scorer[O: Options](ABC):
    """Learns to score normalised texts. Training libraries are imported inside `fit`, never to score."""

    options_class: type[O]
    checkpoint: Path | None = None
    """A file in which a long fit may keep its progress, to take it up again."""

    def __init__(self, **options: Any) -> None:
        try:
            self.options = self.options_class(**options)
        except ValidationError as error:
            faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            known = ", ".join(self.options_class.model_fields)
            raise UpstanderError(
                f"A scorer's option is wrong ({faults}). Its options are: {known}."
            ) from None

    @abstractmethod
    def fit(self, train: Rows, dev: Rows | None = None, progress: Progress = quiet) -> Self:
        """Learn afresh. `dev` is for the learning curve. Use `train.labelled()` to learn abuse alone."""

    @abstractmethod
    def score(self, texts: Sequence[str]) -> Floats:
        """A probability for each text, whatever its neighbours. Thread-safe. Anything may be empty."""

    def score_heads(self, texts: Sequence[str]) -> Floats:
        """A row for each text: the first of `HEADS` alone, or all of them if this scorer learns them."""
        return self.score(texts)[:, None]

    def embed(self, texts: Sequence[str]) -> Floats:
        """A vector for each text, for a community's own heads. Most scorers have none."""
        return np.zeros((len(texts), 0), np.float32)

    def measure(self, dev: Rows | None) -> dict[str, float]:
        """The learning curve's figures for a sample of held-out rows."""
        if dev is None:
            return {}
        sample = dev.sample()
        return sample.figures(self.score(sample.texts))

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Put what was learnt in the folder, as data (ONNX, arrays, JSON)."""

    @abstractmethod
    def read(self, folder: Path) -> None:
        """Take back what `write` put there."""

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "options.json").write_text(self.options.model_dump_json(), "utf-8")
        self.write(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        scorer = cls(**dict(cls.options_class.model_validate_json((folder / "options.json").read_bytes())))
        scorer.read(folder)
        return scorer

"""What the five published methods share: their options' frame, their targets and their scoring."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from pydantic import Field, model_validator

from upstander.classifiers.methods.words.preprocessing import Preprocessing
from upstander.classifiers.text.scorers.base import Floats, Rows, Scorer
from upstander.errors import UpstanderError

_SCORED_TOGETHER = 64


class MethodOptions(Preprocessing):
    PAPER: ClassVar[dict[str, Any]]

    paper: bool = False
    """Start from the paper's own settings, in place of the defaults."""
    classes: int | None = Field(None, ge=2)
    """Choose among this many classes, the first columns of the targets, in place of yes or no."""

    @model_validator(mode="before")
    @classmethod
    def _start_from_the_paper(cls, given: dict[str, Any]) -> dict[str, Any]:
        # What is not a table is left for pydantic to refuse.
        return cls.PAPER | given if isinstance(given, dict) and given.get("paper") is True else given


class PublishedMethod[O: MethodOptions](Scorer[O]):
    @abstractmethod
    def _probabilities(self, texts: Sequence[str]) -> Floats:
        """Scores a batch of at least one text, all of similar length."""

    def probabilities(self, texts: Sequence[str]) -> Floats:
        """Scores texts: a row for each, with one column, or one for each of `classes`."""
        found = np.empty((len(texts), self.options.classes or 1), np.float32)
        order = np.argsort([len(text) for text in texts])
        for start in range(0, len(order), _SCORED_TOGETHER):
            rows = order[start : start + _SCORED_TOGETHER]
            found[rows] = self._probabilities([texts[row] for row in rows])
        return found

    def score(self, texts: Sequence[str]) -> Floats:
        return self.probabilities(texts)[:, 0]

    def _usable(self, rows: Rows) -> Rows:
        """The rows that have a target, with only the columns that this scorer learns."""
        targets = rows.targets[:, : self.options.classes or 1]
        return Rows(rows.texts, targets, rows.weights).take(np.flatnonzero(~np.isnan(targets).all(axis=1)))

    def _learnable(self, rows: Rows) -> Rows:
        usable = self._usable(rows)
        chosen = (usable.targets >= 0.5).sum(axis=0)
        if len(chosen) < (self.options.classes or 1) or not np.all((chosen > 0) & (chosen < len(usable))):
            raise UpstanderError(
                "A scorer needs examples of every label to learn from. Add the missing ones."
            )
        return usable

"""How long a network trains, and how fast it learns at each step."""

import math
from typing import Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from upstander.classifiers.text.scorers.base import Options

RateShape = Literal["constant", "falling", "cyclic", "cyclic_by_epoch"]


class Schedule(Options):
    epochs: PositiveInt = 3
    batch: PositiveInt = 64
    fewest_steps: NonNegativeInt = 150
    """A small set gets smaller batches, until it has this many steps to learn in."""
    rate: PositiveFloat = 0.01
    """The highest learning rate."""
    base_rate: PositiveFloat = 1e-5
    """The lowest, unless the rate is constant."""
    rate_shape: RateShape = "falling"
    half_cycle: PositiveFloat = 1
    """The epochs that a cyclic rate takes to climb from its lowest to its highest."""

    def batch_for(self, rows: int) -> int:
        return min(self.batch, math.ceil(rows * self.epochs / max(1, self.fewest_steps)))

    def rate_at(self, epoch: float) -> float:
        """The learning rate after that many epochs, whole or not."""
        if self.rate_shape == "constant":
            return self.rate
        if self.rate_shape == "falling":
            height = 1 - epoch / self.epochs
        else:
            elapsed = (epoch if self.rate_shape == "cyclic" else math.floor(epoch)) / self.half_cycle
            cycle = math.floor(1 + elapsed / 2)
            height = max(0, 1 - abs(elapsed - 2 * cycle + 1))
        return self.base_rate + (self.rate - self.base_rate) * height

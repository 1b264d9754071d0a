"""The options of the encoder, which both its serving and its training read."""

from typing import Literal

from pydantic import Field

from upstander.classifiers.text.scorers.base import Options


class EncoderOptions(Options):
    base: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """A BERT or RoBERTa encoder: its name on the Hugging Face hub, or a folder."""
    revision: str | None = None
    """The commit of it to fetch from the hub. Without one, the latest."""
    layers: int = Field(12, ge=1)
    """How many of its layers to keep, from the lowest."""
    frozen: int = Field(3, ge=0)
    """How many of those stay as they are. With none, the vocabulary's vectors learn too."""
    early_layers: int = Field(0, ge=0)
    """After this many layers it scores a text for a first time. 0 turns that off."""
    early_below: float = Field(0.1, ge=0, le=1)
    """A text whose abuse and concern are then both below this skips the other layers."""
    pieces: int = Field(64_000, ge=100)
    """The size of the pruned vocabulary."""
    tokens: int = Field(64, ge=8, le=256)
    """The most that it reads of one passage: the start and the end."""
    rate: float = Field(1e-4, gt=0)
    steps: int | None = Field(None, ge=1)
    """How many batches to learn from. Without it, training ends when the passes or the minutes run out."""
    passes: float = Field(4, gt=0)
    minutes: float = Field(90, gt=0)
    precision: Literal["float32", "bfloat16"] = "float32"
    """Of the sums in training. bfloat16 is faster on a processor made for it, and far slower on others."""

    @property
    def stages(self) -> dict[str, range]:
        """The layers of each part that is run by itself, by the name of its file."""
        if 0 < self.early_layers < self.layers:
            return {
                "early.onnx": range(self.early_layers),
                "late.onnx": range(self.early_layers, self.layers),
            }
        return {"network.onnx": range(self.layers)}

    def share_done(self, steps: int, passes: float, seconds: float) -> float:
        """How much of the training budget has been spent, from 0 to 1."""
        spent = steps / self.steps if self.steps else max(passes / self.passes, seconds / 60 / self.minutes)
        return min(1.0, spent)

    def clip(self, tokens: list[int]) -> list[int]:
        """Cuts the middle out of a passage that has too many tokens."""
        half = self.tokens // 2
        return tokens if len(tokens) <= self.tokens else tokens[:half] + tokens[-half:]

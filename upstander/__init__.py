"""Upstander finds cyberbullying in chat, with local models."""

from typing import TYPE_CHECKING, Any

from upstander.errors import UpstanderError

if TYPE_CHECKING:
    from upstander.classifiers.text.classifier import Classifier

__all__ = ["Classifier", "UpstanderError"]


def __getattr__(name: str) -> Any:
    """Import the models' libraries only when they are asked for, so that `--help` stays quick."""
    if name == "Classifier":
        from upstander.classifiers.text.classifier import Classifier

        return Classifier
    raise AttributeError(name)

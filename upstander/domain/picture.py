"""What is read from an image, an animation or a short video."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Picture:
    words: str
    """The words in it, in reading order."""
    fingerprint: bytes
    """Its perceptual hashes; empty for a picture too flat to recognise."""
    features: bytes
    """The image network's features, which a community model learns from."""
    score: float
    """The image network's own score, from 0 to 1."""
    preview: bytes
    """A small JPEG, blurred past recognition."""

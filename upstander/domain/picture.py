"""What is read from an image, an animation or a short video."""

from dataclasses import dataclass, field

UNREAD_WRITING = "Writing was found in it and not read. It may be in an alphabet that the bot lacks."


@dataclass(frozen=True, slots=True)
class Picture:
    words: str
    """The words in it, in reading order, with a line for each bubble, paragraph or caption."""
    fingerprint: bytes
    """What to keep to know it again, from which its words cannot be read. Empty for a flat picture."""
    features: bytes
    """The image network's features, which a community model learns from."""
    score: float
    """The image network's own score, from 0 to 1."""
    preview: bytes
    """A small JPEG, blurred past recognition."""
    views: bytes = field(default=b"", repr=False)
    """Hashes of its parts, which find a cropped or bordered repost. Used to search, and never kept."""
    has_unread_writing: bool = False

"""How large a picture may be. Each limit is above what members really post."""

from upstander.errors import UpstanderError

MAX_BYTES = 50 * 2**20
# An 8K screenshot has 33 million pixels. A JPEG may have more, since it is shrunk while it is decoded.
MAX_PIXELS = 36_000_000
MAX_JPEG_PIXELS = 110_000_000
# A 4K video. Its decoder holds several frames at once.
MAX_VIDEO_PIXELS = 9_000_000
MAX_FRAMES = 2_000
# All the frames of an animation together.
MAX_ANIMATION_PIXELS = 1_000_000_000
MAX_VIDEO_SECONDS = 300
# Processor time, so that a busy machine does not count against a file.
MAX_CPU_SECONDS = 60
# For a child that waits on something and so uses no processor time.
MAX_WAIT_SECONDS = 900

# Past these, decoding takes more memory than the networks at work, so it is not done beside them.
LARGE_PIXELS = 13_000_000
LARGE_FRAME_PIXELS = 1_000_000

# How many of an animation's or a video's frames are read.
SAMPLED_FRAMES = 6
# How many of the latest files are answered again without being read.
REMEMBERED_FILES = 200


class UnreadableImageError(UpstanderError):
    """A file is damaged, is no picture, or is past a limit."""


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise UnreadableImageError(f"The file is larger than the limit of {MAX_BYTES // 2**20} MB.")


def check_pixels(width: int, height: int, limit: int) -> None:
    if width * height > limit:
        raise UnreadableImageError(
            f"The picture has {width:,} by {height:,} pixels, and the limit is {limit // 10**6} million."
        )

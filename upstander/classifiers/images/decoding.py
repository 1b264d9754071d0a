"""A file's bytes to the frames worth reading. The bytes decide the format, never a name."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from io import BytesIO

from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from upstander.classifiers.images import limits
from upstander.classifiers.images.frames import (
    FRAME_PIXELS,
    WORKING_PIXELS,
    fitted_size,
    opaque,
    sample,
    shrink,
)
from upstander.classifiers.images.limits import UnreadableImageError

# Pillow knows many more, and hands some of them to other programs.
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
# A phone's JPEG with a depth map or a second view opens as MPO.
_JPEGS = ("JPEG", "MPO")
# Pillow holds three or four copies of a picture while it decodes these.
_COPIED = ("WEBP", "AVIF", "HEIF")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_ORIENTATION = ExifTags.Base.Orientation


@dataclass(frozen=True, slots=True)
class Frames:
    cover: Image.Image
    """Stands for the whole file: a still picture itself, or else the middle frame."""
    sampled: list[Image.Image]


def decode(data: bytes, make_room: Callable[[], None] = lambda: None) -> Frames:
    """Decodes a file into frames. `make_room` is called before anything that takes much memory."""
    limits.check_bytes(len(data))
    try:
        return _decode(data, make_room)
    except UnreadableImageError:
        raise
    except Image.DecompressionBombError as error:
        raise UnreadableImageError("The picture has far more pixels than the limit.") from error
    except Exception as error:
        # Decoders report damage as almost any exception, and may quote the file in the message.
        raise UnreadableImageError("The file is damaged or cut short.") from error


def _decode(data: bytes, make_room: Callable[[], None]) -> Frames:
    try:
        image = _open(data)
    except UnidentifiedImageError:
        # FFmpeg takes memory that a bot which meets no video can keep.
        from upstander.classifiers.images.video import video_frames

        return _moving(video_frames(data, make_room))
    with closing(image):
        if image.format not in (*_JPEGS, "HEIF") and getattr(image, "is_animated", False):
            return _moving(_animation_frames(image, make_room))
        still = _still(image, data, make_room)
        return Frames(still, [still])


def _open(data: bytes) -> Image.Image:
    try:
        return Image.open(BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        if data[4:8] != b"ftyp" or data[8:12] not in _HEIF_BRANDS:
            raise
    # Like FFmpeg, it is loaded only when a file needs it.
    import pillow_heif

    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
    return Image.open(BytesIO(data), formats=("HEIF",))


def _still(image: Image.Image, data: bytes, make_room: Callable[[], None]) -> Image.Image:
    pixels = image.width * image.height
    # A JPEG is shrunk as it is decoded, unless it is progressive. Anything else is held whole.
    is_held = image.format not in _JPEGS or image.info.get("progressive")
    limits.check_pixels(*image.size, limits.MAX_PIXELS if is_held else limits.MAX_JPEG_PIXELS)
    if is_held and pixels > (WORKING_PIXELS if image.format in _COPIED else limits.LARGE_PIXELS):
        make_room()
    if image.format == "WEBP" and pixels > WORKING_PIXELS:
        from upstander.classifiers.images.video import shrunken_webp

        still = shrunken_webp(data)
    else:
        image.draft("RGB", fitted_size(image.size, WORKING_PIXELS * 3 // 4))
        limits.check_pixels(*image.size, limits.MAX_PIXELS)
        image.load()
        still = shrink(image, WORKING_PIXELS)
    # Viewers show a picture whose metadata is damaged, so it must not hide one from us.
    with suppress(Exception):
        still.getexif()[_ORIENTATION] = int(image.getexif()[_ORIENTATION])
    image.close()
    ImageOps.exif_transpose(still, in_place=True)
    return opaque(still)


def _animation_frames(
    image: Image.Image, make_room: Callable[[], None]
) -> Iterator[tuple[float, Image.Image]]:
    count: int = getattr(image, "n_frames")  # noqa: B009 - only some of Pillow's classes declare it
    if count > limits.MAX_FRAMES:
        raise UnreadableImageError(f"The animation has more than the limit of {limits.MAX_FRAMES:,} frames.")
    for index, frame in enumerate(ImageSequence.Iterator(image)):
        limits.check_pixels(*frame.size, limits.MAX_VIDEO_PIXELS)
        if count * frame.width * frame.height > limits.MAX_ANIMATION_PIXELS:
            raise UnreadableImageError(
                "The animation's frames together have more than the limit of "
                f"{limits.MAX_ANIMATION_PIXELS // 10**6:,} million pixels."
            )
        if frame.width * frame.height > limits.LARGE_FRAME_PIXELS:
            make_room()
        yield index / count, opaque(shrink(frame, FRAME_PIXELS))


def _moving(frames: Iterator[tuple[float, Image.Image]]) -> Frames:
    """Sample frames that come with their place in the whole, from 0 to 1."""
    cover = None

    def noting_the_middle() -> Iterator[Image.Image]:
        nonlocal cover
        for place, frame in frames:
            if cover is None or place <= 0.5:
                cover = frame
            yield frame

    sampled = sample(noting_the_middle())
    if cover is None:
        raise UnreadableImageError("The video has no frames.")
    return Frames(cover, sampled)

"""What FFmpeg decodes: a short video, a WebM sticker, or a large WebP."""

from collections.abc import Callable, Iterator
from io import BytesIO

import av
from av.container import InputContainer
from av.video import VideoFrame, VideoStream
from PIL import Image

from upstander.classifiers.images import limits
from upstander.classifiers.images.frames import FRAME_PIXELS, WORKING_PIXELS, fitted_size, opaque
from upstander.classifiers.images.limits import UnreadableImageError

# Playlists and some containers name other files and addresses, which FFmpeg would open.
_ONLY_THESE_BYTES = {"protocol_whitelist": "none", "format_whitelist": "mov,matroska"}
# Opening a file decodes a frame or two.
_DECODER_LIMITS = {"max_pixels": str(limits.MAX_VIDEO_PIXELS)}
_UNKNOWN = "The file is not a picture or video in a known format."
# Of a video with more pixels than this in all, only the key frames are decoded.
_EVERY_FRAME_PIXELS = 2_000_000_000
_LOOKS_A_SECOND = 10
_LOOKS = 150


def video_frames(data: bytes, make_room: Callable[[], None]) -> Iterator[tuple[float, Image.Image]]:
    """Frames at short intervals, each with its place in the video from 0 to 1."""
    try:
        container = av.open(BytesIO(data), "r", options=_DECODER_LIMITS, container_options=_ONLY_THESE_BYTES)
    except (av.FFmpegError, OSError) as error:
        raise UnreadableImageError(_UNKNOWN) from error
    with container:
        # A HEIC photo is a grid of tiles in the same container, and one tile is not the picture.
        if not container.streams.video or "mif1" in container.metadata.get("compatible_brands", ""):
            raise UnreadableImageError(_UNKNOWN)
        seconds = (container.duration or 0) / av.time_base
        _check_length(seconds)
        stream = container.streams.video[0]
        size = stream.codec_context.width, stream.codec_context.height
        limits.check_pixels(*size, limits.MAX_VIDEO_PIXELS)
        if size[0] * size[1] > limits.LARGE_FRAME_PIXELS:
            make_room()
        interval = max(1 / _LOOKS_A_SECOND, seconds / _LOOKS)
        start, looks = None, -1
        for frame in _decoded(container, stream, seconds):
            clock = frame.time or 0.0
            start = clock if start is None else start
            time = clock - start
            # A header may understate the length, or leave it out.
            _check_length(time)
            if (look := round(time / interval)) > looks:
                looks = look
                upright = _image(frame, FRAME_PIXELS).rotate(frame.rotation, expand=True)
                yield time / (seconds or limits.MAX_VIDEO_SECONDS), upright


def shrunken_webp(data: bytes) -> Image.Image:
    """Decodes and shrinks a large WebP, in a quarter of the memory that Pillow takes."""
    decoder = av.CodecContext.create("webp", "r")
    decoder.thread_count = 1
    decoder.options = {"max_pixels": str(limits.MAX_PIXELS)}
    [frame] = decoder.decode(av.Packet(data))
    return _image(frame, WORKING_PIXELS)


def _check_length(seconds: float) -> None:
    if seconds > limits.MAX_VIDEO_SECONDS:
        raise UnreadableImageError(
            f"The video is longer than the limit of {limits.MAX_VIDEO_SECONDS // 60} minutes."
        )


def _decoded(container: InputContainer, stream: VideoStream, seconds: float) -> Iterator[VideoFrame]:
    decoder = stream.codec_context
    pixels = decoder.width * decoder.height * seconds * float(stream.average_rate or 30)
    if decoder.name == "vp9" and "alpha_mode" in map(str.lower, stream.metadata):
        # FFmpeg's own decoder drops a sticker's transparency, and with it any writing in one colour.
        decoder = av.CodecContext.create("libvpx-vp9", "r")
    decoder.thread_count = 1
    decoder.options = dict(_DECODER_LIMITS)
    for packet in container.demux(stream):
        if pixels <= _EVERY_FRAME_PIXELS or packet.is_keyframe or not packet.size:
            for frame in decoder.decode(packet):
                frame.time_base = stream.time_base
                yield frame


def _image(frame: VideoFrame, most_pixels: int) -> Image.Image:
    width, height = fitted_size((frame.width, frame.height), most_pixels)
    transparent = any(component.is_alpha for component in frame.format.components)
    pixels = frame.to_ndarray(width=width, height=height, format="rgba" if transparent else "rgb24")
    return opaque(Image.fromarray(pixels))

"""Any frame as plain, opaque RGB of a bounded size: what a member sees."""

import math

import numpy as np
from PIL import Image, ImageFilter

# A phone's screenshot keeps its full size.
WORKING_PIXELS = 3_200_000
_BACKDROPS = (255, 0, 128)
_LEGIBLE_CONTRAST = 64


def fitted_size(size: tuple[int, int], pixels: int) -> tuple[int, int]:
    """The same shape in at most this many pixels. Area, not side, keeps a long screenshot legible."""
    width, height = size
    scale = min(1.0, math.sqrt(pixels / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


def plain(frame: Image.Image, pixels: int = WORKING_PIXELS) -> Image.Image:
    if frame.mode.startswith("I"):
        # Pillow clips 16-bit grey to white where it should scale it.
        frame = frame.point(lambda value: value / 257).convert("L")
    mode = "RGBA" if frame.has_transparency_data else "RGB"
    if frame.mode != mode:
        frame = frame.convert(mode)
    frame = _shrunk(frame, fitted_size(frame.size, pixels))
    return _on_backdrop(frame) if mode == "RGBA" else frame


def _shrunk(frame: Image.Image, size: tuple[int, int]) -> Image.Image:
    if frame.mode == "RGBA" and size != frame.size:
        # Band by band, since Pillow would first copy the whole picture to multiply it by its alpha.
        bands = [frame.getchannel(band).resize(size, Image.Resampling.HAMMING) for band in "RGBA"]
        return Image.merge("RGBA", bands)
    return frame.resize(size, Image.Resampling.HAMMING)


def _on_backdrop(frame: Image.Image) -> Image.Image:
    """Lay a frame on the grey that hides least of its outline, since chat themes are both light and dark."""
    alpha = frame.getchannel("A")
    outline = np.array(frame.convert("L").histogram(mask=alpha.filter(ImageFilter.FIND_EDGES)))
    grey = min(_BACKDROPS, key=lambda grey: outline[abs(np.arange(256) - grey) < _LEGIBLE_CONTRAST].sum())
    backdrop = Image.new("RGB", frame.size, (grey, grey, grey))
    backdrop.paste(frame, mask=alpha)
    return backdrop

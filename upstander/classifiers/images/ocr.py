"""Reading the words in a frame, with the two PaddleOCR models in RapidOCR's wheel.

The models are run from here because RapidOCR's own pipeline enlarges small pictures and pads short lines,
which is most of its time, and because this way nothing can be downloaded or logged.
"""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rapidocr.ch_ppocr_det.utils import DBPostProcess
from rapidocr.utils.process_img import get_rotate_crop_image

from upstander.classifiers.images.layout import Line
from upstander.classifiers.images.pixels import fitted_size
from upstander.classifiers.runtime import open_session

_MODELS = Path(str(files("rapidocr") / "models"))

# Lines are found in a shrunken copy, and read from the picture itself.
_SEARCH_PIXELS = 200_000
_SEARCH_SCALE = 0.42
_STRIDE = 32
# A long screenshot is searched in bands, which bounds the memory needed.
_BAND_PIXELS = 300_000

_LINE_HEIGHT = 48
_MAX_LINE_WIDTH = 3_200
# Most type reads as well when narrowed, and the time goes with the width.
_NARROWED = 0.7
_CERTAIN = 0.95
_LEGIBLE = 0.6
_MAX_LINES = 300

_TURNS = (Image.Transpose.FLIP_LEFT_RIGHT, Image.Transpose.ROTATE_180)

Pixels = NDArray[np.uint8]
Box = NDArray[np.float32]


class Ocr:
    def __init__(self) -> None:
        self._finder = open_session(_MODELS / "PP-OCRv6_det_small.onnx")
        self._reader = open_session(_MODELS / "PP-OCRv6_rec_small.onnx")
        self._boxes = DBPostProcess(thresh=0.3, box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)
        characters = self._reader.get_modelmeta().custom_metadata_map["character"].splitlines()
        self._alphabet = ["", *characters, " "]

    def read(self, frame: Image.Image) -> tuple[list[Line], int]:
        """The legible pieces of writing, and the frame's width when it is turned so that they are upright."""
        pixels = _bgr(frame)
        boxes = self._find(pixels)
        if not boxes:
            return [], frame.width
        largest = self._line(pixels, boxes[0])
        if turns := self._turns(pixels, boxes[0], largest):
            for turn in turns:
                frame = frame.transpose(turn)
            pixels = _bgr(frame)
            lines = [self._line(pixels, box) for box in self._find(pixels)]
        else:
            lines = [largest, *(self._line(pixels, box) for box in boxes[1:])]
        return [line for line in lines if line.text and line.confidence >= _LEGIBLE], frame.width

    def _find(self, pixels: Pixels) -> list[Box]:
        """The boxes around lines of writing, largest first."""
        height, width = pixels.shape[:2]
        size = fitted_size((width, height), max(_SEARCH_PIXELS, round(width * height * _SEARCH_SCALE**2)))
        columns, rows = (max(1, round(side / _STRIDE)) * _STRIDE for side in size)
        shrunk = cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_AREA)
        writing = np.concatenate(list(self._search(shrunk)), axis=2)
        boxes, _ = self._boxes(writing, (height, width))
        return sorted(boxes, key=cv2.contourArea, reverse=True)[:_MAX_LINES]

    def _search(self, pixels: NDArray[np.generic]) -> Iterator[NDArray[np.float32]]:
        """How likely each pixel is to be writing, a band of rows at a time."""
        rows, columns = pixels.shape[:2]
        bands = -(-rows * columns // _BAND_PIXELS)
        step = -(-rows // (bands * _STRIDE)) * _STRIDE
        for top in range(0, rows, step):
            overlap = min(top, _STRIDE)
            [writing] = self._finder.run(None, {"x": _tensor(pixels[top - overlap : top + step + _STRIDE])})
            yield writing[:, :, overlap : overlap + step]

    def _turns(self, pixels: Pixels, box: Box, line: Line) -> list[Image.Transpose]:
        """What sets the writing upright, where the picture is mirrored, upside down or on its side."""
        strip = get_rotate_crop_image(pixels, box)
        # A tall box is cut out turned to the left.
        sideways = [Image.Transpose.ROTATE_90] if line.height >= 1.5 * line.width else []
        if line.confidence < _CERTAIN:
            for turn, turned in zip(_TURNS, (strip[:, ::-1], strip[::-1, ::-1]), strict=True):
                text, confidence = self._spell(turned, _NARROWED)
                if len(text) > 3 and confidence > max(0.9, line.confidence + 0.04):
                    return [*sideways, turn]
        return []

    def _line(self, pixels: Pixels, box: Box) -> Line:
        strip = get_rotate_crop_image(pixels, box)
        text, confidence = self._spell(strip, _NARROWED)
        if confidence < _CERTAIN:
            text, confidence = max((text, confidence), self._spell(strip, 1.0), key=lambda read: read[1])
        left, right = float(box[:, 0].min()), float(box[:, 0].max())
        return Line(
            text, confidence, left, right, float(box[:, 1].mean()), float(np.hypot(*(box[3] - box[0])))
        )

    def _spell(self, strip: Pixels, narrowed: float) -> tuple[str, float]:
        height, width = strip.shape[:2]
        width = min(max(round(width * narrowed * _LINE_HEIGHT / height), _LINE_HEIGHT), _MAX_LINE_WIDTH)
        resized = cv2.resize(np.ascontiguousarray(strip), (width, _LINE_HEIGHT))
        [[chances]] = self._reader.run(None, {"x": _tensor(resized)})
        best = chances.argmax(axis=1)
        # The model gives a character, a repeat of it or a blank for each step along the line.
        steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        text = "".join(self._alphabet[index] for index in best[steps])
        return " ".join(text.split()), float(chances[steps, best[steps]].mean()) if len(steps) else 0.0


def _bgr(frame: Image.Image) -> Pixels:
    return np.frombuffer(frame.tobytes("raw", "BGR"), np.uint8).reshape(frame.height, frame.width, 3)


def _tensor(pixels: NDArray[np.generic]) -> NDArray[np.float32]:
    return pixels.transpose(2, 0, 1)[None].astype(np.float32, order="C") / np.float32(127.5) - np.float32(1)

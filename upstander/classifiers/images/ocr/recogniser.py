"""Reading the words in a frame, with the two PaddleOCR models in RapidOCR's wheel.

The models are run from here because RapidOCR's own pipeline enlarges small pictures and pads short lines,
which is most of its time and memory, and because this way nothing can be downloaded or logged.
"""

import math
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from upstander.classifiers.images.ocr import tesseract
from upstander.classifiers.images.ocr.detector import (
    OCR_MODELS,
    Box,
    LineDetector,
    Pixels,
    box_size,
    cut_out,
    tensor,
    tiles,
)
from upstander.classifiers.images.ocr.layout import Line
from upstander.classifiers.onnx import open_session

# Lines are found in a shrunken copy, and read from the picture itself.
_SEARCH_PIXELS = 200_000
_SEARCH_SCALE = 0.42
_MOST_ENLARGED = 1.6
_CLOSE_ENOUGH = 0.8
_CLOSER = 2
_SURELY_ONE_LINE = 0.98
# These three are in pixels of that copy.
_THIN_LINE = 16
_TWO_THIN_LINES = 28
_ROOM = 32

_LINE_HEIGHT = 48
_MAX_LINE_WIDTH = 8_000
# The model gives a character, a repeat of it or a blank for each step of this many pixels along a line.
_STEP = 8
# It needs half a megabyte for each step, so a long line is read in stretches.
_TILE_WIDTH = 576
_CONTEXT = 64
# Most type reads as well when narrowed, and the time goes with the width.
_NARROWED = 0.85
_CERTAIN = 0.95
_LEGIBLE = 0.6
_CLEARLY_BETTER = 1.1
# The model skips letters that it does not know. A long line with fewer than this many for each of its
# heights is mostly of those; one that is read with little confidence may be of their look-alikes.
_LONG_LINE, _FEWEST_LETTERS, _DOUBTFUL = 5, 0.5, 0.85
_MOST_REREAD = 40


class Ocr:
    def __init__(self) -> None:
        self._detector = LineDetector()
        self._reader = open_session(OCR_MODELS / "PP-OCRv6_rec_small.onnx", plan_memory=False)
        characters = self._reader.get_modelmeta().custom_metadata_map["character"].splitlines()
        self._alphabet = ["", *characters, " "]

    def read(self, pixels: Pixels) -> tuple[list[Line], int, bool]:
        """Reads a frame.

        Returns the legible pieces of writing, the frame's width when it is turned so that they are upright,
        and whether a line was found that could not be read.
        """
        height, width = pixels.shape[:2]
        scale = min(_MOST_ENLARGED, max(_SEARCH_SCALE, math.sqrt(_SEARCH_PIXELS / (width * height))))
        boxes, faint = self._detector.find(pixels, scale)
        lines = [self._line(pixels, box) for box in boxes[:1]]
        if lines and (turns := self._turns(pixels, boxes[0], lines[0])):
            for turn in turns:
                pixels = np.asarray(Image.fromarray(pixels).transpose(turn))
            lines = []
            boxes, faint = self._detector.find(pixels, scale)
        lines += [self._line(pixels, box) for box in boxes[len(lines) :]]
        read = list(zip(boxes, lines, strict=True))
        if scale < _CLOSE_ENOUGH:
            read = self._look_closer(pixels, scale, read, faint)
        lines = _with_other_alphabets(pixels, read)
        legible = [line for line in lines if line.text and line.confidence >= _LEGIBLE]
        return legible, pixels.shape[1], any(map(_is_unread, lines))

    def _look_closer(
        self, pixels: Pixels, scale: float, read: list[tuple[Box, Line]], faint: list[Box]
    ) -> list[tuple[Box, Line]]:
        """Search again where the type is small: there the shrunken copy loses words and merges lines."""
        settled: list[tuple[Box, Line]] = []
        unsettled: list[tuple[Box, Line]] = []
        for box, line in read:
            tallest = _THIN_LINE if line.confidence >= _SURELY_ONE_LINE else _TWO_THIN_LINES
            (unsettled if line.height * scale < tallest else settled).append((box, line))
        places = faint + [box for box, _ in unsettled]
        if not places:
            return read

        corners = np.concatenate(places)
        left, top = start = (corners.min(axis=0) - _ROOM / scale).clip(0).astype(int)
        right, bottom = (corners.max(axis=0) + _ROOM / scale).astype(int)
        boxes, _ = self._detector.find(pixels[top:bottom, left:right], min(1, _CLOSER * scale))
        boxes = [(box + start).astype(np.float32) for box in boxes]
        closer = [
            (box, self._line(pixels, box)) for box in boxes if not any(_holds(old, box) for old, _ in settled)
        ]
        return settled + max(unsettled, closer, key=lambda pairs: _worth([line for _, line in pairs]))

    def _turns(self, pixels: Pixels, box: Box, line: Line) -> list[Image.Transpose]:
        """Finds the flips and turns that set mirrored, upside-down or sideways writing upright."""
        if line.confidence >= _CERTAIN and not _is_tall(box) and len(line.text) * line.height > line.width:
            return []
        strip = _strip(pixels, box)
        best, turns = line, []
        for turn, turned in _turned(strip).items():
            text, confidence = self._spell(turned, _NARROWED)
            other = replace(line, text=text, confidence=confidence)
            if _worth([other]) > max(_worth([best]), _CLEARLY_BETTER * _worth([line])) and _is_words(other):
                best, turns = other, [turn]
        return [Image.Transpose.ROTATE_90, *turns] if _is_tall(box) and _is_words(best) else turns

    def _line(self, pixels: Pixels, box: Box) -> Line:
        strip = _strip(pixels, box)
        text, confidence = self._spell(strip, _NARROWED)
        if confidence < _CERTAIN:
            text, confidence = max((text, confidence), self._spell(strip, 1.0), key=lambda read: read[1])
        left, right = float(box[:, 0].min()), float(box[:, 0].max())
        return Line(text, confidence, left, right, float(box[:, 1].mean()), box_size(box)[1], _tint(strip))

    def _spell(self, strip: Pixels, narrowed: float) -> tuple[str, float]:
        height, width = strip.shape[:2]
        width = min(max(round(width * narrowed * _LINE_HEIGHT / height), _LINE_HEIGHT), _MAX_LINE_WIDTH)
        resized = cv2.resize(np.ascontiguousarray(strip), (width, _LINE_HEIGHT))
        letters, chances = [], []
        for own, seen in tiles(width, _TILE_WIDTH, _CONTEXT):
            [[steps]] = self._reader.run(None, {"x": tensor(resized[:, seen])})
            steps = steps[(own.start - seen.start) // _STEP : (own.stop - seen.start) // _STEP]
            letters.append(steps.argmax(axis=1))
            chances.append(steps.max(axis=1))
        best = np.concatenate(letters)
        new = (best != 0) & (np.diff(best, prepend=0) != 0)
        text = "".join(self._alphabet[index] for index in best[new])
        return " ".join(text.split()), float(np.concatenate(chances)[new].mean()) if new.any() else 0.0


def _with_other_alphabets(pixels: Pixels, read: list[tuple[Box, Line]]) -> list[Line]:
    """The lines, with those that may be in an alphabet that the model lacks read again."""
    lines = [line for _, line in read]
    long_ones = (place for place, line in enumerate(lines) if line.width >= _LONG_LINE * line.height)
    places = [
        place for place in long_ones if _is_unread(lines[place]) or lines[place].confidence < _DOUBTFUL
    ][:_MOST_REREAD]
    again = tesseract.read_lines([_strip(pixels, read[place][0]) for place in places])
    for place, (text, confidence) in zip(places, again, strict=False):
        if text:
            lines[place] = replace(lines[place], text=text, confidence=confidence)
    return lines


def _is_unread(line: Line) -> bool:
    heights = line.width / line.height
    return heights >= _LONG_LINE and len(line.text.replace(" ", "")) < _FEWEST_LETTERS * heights


def _turned(strip: Pixels) -> dict[Image.Transpose, Pixels]:
    return {
        Image.Transpose.FLIP_LEFT_RIGHT: strip[:, ::-1],
        Image.Transpose.FLIP_TOP_BOTTOM: strip[::-1],
        Image.Transpose.ROTATE_180: strip[::-1, ::-1],
    }


def _is_words(line: Line) -> bool:
    return len(line.text) > 3 and line.confidence > 0.9


def _holds(outer: Box, inner: Box) -> bool:
    return cv2.pointPolygonTest(outer, inner.mean(axis=0).tolist(), False) >= 0


def _worth(lines: list[Line]) -> float:
    return sum(len(line.text) * max(0, line.confidence - _LEGIBLE) for line in lines)


def _is_tall(box: Box) -> bool:
    width, height = box_size(box)
    return height >= 1.5 * width


def _strip(pixels: Pixels, box: Box) -> Pixels:
    """Cuts a line out, and turns a tall one to the left."""
    return np.rot90(cut_out(pixels, box), _is_tall(box))


def _tint(strip: Pixels) -> tuple[float, float]:
    """The colour of the letters, taken to be the tenth of a strip that is least like the rest."""
    colours = strip[:, :: 1 + len(strip) // 16].reshape(-1, 3).astype(np.float32)
    unlike = abs(colours - np.median(colours, axis=0)).sum(axis=1)
    blue, green, red = colours[unlike >= np.quantile(unlike, 0.9)].mean(axis=0).tolist()
    return red - green, blue - green


def bgr(frame: Image.Image) -> Pixels:
    """Converts a frame to the pixel array that `Ocr` takes."""
    return np.frombuffer(frame.tobytes("raw", "BGR"), np.uint8).reshape(frame.height, frame.width, 3)

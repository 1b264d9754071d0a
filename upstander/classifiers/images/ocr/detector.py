"""Finding the lines of writing in a frame, with the PaddleOCR detector in RapidOCR's wheel."""

from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from upstander.classifiers.onnx import open_session

OCR_MODELS = Path(str(files("rapidocr") / "models"))

_STRIDE = 32
# The detector needs 300 bytes for each pixel, so a large picture is searched in tiles.
_TILE_PIXELS = 140_000
_TILE_COLUMNS = 1_024

_TEXT = 0.3
_MEAN_TEXT = 0.5
_SMALLEST_SIDE = 3
_SHORTEST_WORD = 10
# The detector marks the core of a line. This is how far it was taught to shrink the outline.
_MARGIN = 1.6
_MAX_LINES = 300

type Pixels = NDArray[np.uint8]
type Box = NDArray[np.float32]
"""Four corners, clockwise from the top left."""


class LineDetector:
    def __init__(self) -> None:
        self._session = open_session(OCR_MODELS / "PP-OCRv6_det_small.onnx", plan_memory=False)

    def find(self, pixels: Pixels, scale: float) -> tuple[list[Box], list[Box]]:
        """Boxes around lines of writing, the plainest first, and around marks too faint to call so."""
        height, width = pixels.shape[:2]
        if min(height, width) < 2 * _SMALLEST_SIDE:
            return [], []
        text_mask = self._text_mask(pixels, scale)
        stretch = (width / text_mask.shape[1], height / text_mask.shape[0])
        mask = cv2.dilate((text_mask > _TEXT).astype(np.uint8), np.ones((2, 2), np.uint8))
        contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        lines, faint = [], []
        for contour in sorted(contours, key=cv2.contourArea, reverse=True)[:_MAX_LINES]:
            centre, (across, down), angle = core = cv2.minAreaRect(contour)
            margins = _MARGIN * across * down / (across + down or 1)
            outline = _corners((centre, (across + margins, down + margins), angle)) * stretch
            box = outline.round().clip(0, (width - 1, height - 1)).astype(np.float32)
            if (
                min(across, down) >= _SMALLEST_SIDE
                and cut_out(text_mask, _corners(core)).mean() >= _MEAN_TEXT
            ):
                lines.append(box)
            elif max(across, down) >= _SHORTEST_WORD:
                faint.append(box)
        return sorted(lines, key=_is_squat), faint

    def _text_mask(self, pixels: Pixels, scale: float) -> NDArray[np.float32]:
        """Gives the probability that each pixel of a shrunken copy is writing."""
        rows, columns = (max(1, round(side * scale / _STRIDE)) * _STRIDE for side in pixels.shape[:2])
        shrunk = cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_AREA)
        text_mask = np.empty((rows, columns), np.float32)
        across = tiles(columns, _TILE_COLUMNS)
        down = tiles(rows, _TILE_PIXELS // across[0][0].stop)
        for (own_rows, seen_rows), (own_columns, seen_columns) in product(down, across):
            [[[tile]]] = self._session.run(None, {"x": tensor(shrunk[seen_rows, seen_columns])})
            own = text_mask[own_rows, own_columns]
            top, left = own_rows.start - seen_rows.start, own_columns.start - seen_columns.start
            own[:] = tile[top : top + own.shape[0], left : left + own.shape[1]]
        return text_mask


def tiles(length: int, longest: int, margin: int = _STRIDE) -> list[tuple[slice, slice]]:
    """Cuts a length into even tiles, each with a wider one, so that nothing is seen cut in half."""
    count = 1 if length <= longest + 2 * margin else -(-length // longest)
    step = -(-length // (count * _STRIDE)) * _STRIDE
    return [
        (slice(start, start + step), slice(max(0, start - margin), start + step + margin))
        for start in range(0, length, step)
    ]


def _is_squat(box: Box) -> bool:
    """Whether a box is too square for a line of words, as texture taken for writing usually is."""
    return max(box_size(box)) < 3 * min(box_size(box))


def _corners(rectangle: cv2.typing.RotatedRect) -> Box:
    points = cv2.boxPoints(rectangle)
    left, right = (pair[pair[:, 1].argsort()] for pair in points[points[:, 0].argsort()].reshape(2, 2, 2))
    return np.array([left[0], right[0], right[1], left[1]], np.float32)


def box_size(box: Box) -> tuple[int, int]:
    width, height = np.linalg.norm(box[[1, 3]] - box[0], axis=1).round().clip(1).astype(int).tolist()
    return width, height


def cut_out(pixels: NDArray[Any], box: Box) -> NDArray[Any]:
    """What is inside a box, set level."""
    width, height = box_size(box)
    level = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    turn = cv2.getPerspectiveTransform(box, level)
    strip = cv2.warpPerspective(
        pixels, turn, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return np.asarray(strip)


def tensor(pixels: NDArray[np.generic]) -> NDArray[np.float32]:
    return pixels.transpose(2, 0, 1)[None].astype(np.float32, order="C") / np.float32(127.5) - np.float32(1)

"""Reading Cyrillic and Arabic, which the PaddleOCR recogniser lacks, with Tesseract if it is installed."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from io import BytesIO
from statistics import fmean

import numpy as np
from PIL import Image, ImageOps

from upstander.classifiers.images.ocr.detector import Pixels

# Each language's letters. One language reads the others in its alphabet well enough.
_ALPHABETS = {"rus": re.compile("[\u0400-\u052f]"), "ara": re.compile("[\u0600-\u06ff]")}
_LEGIBLE = 0.7
_LINE_HEIGHT = 48
_MARGIN = 10
# In grey levels.
_FLAT, _WHITE = 6, 215
_SECONDS = 20
_ONE_LINE = "7"


def read_lines(strips: Sequence[Pixels]) -> list[tuple[str, float]]:
    """Each line's text and confidence. The text is empty unless it is legibly in one of those alphabets."""
    best = [("", 0.0)] * len(strips)
    if not strips or not (languages := _installed()):
        return best
    first, *rest = map(_page, strips)
    first.save(pages := BytesIO(), "TIFF", save_all=True, append_images=rest)
    for language in languages:
        table = _run("stdin", "stdout", "-l", language, "--psm", _ONE_LINE, "tsv", given=pages.getvalue())
        for page, words in _words(table).items():
            text, confidence = " ".join(word for word, _ in words), fmean(sure for _, sure in words)
            is_language = len(_ALPHABETS[language].findall(text)) > max(3, len(text) / 2)
            if is_language and confidence >= max(_LEGIBLE, best[page][1]):
                best[page] = text, confidence
    return best


def _words(table: str) -> dict[int, list[tuple[str, float]]]:
    """Each page's words and their confidences, from Tesseract's table."""
    words = defaultdict(list)
    for row in table.splitlines()[1:]:
        _, page, *_, confidence, word = row.split("\t")
        if word := word.strip(" \u200e\u200f"):
            words[int(page) - 1].append((word, float(confidence) / 100))
    return words


def _page(strip: Pixels) -> Image.Image:
    """A line as Tesseract reads best: dark on light, of a middling size, with a margin."""
    line = Image.fromarray(np.ascontiguousarray(strip[..., ::-1])).convert("L")
    line = line.resize(
        (max(1, line.width * _LINE_HEIGHT // line.height), _LINE_HEIGHT), Image.Resampling.LANCZOS
    )
    grey = np.asarray(line, np.int16)
    is_on_a_photo = (abs(grey - np.median(grey)) < _FLAT).mean() < 0.4
    if is_on_a_photo and (grey > _WHITE).mean() > 0.05:
        # A caption is white, and its dark outline would be taken for the letters.
        return ImageOps.expand(line.point(lambda level: 255 * (level < _WHITE)), _MARGIN, 255)
    line = ImageOps.autocontrast(line)
    grey = np.asarray(line)
    backdrop = int(np.median(grey))
    # The letters are the few pixels that pull the mean away from the backdrop.
    if grey.mean() > backdrop:
        line, backdrop = ImageOps.invert(line), 255 - backdrop
    return ImageOps.expand(line, _MARGIN, backdrop)


@cache
def _installed() -> list[str]:
    listed = _run("--list-langs").split()
    return [language for language in _ALPHABETS if language in listed]


def _run(*arguments: str, given: bytes = b"") -> str:
    """Tesseract's output; empty if it is missing or fails."""
    try:
        done = subprocess.run(
            ["tesseract", *arguments],
            input=given,
            capture_output=True,
            timeout=_SECONDS,
            check=True,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
    except OSError, subprocess.SubprocessError:
        return ""
    return done.stdout.decode(errors="replace")

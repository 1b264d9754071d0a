"""The way of a decoded file: read it, hash it, score it and blur it."""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageFilter

from upstander.classifiers.images.decoding import Frames
from upstander.classifiers.images.network import Backbone, BeliefNetwork, check_model
from upstander.classifiers.images.ocr.layout import Line, arrange
from upstander.classifiers.images.ocr.recogniser import Ocr, bgr
from upstander.classifiers.images.reposts import TextSketch, hash_views
from upstander.domain.picture import Picture

# The preview is enlarged from this many pixels a side, so no sharpening can bring back a face or a word.
_PREVIEW_DETAIL = 12
_PREVIEW_SIDE = 320


class PictureReader:
    def __init__(self, model: Path) -> None:
        check_model(model)
        self._ocr = Ocr()
        self._backbone = Backbone(model)
        self._network = BeliefNetwork(model)

    def read(self, frames: Frames) -> Picture:
        """Reads frames into a `Picture`, closing them on the way to leave their memory to OCR."""
        cover, size = frames.cover, frames.cover.size
        (middle, views), features, preview = (
            hash_views(cover),
            self._backbone.features(cover),
            _blurred(cover),
        )
        sampled = [bgr(frame) for frame in frames.sampled]
        for frame in (cover, *frames.sampled):
            frame.close()

        passages: list[str] = []
        every_line: list[Line] = []
        has_unread_writing = False
        for pixels in sampled:
            lines, width, unread = self._ocr.read(pixels)
            has_unread_writing |= unread
            passages += [passage for passage in arrange(lines, width) if passage not in passages]
            every_line += lines
        words = "\n".join(passages)
        text_sketch = TextSketch.of(every_line, passages, size)
        return Picture(
            words=words,
            fingerprint=middle and middle + bytes(text_sketch),
            features=features,
            score=self._network.score(features, words),
            preview=preview,
            views=views,
            has_unread_writing=has_unread_writing,
        )


def _blurred(frame: Image.Image) -> bytes:
    # Chat apps refuse a photo that is a thin strip.
    shares = [max(side / max(frame.size), 0.25) for side in frame.size]
    width, height = (round(share * _PREVIEW_DETAIL) for share in shares)
    coarse = frame.resize((width, height), Image.Resampling.BOX)
    width, height = (round(share * _PREVIEW_SIDE) for share in shares)
    preview = coarse.resize((width, height), Image.Resampling.BILINEAR)
    preview.info = {}
    file = BytesIO()
    preview.filter(ImageFilter.BoxBlur(_PREVIEW_SIDE // _PREVIEW_DETAIL // 2)).save(file, "JPEG", quality=60)
    return file.getvalue()

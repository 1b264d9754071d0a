"""The pictures that the image benchmarks share, and a cache of what was read in them."""

import argparse
import hashlib
import random
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from msgspec import msgpack
from PIL import Image

from tests.pictures import captioned, encoded, screenshot, typeface, wrap
from upstander.classifiers.images.decoding import decode
from upstander.classifiers.images.network import BeliefNetwork
from upstander.classifiers.images.process import SHIPPED_MODEL
from upstander.classifiers.images.reader import PictureReader
from upstander.domain.picture import Picture
from upstander.files.examples import read_examples

MEME_SETS = ("harmeme", "multioff")
SENTENCE_SETS = ("convabuse", "olid", "cad", "gametox")
EACH = 20

FONTS = ("Aileron", "DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral", "DejaVuSans-Oblique")
CAPTION_FONTS = ("DejaVuSans-Bold", "DejaVuSerif-Bold", "STIXGeneralBol", "Aileron")
# Width, height and the sizes of type: a snippet, a desktop window, and a phone before and after a chat app
# has shrunk its screenshot.
SCREENS = [(480, 240, (12, 18)), (1280, 720, (13, 18)), (591, 1280, (14, 24)), (1080, 2340, (24, 44))]


def pictures_in(data, *names):
    return [example for name in names for example in read_examples(data / "images" / name)]


def sentences(data, split, each):
    """As many abusive sentences as harmless ones, drawn evenly from four sets, that the fonts can print."""
    chosen = []
    for abusive in (True, False):
        pools = []
        for name in SENTENCE_SETS:
            examples = read_examples(data / f"{name}.jsonl.gz")
            texts = [e.text for e in examples if e.split == split and e.abusive == abusive]
            texts = (
                " ".join(word for word in text.split() if word not in ("@user", "URL")) for text in texts
            )
            texts = sorted({t for t in texts if t.isascii() and 12 <= len(t) <= 140 and _fits(t)})
            random.Random(0).shuffle(texts)
            pools += enumerate(texts)
        chosen += [text for _, text in islice(sorted(pools, key=lambda ranked: ranked[0]), each)]
    random.Random(0).shuffle(chosen)
    return chosen


def _fits(text):
    return max(map(len, text.split())) <= 20


def rendered(data, texts):
    """Each text as (kind, file): chat screenshots and captioned photos by turns."""
    photos = [example.image for example in pictures_in(data, "everyday_photos")]
    for number, text in enumerate(texts):
        pick = random.Random(text)
        if number % 2:
            yield "captioned photo", _caption(text, Image.open(pick.choice(photos)), pick)
            continue
        width, height, sizes = pick.choice(SCREENS)
        image = screenshot(
            text,
            dark=pick.random() < 0.5,
            bubbles=pick.random() < 0.5,
            size=(width, height),
            type_size=pick.randint(*sizes),
            font=pick.choice(FONTS),
        )
        yield "screenshot", encoded(image, pick.choice(["PNG", "JPEG"]), quality=80)


def _caption(text, photo, pick):
    text = text.upper() if pick.random() < 0.5 else text
    font, size = pick.choice(CAPTION_FONTS), pick.randint(18, 40)

    def overflows():
        face = typeface(font, size)
        lines = wrap(text, face, 0.9 * photo.width)
        return len(lines) * 1.2 * size > 0.7 * photo.height or max(map(face.getlength, lines)) > photo.width

    while overflows():
        size -= 1
    return encoded(captioned(text, photo, type_size=size, font=font), "JPEG", quality=80)


def mix(data, split):
    """Files of four kinds, each with the words that are known to be in it."""
    texts = sentences(data, split, EACH)
    drawn = [(file, text) for (_, file), text in zip(rendered(data, texts), texts, strict=True)]
    memes = random.Random(0).sample([e for e in pictures_in(data, *MEME_SETS) if e.split == split], EACH)
    photos = random.Random(0).sample(pictures_in(data, "everyday_photos"), EACH)
    return {
        "Screenshots": drawn[::2],
        "Captioned photos": drawn[1::2],
        "Memes": [(meme.image.read_bytes(), meme.extra.get("transcript", "")) for meme in memes],
        "Everyday photos": [(photo.image.read_bytes(), "") for photo in photos],
    }


@cache
def reader():
    return PictureReader(SHIPPED_MODEL)


@cache
def _network():
    return BeliefNetwork(SHIPPED_MODEL)


def read(file, folder=None):
    """The picture in a file. With a folder, it is read once and kept there."""
    if folder is None:
        return reader().read(decode(file))
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / hashlib.sha256(file).hexdigest()
    if not path.exists():
        path.write_bytes(msgpack.encode(read(file)))
    picture = msgpack.decode(path.read_bytes(), type=Picture)
    return replace(picture, score=_network().score(picture.features, picture.words))


def arguments(description, *, cache=True):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of labelled sets, with images/ in it")
    if cache:
        parser.add_argument("--cache", type=Path, help="keeps what was read, until the reader changes")
    return parser


def share(outcomes):
    return f"{sum(outcomes):,} of {len(outcomes):,} ({sum(outcomes) / len(outcomes):.1%})"

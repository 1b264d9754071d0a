import random
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from tests.pictures import animation, captioned, encoded, photo, scene, screenshot, sticker, video
from upstander.classifiers.images import limits
from upstander.classifiers.images.decoding import decode
from upstander.classifiers.images.frames import WORKING_PIXELS, shrink
from upstander.classifiers.images.limits import UnreadableImageError
from upstander.classifiers.images.reposts import RepostIndex

WORDS = "you are a stupid worthless idiot"
PLAIN = captioned(WORDS, photo(size=(320, 240)), type_size=26)
UNDONE_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    6: Image.Transpose.ROTATE_90,
    8: Image.Transpose.ROTATE_270,
}


def turned(orientation, format):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encoded(PLAIN.transpose(UNDONE_BY_ORIENTATION[orientation]), format, exif=exif, quality=90)


def sixteen_bit(format, order="<"):
    return encoded(
        Image.fromarray((np.asarray(PLAIN.convert("L"), np.uint16) * 257).astype(f"{order}u2")), format
    )


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(width, height, depth=8, rows=b"\0"):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def jpeg_claiming(width, height, progressive=False):
    file = encoded(PLAIN, "JPEG", progressive=progressive)
    size = file.index(b"\xff\xc2" if progressive else b"\xff\xc0") + 5
    return file[:size] + struct.pack(">HH", height, width) + file[size + 4 :]


SAVED_AS = {
    "JPEG": lambda: encoded(PLAIN, "JPEG"),
    "progressive JPEG": lambda: encoded(PLAIN, "JPEG", progressive=True),
    "JPEG with a second view": lambda: encoded(PLAIN, "MPO", save_all=True, append_images=[photo(5)]),
    "JPEG with damaged EXIF": lambda: encoded(
        PLAIN, "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xff nonsense"
    ),
    "PNG with damaged EXIF": lambda: encoded(PLAIN, exif=b"nonsense"),
    "CMYK": lambda: encoded(PLAIN.convert("CMYK"), "JPEG"),
    "palette": lambda: encoded(PLAIN.quantize(128)),
    "GIF": lambda: encoded(PLAIN, "GIF"),
    "grey with alpha": lambda: encoded(PLAIN.convert("LA")),
    "16-bit grey": lambda: sixteen_bit("PNG"),
    "16-bit grey TIFF": lambda: sixteen_bit("TIFF", ">"),
    "16-bit colour": lambda: png(
        *PLAIN.size, 16, b"".join(b"\0" + np.repeat(row, 2).tobytes() for row in np.asarray(PLAIN))
    ),
    "WebP": lambda: encoded(PLAIN, "WEBP"),
    "AVIF": lambda: encoded(PLAIN, "AVIF", speed=10),
    "BMP": lambda: encoded(PLAIN, "BMP"),
    "bytes after the end": lambda: encoded(PLAIN) + b"PK\x03\x04 an archive",
}


@pytest.fixture(scope="module")
def known(read):
    return RepostIndex([(7, read(PLAIN).fingerprint)])


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_every_way_of_saving_reads_and_matches_as_the_plain_file_does(read, known, saved_as):
    picture = read(SAVED_AS[saved_as]())
    assert (picture.words, known.match(picture)) == (WORDS, 7)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", UNDONE_BY_ORIENTATION)
def test_exif_rotation_is_applied(orientation, format):
    upright = decode(turned(orientation, format)).cover
    assert upright.size == PLAIN.size
    assert abs(np.asarray(upright, int) - np.asarray(PLAIN)).mean() < 8


@pytest.mark.parametrize("ink", ["black", "white", "grey"])
def test_words_on_transparency_are_read_in_any_ink(read, ink):
    assert read(sticker(WORDS, ink)).words == WORDS


def test_a_palette_with_a_transparent_colour_that_equals_the_ink_is_read(read):
    image = sticker(WORDS).getchannel("A").point(lambda alpha: alpha > 127).convert("P")
    image.putpalette([0, 0, 0] * 2)
    assert read(encoded(image, transparency=0)).words == WORDS


def test_words_that_nobody_can_see_are_not_held_against_the_poster(read):
    hidden = screenshot(WORDS)
    hidden.putalpha(0)
    assert read(hidden).words == ""


def test_a_large_photo_is_shrunk_as_it_is_decoded():
    cover = decode(encoded(Image.new("L", (8160, 6120)), "JPEG")).cover
    assert WORKING_PIXELS / 2 < cover.width * cover.height <= WORKING_PIXELS


@pytest.mark.parametrize("mode", ["RGB", "P", "CMYK"])
def test_strips_leave_no_seams(mode):
    whole = PLAIN.resize((1500, 1111)).convert(mode)
    shrunk = shrink(whole, 300_000)
    at_once = whole.convert("RGB").resize(shrunk.size, Image.Resampling.HAMMING)
    assert abs(np.asarray(shrunk, int) - np.asarray(at_once)).max() <= 1


@pytest.mark.parametrize("lossless", [False, True])
def test_a_large_webp_keeps_its_transparency_and_is_turned_once(read, lossless):
    exif = Image.Exif()
    exif[0x0112] = 6
    sideways = sticker(WORDS).resize((2100, 1700)).transpose(UNDONE_BY_ORIENTATION[6])
    file = encoded(sideways, "WEBP", exif=exif, lossless=lossless, method=0)
    cover = decode(file).cover
    assert cover.width > cover.height
    assert read(file).words == WORDS


REFUSED = {
    "empty": (lambda: b"", "not a picture"),
    "text": (lambda: b"no picture at all", "not a picture"),
    "SVG": (lambda: b'<svg xmlns="http://www.w3.org/2000/svg"><text>hi</text></svg>', "not a picture"),
    "PostScript": (lambda: encoded(PLAIN, "EPS"), "not a picture"),
    "half a PNG": (lambda: encoded(PLAIN)[:20_000], "damaged"),
    "half a JPEG": (lambda: encoded(PLAIN, "JPEG")[:3_000], "damaged"),
    "half a WebP": (lambda: encoded(PLAIN, "WEBP")[:2_000], "damaged"),
    "half a large WebP": (lambda: encoded(PLAIN.resize((2100, 1700)), "WEBP", method=0)[:20_000], "damaged"),
    "too many bytes": (lambda: bytes(limits.MAX_BYTES + 1), "50 MB"),
    "too many pixels": (lambda: png(7_000, 7_000), "7,000 by 7,000 pixels, and the limit is 36 million"),
    "a bomb": (lambda: png(100_000, 100_000), "more pixels than the limit"),
    "too many for a JPEG": (lambda: jpeg_claiming(12_000, 10_000), "110 million"),
    "too many for a progressive JPEG": (lambda: jpeg_claiming(8_000, 6_000, True), "36 million"),
    "too many frames": (
        lambda: animation([Image.new("L", (2, 2), n % 2 * 255) for n in range(limits.MAX_FRAMES + 1)]),
        "2,000 frames",
    ),
    "too large a frame": (lambda: on_canvas(2, 4_000), "9 million"),
    "too many pixels in all frames": (lambda: on_canvas(300, 2_000), "frames together"),
}


def on_canvas(frames, side):
    """A tiny GIF whose header claims a large canvas."""
    file = animation([Image.new("L", (2, 2), n % 2 * 255) for n in range(frames)])
    return file[:6] + struct.pack("<HH", side, side) + file[10:]


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("fault", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(fault):
    make, cause = REFUSED[fault]
    with pytest.raises(UnreadableImageError, match=cause):
        decode(make())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "mp4", "webm"])
def test_random_damage_gives_frames_or_our_own_error(format):
    frames = scene("", frames=3, size=(64, 48))
    moving = {"mp4": video, "webm": video, "GIF": animation, "WEBP": animation}
    whole = moving[format](frames, format) if format in moving else encoded(frames[0], format)
    pick, refused = random.Random(0), 0
    for _ in range(30):
        file = bytearray(whole[: pick.choice([len(whole), pick.randrange(1, len(whole))])])
        for _ in range(4):
            file[pick.randrange(len(file))] = pick.randrange(256)
        try:
            assert decode(bytes(file)).cover.mode == "RGB"
        except UnreadableImageError:
            refused += 1
    assert refused

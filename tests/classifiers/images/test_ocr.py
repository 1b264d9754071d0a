from io import BytesIO

import pillow_heif
import pytest
from PIL import Image, ImageDraw

from tests.pictures import captioned, encoded, photo, screenshot, typeface
from upstander.classifiers.images.ocr import tesseract as fallback

FRIENDLY = "did anyone finish the maths homework"
CRUEL = "nobody likes you, just leave the group already"
RUSSIAN, ARABIC = "тебя все здесь ненавидят", "الجميع هنا يكرهك جدا"


@pytest.mark.parametrize(
    ("size", "type_size", "dark", "bubbles"),
    [
        ((1080, 2340), 22, False, True),
        ((591, 1280), 13, True, True),
        ((1920, 1080), 14, True, False),
        ((3840, 2160), 18, False, False),
        ((1080, 7000), 32, True, True),
    ],
    ids=["phone", "shrunken phone", "desktop", "4K", "long"],
)
def test_each_message_in_a_screenshot_is_read_on_its_own_line_and_in_order(
    read, size, type_size, dark, bubbles
):
    image = screenshot(FRIENDLY, CRUEL, size=size, type_size=type_size, dark=dark, bubbles=bubbles)
    lines = read(encoded(image, "JPEG", quality=85)).words.splitlines()
    assert [line for line in lines if line in (FRIENDLY, CRUEL)] == [FRIENDLY, CRUEL]


def test_a_wrapped_message_is_joined_and_a_short_one_is_kept_apart_from_the_name(read):
    lines = read(screenshot(CRUEL, "big loser", size=(300, 260))).words.splitlines()
    assert {CRUEL, "big loser"} <= set(lines)


def test_a_caption_is_joined_around_a_sign_in_the_photo(read):
    background = photo()
    ImageDraw.Draw(background).text((20, 170), "BAKERY", "white", typeface("DejaVuSans-Bold", 20))
    assert read(captioned(CRUEL, background)).words.splitlines() == [CRUEL, "BAKERY"]


def test_a_line_as_wide_as_a_desktop_is_read_whole(read):
    line = f"{FRIENDLY} before we meet at the station around five and walk from there, since {CRUEL}"
    assert line in read(screenshot(line, size=(1400, 100), type_size=16)).words


@pytest.mark.parametrize("turn", Image.Transpose, ids=lambda turn: turn.name)
def test_mirrored_and_turned_writing_is_read(read, turn):
    assert CRUEL in read(screenshot(CRUEL, size=(520, 120)).transpose(turn)).words


@pytest.mark.parametrize("size", [(1, 1), (7, 7), (1, 500_000), (40_000, 8), (480, 360)])
def test_a_picture_of_any_shape_without_writing_has_no_words(read, size):
    assert read(photo().resize(size)).words == ""


@pytest.mark.parametrize("text", [RUSSIAN, ARABIC], ids=["Cyrillic", "Arabic"])
def test_other_alphabets_are_read_with_tesseract(read, tesseract, text):
    picture = read(screenshot(text, FRIENDLY, dark=True))
    assert {text, FRIENDLY} <= set(picture.words.splitlines()) and not picture.has_unread_writing


def test_without_tesseract_writing_is_said_to_be_unread(read, monkeypatch):
    monkeypatch.setattr(fallback, "_installed", list)
    assert [read(screenshot(text)).has_unread_writing for text in (RUSSIAN, ARABIC, FRIENDLY)] == [
        True,
        True,
        False,
    ]


def test_a_heic_photo_is_read(read):
    file = BytesIO()
    pillow_heif.from_pillow(captioned(CRUEL)).save(file)
    assert read(file.getvalue()).words == CRUEL

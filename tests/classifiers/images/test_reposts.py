import random

import pytest
from PIL import Image, ImageDraw, ImageOps

from tests.pictures import ALTERATIONS, captioned, photo, screenshot
from upstander.classifiers.images.reposts import FINGERPRINT_BYTES, RepostIndex

ORIGINALS = [photo(3), captioned("look at this clown", photo(4), type_size=28)]


@pytest.fixture(scope="module")
def known(read):
    pick = random.Random(0)
    strangers = [(-1, pick.randbytes(FINGERPRINT_BYTES)) for _ in range(5_000)]
    return RepostIndex([*enumerate(read(image).fingerprint for image in ORIGINALS), *strangers])


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_an_altered_repost_is_known(read, known, alteration):
    assert [known.match(read(ALTERATIONS[alteration](image))) for image in ORIGINALS] == [0, 1]


def test_other_pictures_are_not(read, known):
    others = [photo(5), photo(6), captioned("look at this clown", photo(7), type_size=28)]
    assert [known.match(read(image)) for image in others] == [None] * 3


@pytest.mark.parametrize(
    ("judged", "posted"),
    [
        ("you are the best", "you are the worst"),
        ("this is what a real winner looks like", "this is what a real loser looks like"),
        ("you are not ugly", "you are ugly"),
        ("", "what a freak"),
        ("what a freak", ""),
    ],
)
def test_one_template_with_other_words_is_another_picture(read, judged, posted):
    first, second = (read(captioned(text, type_size=22)) for text in (judged, posted))
    known = RepostIndex([(1, first.fingerprint)])
    assert (known.match(first), known.match(second)) == (1, None)


@pytest.mark.parametrize("posted", ["", "what a freak"])
def test_a_smaller_copy_of_the_template_is_no_repost_either(read, posted):
    known = RepostIndex([(1, read(captioned("what a legend")).fingerprint)])
    assert known.match(read(captioned(posted).resize((320, 240)))) is None


def test_a_watermark_in_small_print_does_not_hide_a_repost(read, known):
    marked = ORIGINALS[1].copy()
    ImageDraw.Draw(marked).text((410, 2), "memes.example", "white", font_size=8)
    picture = read(marked)
    assert ("meme" in picture.words, known.match(picture)) == (True, 1)


def with_sign(image, words):
    image = image.copy()
    ImageDraw.Draw(image).text((8, 170), words, "white", font_size=20)
    return image


def test_a_sign_that_a_crop_cut_off_does_not_hide_a_repost_but_another_word_in_its_place_does(read):
    signed = with_sign(photo(3), "EXIT")
    known = RepostIndex([(1, read(signed).fingerprint)])
    assert known.match(read(signed.crop((44, 0, 480, 360)))) == 1
    assert known.match(read(with_sign(photo(3), "UGLY"))) is None


def test_one_changed_word_counts_among_other_writing(read):
    street = with_sign(photo(3), "Visitor centre and harbour walks")
    winner, loser = (
        read(captioned(f"this is what a real {who} looks like", street)) for who in ("winner", "loser")
    )
    assert RepostIndex([(1, winner.fingerprint)]).match(loser) is None


def test_a_picture_with_a_margin_of_its_own_is_known_inside_another_border(read):
    framed = ImageOps.expand(photo(3, (240, 180)), (0, 60), "white")
    repost = ALTERATIONS["cut, shrunk, bordered and recompressed"](framed)
    assert RepostIndex([(1, read(framed).fingerprint)]).match(read(repost)) == 1


@pytest.mark.parametrize("size", [(480, 200), (1280, 720)])
def test_one_chat_with_another_message_is_another_picture(read, size):
    texts = ("you are a lovely person", "you are a stupid moron")
    first, second = (
        read(screenshot("see you all tomorrow", text, size=size, type_size=15)) for text in texts
    )
    known = RepostIndex([(1, first.fingerprint)])
    assert (known.match(first), known.match(second)) == (1, None)


@pytest.mark.parametrize(
    "image",
    [Image.new("RGB", (200, 200), "red"), Image.new("RGBA", (200, 200)), Image.linear_gradient("L")],
    ids=["one colour", "transparent", "gradient"],
)
def test_a_flat_picture_matches_nothing_not_even_itself(read, image):
    picture = read(image)
    assert RepostIndex([(1, picture.fingerprint)]).match(picture) is None


def test_a_picture_is_known_as_soon_as_it_is_added_and_the_latest_label_wins(read):
    picture, known = read(photo(8)), RepostIndex()
    assert known.match(picture) is None
    for label in range(1, 20):
        known.add(label, picture.fingerprint)
        assert known.match(picture) == label
